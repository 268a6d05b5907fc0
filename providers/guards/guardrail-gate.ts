import { isDeepStrictEqual } from "node:util";
import { find, list, NAMESPACES, RBAC_API } from "../connection/api";
import type { Client } from "../connection/client";
import type { Cluster } from "../connection/spec";
import { messageOf, TenancyError } from "../errors";
import type { Handler } from "../host/handler";
import type { Run } from "../host/run";
import { markerFor } from "../lifecycle/ownership";
import { wrongCluster } from "../lifecycle/revisit";
import { volumeProblem } from "../lifecycle/termination";
import { decideRemoval } from "../owner/decisions";
import { describeOwner, type Owner, ownerOf, sameStack } from "../owner/identity";
import { MARKER_NAME, readMarker } from "../owner/marker";
import { PLATFORMS } from "../platforms";
import { subjectOf } from "../platforms/platform";
import type { OnRemove } from "../schema/fields";
import { hasUnknown } from "../schema/inputs";
import { isOwning, type Kind, type Meta } from "../state";
import { someOf } from "../util/text";
import { recognises } from "./witnesses";

/** A namespace that has guardrails. */
export interface Guarded {
  name: string;
  kind: Kind;
  uid: string;
  onRemove?: OnRemove;
  names?: { quota?: string | null; limits?: string | null } | null;
}

export interface GateInputs {
  __tenancy: Meta<"GuardrailGate">;
  namespaces: Guarded[];
  cluster?: Cluster;
}

interface GateState extends GateInputs {
  server: string;
}

/** Why a namespace's guardrails must stay. */
interface Objection {
  /** What made it somebody else's. */
  estranged?: string;
  /** Why it would not be deleted after them. */
  undeletable?: string;
}

/** How many refused deletions are told in full. */
const SHOWN = 5;

async function holdsOurNames(client: Client, { name, names }: Guarded): Promise<boolean> {
  const paths = [
    `${NAMESPACES}/${name}/resourcequotas/${names?.quota ?? "tenancy"}`,
    `${NAMESPACES}/${name}/limitranges/${names?.limits ?? "tenancy"}`,
    `/apis/networking.k8s.io/v1/namespaces/${name}/networkpolicies/tenancy`,
  ];
  const fences = await Promise.all(paths.map((path) => find(client, path)));
  const bindings = await list(client, `${RBAC_API}/namespaces/${name}/rolebindings`, { metadataOnly: true });
  const bound = bindings.is === "found" ? bindings.value.map(({ metadata }) => metadata.name) : [];
  return fences.some(({ is }) => is === "found") || bound.some((it) => it.startsWith("tenancy-") && it !== MARKER_NAME);
}

/** `isDeclared`: the program still has a resource of that name, so the namespace itself is not deleted. */
export async function objectionTo(
  client: Client,
  owner: Owner,
  guarded: Guarded,
  isDeclared: boolean,
): Promise<Objection> {
  const { name, kind, uid, onRemove } = guarded;
  const sighting = await PLATFORMS[kind].observe(client, name);
  if (sighting.is !== "found" || sighting.live.terminating) return {};
  const lookup = isOwning(kind) ? await readMarker(client, name) : undefined;
  const marker = markerFor(sighting.live, lookup?.is === "found" ? lookup.value : undefined);
  // The marker comes before the UID: this stack may have made the namespace again, in a run that ended before the gate.
  if (marker !== undefined && sameStack(marker.owner, owner)) {
    if (decideRemoval(onRemove, marker.origin) !== "delete-if-empty" || isDeclared) return {};
    return { undeletable: (await volumeProblem(client, subjectOf(PLATFORMS[kind], name), name))?.message };
  }
  const takenOver = marker && `was taken over by ${describeOwner(marker.owner)}`;
  const cause = sighting.live.uid === uid ? takenOver : "was deleted and made again";
  return cause !== undefined && (await holdsOurNames(client, guarded)) ? { estranged: `"${name}" ${cause}` } : {};
}

