import { count, distinct, sortedBy } from "./lists";
import { type Action, type Contents, EXIT_CODES, isNamespace, type Note, type Report, type Verdict } from "./report";

const ACTIONS: [Action[], string][] = [
  [["release"], "let go"],
  [["create"], "created"],
  [["adopt"], "adopted"],
  [["manage", "update"], "changed"],
];

function verdictOf({ problems, deletions, changes, drift }: Contents): Verdict {
  if (problems.some(({ severity }) => severity === "error")) return "failed";
  if (deletions.length > 0) return "deletes";
  return changes.length + drift.length > 0 ? "changed" : "unchanged";
}

function counted(amount: number, noun: string): string[] {
  return amount > 0 ? [count(amount, noun)] : [];
}

function describeEdits({ deletions, changes }: Contents): string[] {
  const namespaces = changes.filter(isNamespace);
  const tallies = ACTIONS.map(([actions, word]) => ({
    word,
    amount: namespaces.filter(({ action }) => actions.includes(action)).length,
  }));
  const parts = [{ word: "deleted", amount: deletions.length }, ...tallies]
    .filter(({ amount }) => amount > 0)
    .map(({ word, amount }, index) =>
      index === 0 ? `${count(amount, "namespace")} would be ${word}` : `${amount.toLocaleString("en-US")} ${word}`,
    );
  const others = counted(changes.length - namespaces.length, parts.length > 0 ? "other resource" : "resource");
  return [...parts, ...others.map((text) => `${text} would change`)];
}

function summaryOf(contents: Contents, verdict: Verdict): string {
  const errors = contents.problems.filter(({ severity }) => severity === "error").length;
  const edits = describeEdits(contents);
  const remarks = [
    ...counted(contents.dangers.length, "risky change"),
    ...counted(contents.problems.length - errors, "warning"),
    ...(contents.drift.length > 0 ? [`${contents.drift.length.toLocaleString("en-US")} drifted`] : []),
    ...counted(contents.notChecked.length, "thing").map((text) => `${text} not checked`),
  ];
  const sentences = [
    verdict === "failed" ? [`Failed, with ${count(errors, "error")}`] : [],
    edits.length === 0 && verdict !== "failed" ? [verdict === "changed" ? "Drift only" : "No change"] : edits,
    remarks,
  ];
  return sentences.flatMap((parts) => (parts.length > 0 ? [`${parts.join(", ")}.`] : [])).join(" ");
}

function tidy<T extends Note>(notes: T[]): T[] {
  return sortedBy(distinct(notes), ({ code, namespace = "", message }) => `${code} ${namespace} ${message}`);
}

/** Judges what was found. The same findings in any order give the same report. */
export function makeReport(stack: string | null, found: Contents, newStack = false): Report {
  const contents = { ...found, problems: tidy(found.problems), notChecked: tidy(found.notChecked) };
  const verdict = verdictOf(contents);
  const summary = summaryOf(contents, verdict);
  return { version: 1, stack, verdict, exitCode: EXIT_CODES[verdict], summary, newStack, ...contents };
}
