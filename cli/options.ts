import { type Command, Option } from "commander";

export interface StackOptions {
  stack?: string;
}

/** `--stack`, whose value goes to `locateStack`. */
export function stackOption(): Option {
  return new Option("-s, --stack <name>", "the Pulumi stack (default: the selected one)");
}

/** Ends a command's help with command lines to copy. */
export function withExamples(command: Command, ...lines: string[]): Command {
  const title = lines.length > 1 ? "Examples" : "Example";
  return command.addHelpText("after", `\n${title}:\n${lines.map((line) => `  ${line}`).join("\n")}`);
}
