import { TenancyError } from "../core/errors";
import { type KubeObject, list } from "./api";
import type { Client } from "./client";

/** So many objects of one sort are read singly before the rest are listed, so that a small stack lists no large cluster. */
export const READS_BEFORE_LIST = 20;

/** A cluster-scoped collection, or else the objects that have one name, in whichever namespace. */
export interface Sort {
  /** The path, without a namespace. */
  collection: string;
  name?: string;
}

/** By namespace, or by name where there is none. It is empty if the cluster will not give the list. */
export function listOnce(client: Client, { collection, name }: Sort): Promise<Map<string, KubeObject>> {
  return client.once(`list ${collection} ${name ?? ""}`, async () => {
    const lookup = await list(client, collection, { name }).catch((error: unknown) => {
      if (!(error instanceof TenancyError)) throw error;
    });
    const items = lookup?.is === "found" ? lookup.value : [];
    // An aggregated server may ignore the selector.
    const asked = items.filter(({ metadata }) => name === undefined || metadata.name === name);
    return new Map(asked.map((item) => [item.metadata.namespace ?? item.metadata.name, item]));
  });
}

/**
 * Takes an object from a list, once enough of its sort have been asked for. The list is not renewed, so this is for
 * looking, and never the base of a write. Undefined says nothing about the object: the caller then reads it by itself.
 */
export async function fromList(client: Client, sort: Sort, key: string): Promise<KubeObject | undefined> {
  const asked = await client.once(`asked ${sort.collection} ${sort.name ?? ""}`, () => Promise.resolve(new Set()));
  return asked.add(key).size > READS_BEFORE_LIST ? (await listOnce(client, sort)).get(key) : undefined;
}