export function describeObjections(objections: readonly Objection[]): string[] {
  const estranged = objections.flatMap((objection) => objection.estranged ?? []);
  const undeletable = objections.flatMap((objection) => objection.undeletable ?? []);
  const lines = undeletable.slice(0, SHOWN);
  if (undeletable.length > SHOWN) lines.push(`The same goes for ${undeletable.length - SHOWN} more.`);
  if (estranged.length === 0) return lines;
  return [
    ...lines,
    `Namespace ${someOf(estranged)}, and removing this stack's guardrails would delete those of the same names that are there now.`,
    "Find the URN of its TenantNamespace with pulumi stack --show-urns, and let go of it with: pulumi state delete URN --target-dependents",
  ];
}

async function confirmCluster(run: Run, client: Client, { server, namespaces }: GateState): Promise<void> {
  if (run.isSameCluster(server, client)) return;
  const same = await recognises(client, [], namespaces).catch((error: unknown) => {
    throw wrongCluster("This stack", server, client, `the look for its namespaces there failed: ${messageOf(error)}`);
  });
  if (!same) throw wrongCluster("This stack", server, client, "none of its namespaces is there");
}

async function admitRemoval(run: Run, state: GateState, leaving: readonly Guarded[]): Promise<void> {
  if (leaving.length === 0) return;
  const client = run.clientFor(state);
  await confirmCluster(run, client, state);
  const owner = ownerOf(state.__tenancy);
  const objections = leaving.map((guarded) => objectionTo(client, owner, guarded, run.declaresName(guarded.name)));
  const lines = describeObjections(await Promise.all(objections));
  if (lines.length > 0) throw new TenancyError(lines.join("\n"));
}

/** In any order. A preview does not know the outputs that an update leaves as they are, so those are no change. */
function sameNamespaces(before: readonly Guarded[], now: readonly Guarded[]): boolean {
  const earlier = new Map(before.map((guarded) => [guarded.name, guarded]));
  const isUnchanged = (guarded: Guarded): boolean => {
    const old = earlier.get(guarded.name);
    const fields = ["kind", "uid", "onRemove", "names"] as const;
    return (
      old !== undefined && fields.every((it) => hasUnknown(guarded[it]) || isDeepStrictEqual(guarded[it], old[it]))
    );
  };
  return before.length === now.length && now.every(isUnchanged);
}

function stateOf(run: Run, inputs: GateInputs): GateState {
  return { ...inputs, server: run.connectTo(inputs.cluster).server };
}

/**
 * The Kubernetes plugin deletes by name alone, and Pulumi deletes guardrails before their namespace. This depends on
 * the guardrails, so it is updated or deleted before any of them goes. It refuses when they have become somebody
 * else's, and when their namespace would then refuse to go. It makes nothing on the cluster.
 */
export const guardrailGate: Handler<GateInputs, GateState> = {
  check: (_run, _olds, inputs) => Promise.resolve({ inputs, problems: [] }),
  diff(run, state, inputs) {
    const isLive = run.wasChecked(inputs.__tenancy.urn) && !hasUnknown(inputs.cluster);
    const { server } = isLive ? stateOf(run, inputs) : state;
    const same =
      isDeepStrictEqual([state.cluster, state.server, state.__tenancy], [inputs.cluster, server, inputs.__tenancy]) &&
      sameNamespaces(state.namespaces, inputs.namespaces);
    return Promise.resolve(same ? "none" : "update");
  },
  create: (run, inputs) => Promise.resolve({ id: "gate", state: stateOf(run, inputs) }),
  async update(run, state, inputs) {
    const staying = new Set(inputs.namespaces.map(({ name }) => name));
    const leaving = state.namespaces.filter(({ name }) => !staying.has(name));
    await admitRemoval(run, state, leaving);
    return stateOf(run, inputs);
  },
  delete: (run, state) => admitRemoval(run, state, state.namespaces),
};
