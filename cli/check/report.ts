import type { NamespaceKind } from "../../components/settings";

// The report as data. This is the JSON that docs/pull-requests.md describes: add fields freely, and raise `version`
// to rename or remove one.

export type Area =
  | "setting"
  | "podSecurity"
  | "label"
  | "annotation"
  | "quota"
  | "limits"
  | "network"
  | "access"
  | "account"
  | "manifest";

/** One value that comes (`from` is null), goes (`to` is null) or changes. */
export interface Change {
  area: Area;
  key: string;
  from: string | null;
  to: string | null;
  /** For a role that is lost: the bindings, not ours, that still give the subject a role there. */
  keptThrough?: string[];
}

/** `resource` is any other resource of the program. */
export type SubjectKind = NamespaceKind | "account" | "template" | "resource";

export interface Named {
  kind: SubjectKind;
  name: string;
}

export type Action = "create" | "adopt" | "manage" | "update" | "replace" | "release" | "remove";

export interface Edit extends Named {
  action: Action;
  changes: Change[];
}

/** What is in the namespace now, or null where the caller may not look. */
export interface Deletion extends Named {
  pods: string[] | null;
  volumeClaims: string[] | null;
}

export interface Danger extends Named {
  type: "pod-security" | "network" | "admin";
  change: Change;
}

/** `from` is what the stack last applied, and `to` what the cluster has. */
export interface Drift extends Named {
  gone: boolean;
  changes: Change[];
}

export interface Note {
  code: string;
  namespace?: string;
  message: string;
}

export interface Problem extends Note {
  severity: "error" | "warning";
}

export interface Contents {
  deletions: Deletion[];
  dangers: Danger[];
  problems: Problem[];
  notChecked: Note[];
  changes: Edit[];
  drift: Drift[];
}

export const EXIT_CODES = { unchanged: 0, failed: 1, changed: 2, deletes: 3 } as const;
export type Verdict = keyof typeof EXIT_CODES;

export interface Report extends Contents {
  version: 1;
  /** Null when no stack could be found. */
  stack: string | null;
  verdict: Verdict;
  exitCode: number;
  summary: string;
  /** The backend does not have the stack yet. */
  newStack: boolean;
}

export function isNamespace({ kind }: Pick<Named, "kind">): boolean {
  return kind !== "account" && kind !== "template" && kind !== "resource";
}

export function emptyContents(): Contents {
  return { deletions: [], dangers: [], problems: [], notChecked: [], changes: [], drift: [] };
}
