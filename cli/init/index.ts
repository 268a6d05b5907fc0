import type { Command } from "commander";
import { withExamples } from "../options";

/** Adds `init`. */
export function registerInit(program: Command): void {
  withExamples(program.command("init"), "tenancy init")
    .description("write a starter project into the current folder, and overwrite nothing")
    .action(async () => (await import("./run.js")).init(process.cwd()));
}
