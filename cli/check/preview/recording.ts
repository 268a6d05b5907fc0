import type { EngineEvent, StepEventMetadata, StepEventStateMetadata } from "@pulumi/pulumi/automation";
import { masked } from "../model/values";

/** One resource at one moment. */
export interface Resource {
  urn: string;
  type: string;
  parent: string;
  custom: boolean;
  protect: boolean;
  retain: boolean;
  inputs: unknown;
  outputs: unknown;
}

/** A resource that the program declares, and what Pulumi would do about it. */
export interface Planned extends Resource {
  op: "same" | "create" | "update" | "replace";
  /** Its URN in state, which an alias makes another. */
  formerly?: string;
}

export interface Diagnostic {
  severity: string;
  urn?: string;
  message: string;
}

const OPS: Partial<Record<string, Planned["op"]>> = {
  same: "same",
  read: "same",
  create: "create",
  import: "create",
  update: "update",
  replace: "replace",
  "create-replacement": "replace",
  "import-replacement": "replace",
  "read-replacement": "same",
};

export function resourceOf(state: StepEventStateMetadata): Resource {
  const { urn, type, parent, custom = false, protect = false, retainOnDelete: retain = false } = state;
  return { urn, type, parent, custom, protect, retain, inputs: masked(state.inputs), outputs: masked(state.outputs) };
}

/** What a `preview --refresh` tells of each resource: as stored, as found on the cluster, and as the program wants it. */
export class Recording {
  readonly stored = new Map<string, Resource>();
  /** Without those that the refresh found gone. */
  readonly live = new Map<string, Resource>();
  readonly desired = new Map<string, Planned>();
  readonly diagnostics: Diagnostic[] = [];
  /** Pulumi plans deletions only once the program has ended well, so then `desired` is whole even if one is refused. */
  reachedDeletions = false;
  /** The last event has arrived, so none is missing. */
  ended = false;

  add({ resourcePreEvent, resOutputsEvent, diagnosticEvent, summaryEvent }: EngineEvent): void {
    if (resourcePreEvent !== undefined) this.start(resourcePreEvent.metadata);
    if (resOutputsEvent?.metadata.op === "refresh") this.refreshed(resOutputsEvent.metadata);
    if (diagnosticEvent !== undefined) this.diagnostics.push(diagnosticEvent);
    if (summaryEvent !== undefined) this.ended = true;
  }

  private start({ op, urn, old, new: next }: StepEventMetadata): void {
    const planned = OPS[op];
    if (planned !== undefined && next) this.desired.set(urn, { ...resourceOf(next), op: planned, formerly: old?.urn });
    if (op === "delete" && old?.delete !== true) this.reachedDeletions = true;
    if (op === "refresh" && old) {
      const resource = resourceOf(old);
      this.stored.set(keyOf(old), resource);
      this.live.set(keyOf(old), resource);
    }
  }

  private refreshed({ old, new: next }: StepEventMetadata): void {
    if (!old) return;
    if (next) this.live.set(keyOf(old), resourceOf(next));
    else this.live.delete(keyOf(old));
  }
}

/** The old half of an interrupted replacement shares its URN with the new one. */
function keyOf({ urn, id, delete: pending }: StepEventStateMetadata): string {
  return pending === true ? `${urn} ${id}` : urn;
}
