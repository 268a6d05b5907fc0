import { writeFileSync } from "node:fs";
import os from "node:os";
import { Command, InvalidArgumentError, Option } from "commander";
import execa from "execa";
import { sharedCluster } from "../e2e/support";
import setup from "../e2e/support/setup";
import teardown from "../e2e/support/teardown";
import { ANSIBLE_VERSION, ensureAnsible } from "./ansible";
import { Bench, type Settings } from "./bench";
import { renderReport } from "./report";
import { CONTENDERS } from "./results";
import { SCENARIOS } from "./scenarios";

interface Options extends Settings {
  json?: string;
}

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("Give a whole number above 0.");
  return Number(text);
}

async function describeMachine(): Promise<string> {
  const env = { PULUMI_SKIP_UPDATE_CHECK: "true" };
  const pulumi = await execa(sharedCluster().sandbox.toolchain.paths.pulumi!, ["version"], { env });
  const kubernetes = await sharedCluster().ok("admin", "GET", "/version");
  const packages = ["@pulumi/pulumi", "@pulumi/kubernetes"].map(
    // eslint-disable-next-line @typescript-eslint/no-require-imports
    (name) => `${name} ${require(`${name}/package.json`).version}`,
  );
  return [
    `${os.availableParallelism()} cores of ${os.cpus()[0]?.model}, ${Math.round(os.totalmem() / 2 ** 30)} GiB, ${os.type()}`,
    `Node.js ${process.versions.node}, Pulumi ${pulumi.stdout}, ${packages.join(", ")}`,
    `Kubernetes ${kubernetes.gitVersion}, Ansible ${ANSIBLE_VERSION}.`,
  ].join(". ");
}

async function main(chosen: string[], options: Options): Promise<void> {
  if (options.small >= options.large) throw new Error("--small must be less than --large. Give both.");
  const scenarios = Object.keys(SCENARIOS).filter((name) => chosen.length === 0 || chosen.includes(name));
  const needsAnsible = ["ansible", "ansible-list"].some((name) => !options.without.includes(name));
  if (needsAnsible && scenarios.includes("up-small")) await ensureAnsible();

  // An interrupt ends the command that runs. The sandbox is in a session of its own, and needs the teardown.
  const interrupt = new AbortController();
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => interrupt.abort(new Error("Interrupted.")));
  try {
    await setup();
    const bench = new Bench(sharedCluster(), options, interrupt.signal);
    const machine = await describeMachine();
    for (const name of scenarios) {
      await SCENARIOS[name]!(bench).catch((error: Error) => {
        console.error(`The scenario ${name} failed: ${error.message}`);
        process.exitCode = 1;
      });
      if (options.json) writeFileSync(options.json, JSON.stringify({ machine, options, rows: bench.rows }));
      if (interrupt.signal.aborted) break;
    }
    console.log(`${machine}\n\n${renderReport(bench.rows, options)}`);
  } finally {
    await teardown();
  }
}

const program = new Command("npm run bench --");
program
  .description("Times pulumi-tenancy and its peers on one sandbox. Prints Markdown, and progress to standard error.")
  .addArgument(program.createArgument("[scenario...]", "all by default").choices(Object.keys(SCENARIOS)))
  .option("--small <n>", "labelled namespaces in a small stack", positive, 100)
  .option("--large <n>", "labelled namespaces in a large stack", positive, 1000)
  .option("--tenants <n>", "whole tenant namespaces", positive, 200)
  .option("--rounds <n>", "the most rounds for a row", positive, 3)
  .option("--budget <seconds>", "a row that has taken this long gets no further round", positive, 40)
  .addOption(new Option("--without <contender...>", "leave these out").choices(Object.keys(CONTENDERS)).default([]))
  .option("--json <file>", "also write every sample there")
  .addHelpText("after", "\nExample:\n  npm run bench -- preview up-small --small 20 --rounds 5 --without ansible")
  .action(main)
  .parseAsync()
  .catch((error: Error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
