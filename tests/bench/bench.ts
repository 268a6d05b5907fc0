import { statSync } from "node:fs";
import execa from "execa";
import type { TestCluster, TestStack } from "../e2e/support";
import type { Command } from "./contenders";
import { watchProcesses } from "./processes";
import { CONTENDERS, type Contender, type Row, type Sample, type Sizes, type Task, findRow, seconds } from "./results";
import { Pool } from "./work";

export interface Settings extends Sizes {
  rounds: number;
  /** The seconds after which a row gets no further round. */
  budget: number;
  without: string[];
}

interface Measured {
  sample: Sample;
  output: string;
  writes: number;
}

/** Runs commands on one sandbox, and keeps what they cost. */
export class Bench {
  readonly rows: Row[] = [];
  readonly pool: Pool;

  constructor(
    readonly cluster: TestCluster,
    readonly settings: Settings,
    private readonly signal: AbortSignal,
  ) {
    this.pool = new Pool(cluster);
  }

  chosen(contenders: readonly Contender[]): Contender[] {
    return contenders.filter((contender) => !this.settings.without.includes(contender));
  }

  /** Throws if the command ends with another exit code. */
  async run(stack: TestStack, [program, ...args]: Command, { env = {}, exitCode = 0 } = {}): Promise<Measured> {
    this.signal.throwIfAborted();
    const options = { cwd: stack.dir, env: stack.env({ env }), extendEnv: false, maxBuffer: 1 << 29 };
    const trail = this.cluster.audit();
    const start = performance.now();
    const child = execa(program, args, { ...options, input: "", all: true, reject: false });
    const stopWatching = watchProcesses(child.pid ?? -1);
    const result = await child;
    const elapsed = (performance.now() - start) / 1000;
    const usage = stopWatching();
    const output = result.all ?? "";
    if (result.exitCode !== exitCode) {
      throw new Error(`"${result.command}" exited with ${result.exitCode}:\n${output.slice(-4000)}`);
    }
    const hasState = stack.resources().length > 0;
    const stateBytes = hasState ? statSync(stack.stateFile).size : undefined;
    const sample = { seconds: elapsed, requests: trail.events().length, stateBytes, ...usage };
    return { sample, output, writes: trail.writes().length };
  }

  record(task: Task, size: number, contender: Contender, sample: Sample): void {
    const row = findRow(this.rows, task, size, contender);
    if (row === undefined) this.rows.push({ task, size, contender, samples: [sample] });
    else row.samples.push(sample);
    console.error(`${task} of ${size}, ${CONTENDERS[contender]}: ${seconds(sample.seconds)}`);
  }

  /** Lets the contenders take turns, until each has had its rounds or has used up its budget. */
  async rounds(
    task: Task,
    size: number,
    contenders: readonly Contender[],
    round: (contender: Contender) => Promise<Sample>,
  ): Promise<void> {
    const isDue = (contender: Contender): boolean => {
      const samples = findRow(this.rows, task, size, contender)?.samples ?? [];
      const spent = samples.reduce((sum, sample) => sum + sample.seconds, 0);
      return samples.length < this.settings.rounds && spent < this.settings.budget;
    };
    for (let due = this.chosen(contenders).filter(isDue); due.length > 0; due = due.filter(isDue)) {
      for (const contender of due) this.record(task, size, contender, await round(contender));
    }
  }
}
