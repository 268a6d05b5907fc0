import { isDeepStrictEqual } from "node:util";
import type { ExecaChildProcess } from "execa";

const IMPLICIT = /::pulumi:pulumi:Stack::|::pulumi:providers:[\w-]+::default(_|$)/;

/** What Pulumi did, or would do, to one resource. */
export interface Step {
  /** Such as same, create, update, delete or replace. For a refresh, what it did to the state. */
  op: string;
  refresh: boolean;
  urn: string;
  type: string;
  /** The last part of the type, such as ProjectRequest or RoleBinding. */
  kind: string;
  /** The resource's name in the program. */
  name: string;
  old?: any;
  new?: any;
}

/** A command that has ended. */
export interface Run {
  /** -1 if a signal ended it. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** Both streams, interleaved. */
  text: string;
  /** Pulumi's engine events. Like the fields below, only for up, preview, refresh and destroy. */
  events: any[];
  steps: Step[];
  /** The steps other than `same`, without those of the stack itself and its default providers. */
  changes: Step[];
  errors: string[];
  warnings: string[];
}

export function kindOf(type: string): string {
  return type.slice(type.lastIndexOf(":") + 1);
}

export function nameOf(urn: string): string {
  return urn.split("::").slice(3).join("::");
}

/** Inside an up or a preview, Pulumi does not say what a refresh did. */
function foundBy({ old, new: now }: any): string {
  if (now == null) return "delete";
  return isDeepStrictEqual(old.inputs, now.inputs) ? "same" : "update";
}

/** Pulumi reports a step as it starts and as it ends, and only the end of a refresh says what it found. */
function stepsOf(events: any[]): Step[] {
  const steps: Step[] = [];
  const refreshing = new Map<string, Step>();
  for (const { resourcePreEvent: started, resOutputsEvent: ended } of events) {
    const metadata = (started ?? ended)?.metadata;
    if (metadata === undefined) continue;
    const { op, urn, type } = metadata;
    if (started) {
      const refresh = op === "refresh";
      const names = { urn, type, kind: kindOf(type), name: nameOf(urn) };
      const step = { op: refresh ? "same" : op, refresh, ...names, old: metadata.old, new: metadata.new };
      steps.push(step);
      if (refresh) refreshing.set(urn, step);
    } else if (refreshing.has(urn)) {
      Object.assign(refreshing.get(urn)!, { op: op === "refresh" ? foundBy(metadata) : op, new: metadata.new });
      refreshing.delete(urn);
    }
  }
  return steps;
}

/** Waits for a process that was started with `all: true` and `reject: false`. */
export async function finish(child: ExecaChildProcess, readEvents: () => any[] = () => []): Promise<Run> {
  const result = await child;
  if (result.exitCode === undefined && result.signal === undefined) throw result;
  const events = readEvents();
  const steps = stepsOf(events);
  const diagnostics = (severity: string): string[] =>
    events.flatMap(({ diagnosticEvent: event }) => (event?.severity === severity ? [event.message.trim()] : []));
  return {
    exitCode: result.exitCode ?? -1,
    stdout: result.stdout,
    stderr: result.stderr,
    text: result.all ?? "",
    events,
    steps,
    changes: steps.filter(({ op, urn }) => op !== "same" && !IMPLICIT.test(urn)),
    errors: diagnostics("error"),
    warnings: diagnostics("warning"),
  };
}

/** A run must exit with 0 (`success`), with another code (`failure`) or with a given one, or may end in `any` way. */
export type Outcome = "success" | "failure" | "any" | number;

export function expectOutcome(run: Run, outcome: Outcome, command: string): Run {
  const { exitCode, text } = run;
  const met = { success: exitCode === 0, failure: exitCode !== 0, any: true }[outcome] ?? exitCode === outcome;
  if (!met) throw new Error(`"${command}" exited with ${exitCode}, and ${outcome} was expected:\n${text}`);
  return run;
}

/** A line of a JavaScript stack trace, for `expect(run.text).not.toMatch(STACK_TRACE)`. */
export const STACK_TRACE = /^\s+at .*:\d+:\d+\)?$/m;
