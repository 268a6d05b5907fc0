import { parseQuantity } from "../../../components/plan/quantity";
import { distinct, sortedBy } from "../lists";
import type { Area, Change } from "../report";
import { type Fact, idOf, isSet } from "./facts";
import { ANYWHERE, DIRECTIONS } from "./network";
import type { Part, Subject } from "./subjects";
import { isHidden, isSecret, SECRET } from "./values";

const ORDER: Area[] = [
  "setting",
  "podSecurity",
  "access",
  "account",
  "quota",
  "limits",
  "network",
  "label",
  "annotation",
];

export function factsIn(parts: Part[]): Fact[] {
  return parts.flatMap(({ facts }) => facts);
}

function indexed(facts: Fact[]): Map<string, Fact> {
  const open = DIRECTIONS.filter((key) => !facts.some((fact) => fact.area === "network" && fact.key === key));
  const all = [...facts, ...open.map((key): Fact => ({ area: "network", key, value: ANYWHERE }))];
  return new Map(all.map((fact) => [idOf(fact), fact]));
}

function isSame({ area, from, to }: Change): boolean {
  if (from === to) return true;
  if (area !== "quota" && area !== "limits") return false;
  const [one, other] = [from, to].map((value) => parseQuantity(value ?? "")?.millis);
  return one !== undefined && one === other;
}

export function inOrder(changes: Change[]): Change[] {
  return sortedBy(distinct(changes), ({ area, key, from, to }) => JSON.stringify([ORDER.indexOf(area), key, to, from]));
}

/** The areas of which a whole map is masked, so that none of their keys can be compared. */
export function maskedAreas(facts: Fact[]): Set<Area> {
  const areas = facts.filter(({ key }) => isHidden(key)).map(({ area }) => area);
  return new Set(areas.includes("label") ? [...areas, "podSecurity"] : areas);
}

/** Hides the other value of a key that is a secret at any moment: the two may well be the same. */
function withoutSecrets(changes: Change[], facts: Fact[]): Change[] {
  const secret = new Set(facts.filter(({ value }) => isSecret(value)).map(({ area, key }) => `${area} ${key}`));
  const shown = new Set(facts.map(({ area, key, value }) => `${area} ${key} ${value}`));
  return changes.map((change) => {
    const { area, key } = change;
    if (!secret.has(`${area} ${key}`)) return change;
    const hide = (value: string | null): string | null =>
      value === null || (isSet(area) && shown.has(`${area} ${key} ${value}`)) ? value : SECRET;
    return { ...change, from: hide(change.from), to: hide(change.to) };
  });
}

/** Once a direction is open, no peer has lost anything. */
function withoutMootPeers(changes: Change[]): Change[] {
  const opened = changes.filter(({ area, to }) => area === "network" && to === ANYWHERE).map(({ key }) => key);
  return changes.filter(({ area, key, to }) => area !== "network" || to !== null || !opened.includes(key));
}

function declared({ stored, desired }: Subject): Fact[] {
  return [...factsIn(stored), ...factsIn(desired)];
}

/** Secrets cannot be compared, so those of a resource that Pulumi would update may be what changes. */
function hiddenChanges({ stored, desired }: Subject): Change[] {
  const before = indexed(factsIn(stored));
  return factsIn(desired.filter(({ resource }) => resource.op !== "same"))
    .filter((fact) => isHidden(fact.value) && before.get(idOf(fact))?.value === fact.value)
    .map(({ area, key, value }) => ({ area, key, from: value, to: value }));
}

/**
 * What the program changes, against what the stack last applied.
 * @param found The cluster's values for keys that the stack did not declare before.
 */
export function changesOf(subject: Subject, found: Fact[] = []): Change[] {
  const before = indexed([...found, ...factsIn(subject.stored)]);
  const after = indexed(factsIn(subject.desired));
  const masked = maskedAreas(declared(subject));
  const changes = [...new Map([...before, ...after])].flatMap(([id, { area, key }]): Change[] => {
    const [old, next] = [before.get(id), after.get(id)];
    const change = { area, key, from: old?.value ?? null, to: next?.value ?? old?.afterwards ?? null };
    return isSame(change) || (masked.has(area) && !isHidden(key)) ? [] : [change];
  });
  return inOrder(withoutSecrets([...withoutMootPeers(changes), ...hiddenChanges(subject)], declared(subject)));
}

/** Where the cluster differs from what the stack last applied. Keys that others added are theirs, and no drift. */
export function driftOf(subject: Subject): Change[] {
  const [stored, live] = [indexed(factsIn(subject.stored)), indexed(factsIn(subject.live))];
  const masked = maskedAreas([...declared(subject), ...factsIn(subject.live)]);
  const changes = [...new Map([...stored, ...live])].flatMap(([id, { area, key }]): Change[] => {
    const change = { area, key, from: stored.get(id)?.value ?? null, to: live.get(id)?.value ?? null };
    const isOurs = change.from !== null || isSet(area) || area === "manifest";
    return isOurs && !isSame(change) && !masked.has(area) ? [change] : [];
  });
  return inOrder(withoutSecrets(withoutMootPeers(changes), declared(subject)));
}
