import type { Access } from "./access";
import type { Kube } from "./kube";
import type { Mirror } from "./mirror";
import type { KubeObject, Namespace, WatchEvent } from "./objects";
import type { User } from "./rbac";

export type Verb = "create" | "delete" | "get" | "list" | "patch" | "update" | "watch";

/** A request that kube-apiserver has authenticated and passed on. */
export interface Call {
  user: User;
  verb: Verb;
  /** Empty for a request to the collection. */
  name: string;
  query: URLSearchParams;
  contentType: string;
  body: string;
  /** Fires when the caller has gone. */
  signal: AbortSignal;
}

export type Reply = { code: number; body: object } | { events: AsyncIterable<WatchEvent<KubeObject>> };

export interface Column {
  name: string;
  cell(object: KubeObject): string | number;
}

export interface Resource {
  name: string;
  singularName: string;
  kind: string;
  /** What `kubectl get` shows after the name. */
  columns: Column[];
  verbs: Partial<Record<Verb, (call: Call) => Promise<Reply>>>;
}

export interface Api {
  group: string;
  version: string;
  resources: Resource[];
  /** The copies that must have arrived before it can answer. */
  mirrors: { synced: boolean }[];
}

/** The real cluster under a stand-in. */
export interface Cluster {
  kube: Kube;
  access: Access;
  namespaces: Mirror<Namespace>;
}
