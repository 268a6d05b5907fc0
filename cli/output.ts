/** Writes a command's result. Standard output holds nothing else, so it can be piped or evaluated. */
export function print(text: string): void {
  process.stdout.write(text === "" || text.endsWith("\n") ? text : `${text}\n`);
}

/** Writes a line for people, on standard error. */
export function progress(line: string): void {
  process.stderr.write(`${line}\n`);
}

/** Lets a command finish its work, with its own exit code, when its reader leaves early as `head` does. */
export function ignoreClosedPipes(): void {
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code !== "EPIPE") throw error;
    });
  }
}
