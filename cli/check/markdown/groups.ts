import { count, groupBy } from "../lists";
import { isNamespace, type Named } from "../report";
import type { Detail, Entry } from "./fit";
import { type Line, names } from "./lines";

export interface Told extends Named {
  lines: Line[];
}

interface Group {
  subjects: Named[];
  lines: Line[];
}

/** Each line once, under all the subjects that it holds for. The widest groups come first. */
export function groupLines(subjects: Told[]): Group[] {
  const pairs = subjects.flatMap((subject, index) => subject.lines.map((line) => ({ subject, index, line })));
  const byLine = groupBy(pairs, ({ line }) => line.id);
  const groups = groupBy(byLine, (uses) => uses.map(({ index }) => index).join()).map((sharing) => ({
    subjects: sharing[0].map(({ subject }) => subject),
    lines: sharing.map(([{ line }]) => line),
  }));
  return groups.sort((one, other) => other.subjects.length - one.subjects.length);
}

function nounOf({ kind }: Named): string {
  return kind === "existing" ? "namespace" : kind;
}

/** As in: project `a`, or: 2 namespaces: `a`, `b`. */
export function describeSubjects(subjects: Named[], detail: Detail): string {
  const nouns = new Set(subjects.map(nounOf));
  const [only = ""] = nouns;
  const noun = nouns.size === 1 ? only : subjects.every(isNamespace) ? "namespace" : "object";
  const list = names(
    subjects.map(({ name }) => name),
    detail,
  );
  return subjects.length === 1 ? `${noun} ${list}` : `${count(subjects.length, noun)}: ${list}`;
}

function renderGroup(title: string, { subjects, lines }: Group, detail: Detail): string {
  const shown = lines.slice(0, Math.max(detail.names, 20));
  const rest = lines.length > shown.length ? [`and ${count(lines.length - shown.length, "more change")}`] : [];
  const items = [...shown.map((line) => line.render(detail)), ...rest].map((item) => `\n  - ${item}`);
  return `- **${title}** ${describeSubjects(subjects, detail)}${items.join("")}`;
}

function entryOf(title: string, group: Group): Entry {
  const weight = group.subjects.length * Math.max(1, group.lines.length);
  return { weight, render: (detail) => renderGroup(title, group, detail) };
}

/** Entries that each begin with `title`. A subject with nothing to tell is only named. */
export function groupedEntries(title: string, subjects: Told[]): Entry[] {
  const bare = subjects.filter(({ lines }) => lines.length === 0);
  const groups = [...groupLines(subjects), ...(bare.length > 0 ? [{ subjects: bare, lines: [] }] : [])];
  return groups.map((group) => entryOf(title, group));
}

/** The same, but one entry names all the subjects, so that nobody has to add the others up. */
export function headedEntries(title: string, subjects: Told[]): Entry[] {
  if (subjects.length === 0) return [];
  const groups = groupLines(subjects);
  const common = groups.find((group) => group.subjects.length === subjects.length);
  const rest = groups.filter((group) => group !== common).map((group) => entryOf("Also for", group));
  return [entryOf(title, common ?? { subjects, lines: [] }), ...rest];
}
