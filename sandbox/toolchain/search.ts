import { accessSync, constants, realpathSync, statSync } from "node:fs";
import path from "node:path";

export function isExecutable(file: string): boolean {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** The folders of PATH. Relative ones are left out, since they mean something else in every working directory. */
export function pathDirs(env: NodeJS.ProcessEnv): string[] {
  return (env.PATH ?? "").split(path.delimiter).filter((dir) => path.isAbsolute(dir));
}

export function findProgram(program: string, dirs: readonly string[]): string | undefined {
  return dirs.map((dir) => path.join(dir, program)).find(isExecutable);
}

/** Finds the first of `programs`, provided that the others are beside it or in `dirs` too. */
export function findComplete(programs: readonly [string, ...string[]], dirs: readonly string[]): string | undefined {
  const [main, ...companions] = programs;
  const found = findProgram(main, dirs);
  if (found === undefined) return undefined;
  const nearby = [path.dirname(realpathSync(found)), ...dirs];
  return companions.every((program) => findProgram(program, nearby)) ? found : undefined;
}
