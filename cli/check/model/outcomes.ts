import { type Action, type Change, type Contents, type Drift, emptyContents, isNamespace, type Note } from "../report";
import { dangersIn } from "./dangers";
import { changesOf, driftOf, factsIn, inOrder, maskedAreas } from "./difference";
import type { Fact } from "./facts";
import type { Fate } from "./fate";
import { ANYWHERE } from "./network";
import { anchorIn, kindIn, ownerIn, type Part, type Subject } from "./subjects";
import { entriesAt, isSecret, SECRET, textAt } from "./values";

/** A subject, and what the pull request does to it. */
export interface Outcome extends Subject {
  fate: Fate;
  changes: Change[];
}

const ACTIONS: Partial<Record<Fate, Action>> = {
  create: "create",
  adopt: "adopt",
  manage: "manage",
  release: "release",
};

/** These say how the stack treats a namespace, and mean nothing once it has let go. */
const OWN_SETTINGS = ["account", "adopt", "overwrite", "onRemove", "names.quota", "names.limits"];

function kindChange({ stored, desired }: Subject): Change[] {
  const [from, to] = [kindIn(stored), kindIn(desired)];
  return from && to && from !== to ? [{ area: "setting", key: "kind", from, to }] : [];
}

function describeCluster(parts: Part[]): string | undefined {
  const anchor = anchorIn(parts);
  if (anchor === undefined) return undefined;
  const settings = entriesAt(anchor.resource.inputs, "cluster").map(([key, value]) => `${key}: ${value}`);
  return settings.sort().join(", ") || "kubectl's default";
}

function clusterChange({ stored, desired }: Subject): Change[] {
  const [from, to] = [describeCluster(stored), describeCluster(desired)];
  if (!from || !to || from === to) return [];
  const hide = (text: string): string => (isSecret(from + to) ? SECRET : text);
  return [{ area: "setting", key: "cluster", from: hide(from), to: hide(to) }];
}

/** The display name and description that a project was made with are part of it. */
function keepsItsTexts({ stored }: Subject): boolean {
  const owner = ownerIn(stored);
  return owner?.kind === "ProjectRequest" && textAt(owner.resource.outputs, "origin") === "made";
}

function isWorthTelling({ area, key, from }: Change, subject: Subject, fate: Fate): boolean {
  if (fate === "adopt") return area !== "setting" || key !== "adopt";
  if (fate === "create") return area !== "network" || from !== ANYWHERE;
  return fate !== "release" || area !== "setting" || !(OWN_SETTINGS.includes(key) || keepsItsTexts(subject));
}

export function outcomeOf(subject: Subject, fate: Fate, found: Fact[] = []): Outcome {
  if (subject.desired.length === 0 && fate !== "release") return { ...subject, fate, changes: [] };
  const changes = [...kindChange(subject), ...clusterChange(subject), ...changesOf(subject, found)].filter((change) =>
    isWorthTelling(change, subject, fate),
  );
  return { ...subject, fate, changes: inOrder(changes) };
}

/** Whether Pulumi has any step for it. */
export function isTouched({ live, desired }: Subject): boolean {
  return live.length !== desired.length || desired.some(({ resource }) => resource.op !== "same");
}

export function driftIn(subject: Subject): Drift[] {
  const { name, stored, live } = subject;
  const gone = anchorIn(stored) !== undefined && anchorIn(live) === undefined;
  const changes = gone ? [] : driftOf(subject);
  return gone || changes.length > 0 ? [{ kind: kindIn(stored) ?? subject.kind, name, gone, changes }] : [];
}

function unreadable(outcome: Outcome): Note[] {
  const { name, nameless, cluster, stored, desired } = outcome;
  const areas = [...maskedAreas([...factsIn(stored), ...factsIn(desired)])];
  const note = (message: string): Note => ({ code: "masked", namespace: name, message });
  const keys = `The keys of "${name}" (${areas.join(", ")}): the whole map is a secret, or not known before up.`;
  const place = `What the cluster holds for "${name}": its name or its cluster is a secret, or not known before up.`;
  return [
    ...(areas.length > 0 ? [note(keys)] : []),
    ...(isNamespace(outcome) && (nameless || cluster === undefined) ? [note(place)] : []),
  ];
}

function actionOf(outcome: Outcome, drifted: boolean): Action | undefined {
  const { fate, changes } = outcome;
  if (fate === "delete" && !isNamespace(outcome)) return "remove";
  if (outcome.desired.length === 0) return ACTIONS[fate];
  return ACTIONS[fate] ?? (changes.length > 0 || (isTouched(outcome) && !drifted) ? "update" : undefined);
}

/** All that can be said without another look at the cluster. A deletion's contents are left for the probe. */
export function contentsOf(outcomes: Outcome[]): Contents {
  const contents = emptyContents();
  for (const outcome of outcomes) {
    const { kind, name, fate, changes } = outcome;
    const drift = driftIn(outcome);
    const action = actionOf(outcome, drift.length > 0);
    const memberRole = factsIn(outcome.desired).find(({ key }) => key === "clusterRole")?.value;
    // Letting go is a danger as a whole, and is told with all that goes.
    const dangers = fate === "release" ? [] : dangersIn(changes, { isNew: fate === "create", memberRole });
    contents.drift.push(...drift);
    contents.dangers.push(...dangers.map(({ type, change }) => ({ type, kind, name, change })));
    if (isTouched(outcome)) contents.notChecked.push(...unreadable(outcome));
    if (action !== undefined) contents.changes.push({ kind, name, action, changes });
    if (fate === "refuse") {
      const message = `"${name}" is no longer declared, and it is protected (onRemove: refuse).\nPut it back, or first apply another onRemove.`;
      contents.problems.push({ severity: "error", code: "refused", namespace: name, message });
    }
  }
  return contents;
}
