import type { Metadata, Namespace } from "../objects";
import type { FieldProblem } from "../status";

export const PROJECT_GROUP = "project.openshift.io";
export const PROJECT_VERSION = `${PROJECT_GROUP}/v1`;
export const DISPLAY_NAME = "openshift.io/display-name";
export const DESCRIPTION = "openshift.io/description";
export const REQUESTER = "openshift.io/requester";
export const ORIGIN_FINALIZER = "openshift.io/origin";

const RESERVED = ["openshift", "kubernetes", "kube"];
const UNCOUNTED_TERMINATING = 2;
const LABEL_PATTERN = "[a-z0-9]([-a-z0-9]*[a-z0-9])?";
const NOT_A_LABEL =
  "a lowercase RFC 1123 label must consist of lower case alphanumeric characters or '-', and must start and end with " +
  `an alphanumeric character (e.g. 'my-name',  or '123-abc', regex used for validation is '${LABEL_PATTERN}')`;

export function toProject({ metadata, spec, status }: Namespace): Namespace {
  return { kind: "Project", apiVersion: PROJECT_VERSION, metadata, spec, status };
}

function nameProblems(name: string): string[] {
  if (name.length < 2) return ["must be at least 2 characters long"];
  return [
    ...(name.length > 63 ? ["must be no more than 63 characters"] : []),
    ...(new RegExp(`^${LABEL_PATTERN}$`).test(name) ? [] : [NOT_A_LABEL]),
  ];
}

/** What is wrong with a project's name and display name. */
export function projectProblems({ name, annotations }: Metadata): FieldProblem[] {
  const problems = nameProblems(name).map((problem) => ({ field: "metadata.name", value: name, problem }));
  const value = annotations?.[DISPLAY_NAME] ?? "";
  if (!/[\n\t]/.test(value)) return problems;
  const field = `metadata.annotations[${DISPLAY_NAME}]`;
  return [...problems, { field, value, problem: "may not contain a new line or tab" }];
}

function frozenKeys(map: "labels" | "annotations", next: Metadata, current: Metadata): FieldProblem[] {
  const editable = map === "annotations" ? [DISPLAY_NAME, DESCRIPTION] : [];
  return Object.entries({ ...current[map], ...next[map] })
    .filter(([key]) => !editable.includes(key) && next[map]?.[key] !== current[map]?.[key])
    .map(([key, value]) => ({
      field: `metadata.${map}[${key}]`,
      value,
      problem: "field is immutable, try updating the namespace",
    }));
}

/** What is wrong with a change to a project, which may touch its display name and description alone. */
export function updateProblems(next: Metadata, current: Metadata): FieldProblem[] {
  const unversioned = { field: "metadata.resourceVersion", value: 0, problem: "must be specified for an update" };
  const otherUid = { field: "metadata.uid", value: next.uid, problem: "field is immutable" };
  return [
    ...(next.resourceVersion ? [] : [unversioned]),
    ...(next.uid && next.uid !== current.uid ? [otherUid] : []),
    ...projectProblems(next),
    ...frozenKeys("annotations", next, current),
    ...frozenKeys("labels", next, current),
  ];
}

/** Why a name may not be requested, if it is reserved. */
export function reservation(name: string): string | undefined {
  if (RESERVED.includes(name)) return `cannot request a project with the name "${name}"`;
  const prefix = RESERVED.find((word) => name.startsWith(`${word}-`));
  return prefix && `cannot request a project starting with "${prefix}-"`;
}

/** How many projects count toward a requester's limit. The first two that are terminating do not. */
export function countedProjects(namespaces: Namespace[], requester: string): number {
  const own = namespaces.filter(({ metadata }) => metadata.annotations?.[REQUESTER] === requester);
  const terminating = own.filter(({ status }) => status?.phase === "Terminating");
  return own.length - Math.min(terminating.length, UNCOUNTED_TERMINATING);
}
