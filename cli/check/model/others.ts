import { sortedBy } from "../lists";
import type { Recording, Resource } from "../preview/recording";
import type { Action, Edit } from "../report";
import { isConnection, isGuard, isPlainNamespace, logicalName, partKindOf } from "./parts";
import { textAt, UNKNOWN } from "./values";

function removed({ live, desired }: Recording): Resource[] {
  const kept = new Set([...desired.values()].map(({ formerly }) => formerly));
  return [...live].filter(([key]) => !kept.has(key)).map(([, resource]) => resource);
}

function steps(recording: Recording): [Resource, Action][] {
  const planned = [...recording.desired.values()].flatMap((resource): [Resource, Action][] =>
    resource.op === "same" ? [] : [[resource, resource.op]],
  );
  const all = [...planned, ...removed(recording).map((resource): [Resource, Action] => [resource, "remove"])];
  return all.filter(([resource]) => resource.custom && partKindOf(resource) === undefined && !isGuard(resource));
}

function editOf([{ type, urn }, action]: [Resource, Action]): Edit {
  return { kind: "resource", name: `${logicalName(urn)} (${type})`, action, changes: [] };
}

/**
 * The steps for the rest of the program. Their values are not shown: nobody marked what is sensitive in them for a report.
 * @param connections Whether to give the providers and the pin instead, which only matter when nothing else changes.
 */
export function otherEdits(recording: Recording, connections: boolean): Edit[] {
  const edits = steps(recording).filter(([resource]) => isConnection(resource) === connections);
  return sortedBy(edits.map(editOf), ({ name }) => name);
}

/** The namespaces that @pulumi/kubernetes would delete, with their resource or to replace it. */
export function plainDeletions(recording: Recording): string[] {
  const replaced = [...recording.desired.values()].flatMap(({ op, formerly = "" }) =>
    op === "replace" ? (recording.live.get(formerly) ?? []) : [],
  );
  return [...removed(recording), ...replaced]
    .filter((resource) => isPlainNamespace(resource) && !resource.retain && !resource.protect)
    .map(({ outputs }) => textAt(outputs, "metadata", "name") ?? UNKNOWN)
    .sort();
}
