import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { type Command, Option } from "commander";
import {
  USER_NAMES,
  exportLines,
  isSandboxRunning,
  openSandbox,
  sandboxEnv,
  shellQuote,
  startSandbox,
  stopSandbox,
} from "../sandbox";

const DEFAULT_DIR = ".sandbox";

interface Options {
  dir: string;
}

function say(line: string): void {
  process.stderr.write(`${line}\n`);
}

function commandLine(verb: string, dir: string): string {
  return `tenancy sandbox ${verb}${dir === DEFAULT_DIR ? "" : ` --dir ${shellQuote(dir)}`}`;
}

async function up({ dir }: Options): Promise<void> {
  const { server } = await startSandbox({ dir, onProgress: say });
  say(`The sandbox is ready at ${server}`);
  say(`  Use it:   eval "$(${commandLine("env", dir)})"`);
  say(`  Stop it:  ${commandLine("down", dir)}`);
}

function env({ dir, as }: Options & { as: string }): void {
  process.stdout.write(exportLines(sandboxEnv(openSandbox(dir), as)));
  if (!isSandboxRunning(dir)) say(`The sandbox is not running. Start it again with: ${commandLine("up", dir)}`);
}

async function down({ dir }: Options): Promise<void> {
  const existed = existsSync(dir);
  await stopSandbox(dir);
  const removed = existed && !existsSync(dir);
  say(removed ? `Stopped the sandbox and removed ${resolve(dir)}` : `There is no sandbox in ${resolve(dir)}`);
}

/** Adds `sandbox up`, `sandbox env` and `sandbox down`. */
export function registerSandbox(program: Command): void {
  const sandbox = program.command("sandbox").description("run a local cluster with OpenShift's and kiosk's APIs");
  const subcommand = (name: string, description: string, example: string): Command =>
    sandbox
      .command(name)
      .description(description)
      .option("--dir <folder>", "the sandbox's folder", DEFAULT_DIR)
      .addHelpText("after", `\nExample:\n  ${example}`);

  subcommand(
    "up",
    "install missing tools, start the cluster in the background and return when it is ready",
    "tenancy sandbox up --dir ../second-cluster",
  ).action(up);
  subcommand(
    "env",
    "print the shell exports that point kubectl and Pulumi at the sandbox",
    'eval "$(tenancy sandbox env --as dev-a)"',
  )
    .addOption(new Option("--as <user>", "the user to act as").choices(USER_NAMES).default("admin"))
    .action(env);
  subcommand(
    "down",
    "stop the cluster and remove its folder, Pulumi state included",
    "tenancy sandbox down --dir ../second-cluster",
  ).action(down);
}
