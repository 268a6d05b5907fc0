import { PassThrough } from "node:stream";
import type { Call, Cluster, Reply, Resource } from "./api";
import { type KubeObject, type List, type WatchEvent, withQuery } from "./objects";
import type { Action } from "./rbac";
import { badRequest } from "./status";

const RECHECK_DELAY_MS = 100;

/** A stored collection shown as another kind, and to each caller only in part. */
export interface View<T extends KubeObject> {
  apiVersion: string;
  kind: string;
  /** The stored collection's path. */
  source: string;
  convert(stored: T): KubeObject;
  /** What a caller must be allowed, to see the named object. */
  needs(name: string): Action;
}

/** One page of a list, in order of name. The token for the next names the last item of this one. */
export function pageOf<T extends KubeObject>(items: T[], query: URLSearchParams): { items: T[]; next?: string } {
  const limit = Number(query.get("limit"));
  if (!Number.isInteger(limit)) throw badRequest("limit must be a whole number");
  const after = Buffer.from(query.get("continue") ?? "", "base64url").toString();
  const rest = items
    .filter(({ metadata }) => metadata.name > after)
    .sort((a, b) => (a.metadata.name < b.metadata.name ? -1 : 1));
  const last = limit > 0 && rest.length > limit ? rest[limit - 1] : undefined;
  if (!last) return { items: rest };
  return { items: rest.slice(0, limit), next: Buffer.from(last.metadata.name).toString("base64url") };
}

function selectors({ query }: Call): Record<string, string | null> {
  return { labelSelector: query.get("labelSelector"), fieldSelector: query.get("fieldSelector") };
}

async function list<T extends KubeObject>({ kube, access }: Cluster, view: View<T>, call: Call): Promise<Reply> {
  const stored = await kube.get<List<T>>(withQuery(view.source, selectors(call)));
  const may = access.rightsOf(call.user);
  const visible = stored.items.filter(({ metadata }) => may(view.needs(metadata.name)));
  const { items, next } = pageOf(visible, call.query);
  const metadata = { resourceVersion: stored.metadata.resourceVersion, continue: next };
  const converted = items.map((item) => view.convert(item));
  return { code: 200, body: { kind: `${view.kind}List`, apiVersion: view.apiVersion, metadata, items: converted } };
}

/** Follows the stored collection. An object is also added when the caller gains access, and deleted when it is lost. */
async function watch<T extends KubeObject>({ kube, access }: Cluster, view: View<T>, call: Call): Promise<Reply> {
  // Clients answer this refusal with a plain list and watch.
  if (call.query.has("sendInitialEvents")) throw badRequest("sendInitialEvents is not supported");
  const stored = await kube.get<List<T>>(withQuery(view.source, selectors(call)));
  const since = call.query.get("resourceVersion") ?? "";
  const resumes = since !== "" && since !== "0";

  const events = new PassThrough({ objectMode: true });
  const known = new Map(stored.items.map((item) => [item.metadata.name, item]));
  let may = access.rightsOf(call.user);
  const shown = new Set(resumes ? [...known.keys()].filter((name) => may(view.needs(name))) : []);

  const emit = (type: WatchEvent<T>["type"], object: T): void => {
    if (type === "DELETED") shown.delete(object.metadata.name);
    else shown.add(object.metadata.name);
    events.write({ type, object: view.convert(object) });
  };
  const recheck = (): void => {
    may = access.rightsOf(call.user);
    for (const [name, object] of known) {
      if (may(view.needs(name)) !== shown.has(name)) emit(shown.has(name) ? "DELETED" : "ADDED", object);
    }
  };
  let timer: NodeJS.Timeout | undefined;
  const recheckSoon = (): void => {
    timer ??= setTimeout(() => {
      timer = undefined;
      recheck();
    }, RECHECK_DELAY_MS);
  };
  const follow = async (): Promise<void> => {
    const resourceVersion = resumes ? since : stored.metadata.resourceVersion;
    const query = { ...selectors(call), watch: "true", timeoutSeconds: call.query.get("timeoutSeconds") };
    const path = withQuery(view.source, { ...query, resourceVersion });
    for await (const { type, object } of kube.watch<T>(path, call.signal)) {
      const { name } = object.metadata;
      if (type === "DELETED") known.delete(name);
      else known.set(name, object);
      if (shown.has(name) || may(view.needs(name))) emit(type, object);
    }
  };

  recheck();
  const subscriptions = access.mirrors.map((mirror) => mirror.subscribe(recheckSoon));
  const finish = (error?: Error): void => {
    clearTimeout(timer);
    for (const unsubscribe of subscriptions) unsubscribe();
    if (error && !call.signal.aborted) events.destroy(error);
    else events.end();
  };
  follow().then(() => finish(), finish);
  return { events };
}

/** The list and watch verbs of a view. */
export function readVerbs<T extends KubeObject>(cluster: Cluster, view: View<T>): Resource["verbs"] {
  return { list: (call) => list(cluster, view, call), watch: (call) => watch(cluster, view, call) };
}
