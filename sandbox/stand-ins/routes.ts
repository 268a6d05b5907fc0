import type { Api, Resource, Verb } from "./api";
import { methodNotAllowed, noSuchPath } from "./status";

const ITEM_VERBS: Record<string, Verb> = { GET: "get", PUT: "update", PATCH: "patch", DELETE: "delete" };
const COLLECTION_VERBS: Record<string, Verb> = { GET: "list", POST: "create" };

export interface Route {
  resource: Resource;
  verb: Verb;
  name: string;
  handler: NonNullable<Resource["verbs"][Verb]>;
}

function discoveryOf({ group, version, resources }: Api): object {
  return {
    kind: "APIResourceList",
    apiVersion: "v1",
    groupVersion: `${group}/${version}`,
    resources: resources.map(({ name, singularName, kind, verbs }) => ({
      name,
      singularName,
      namespaced: false,
      kind,
      verbs: Object.keys(verbs).sort(),
    })),
  };
}

/** The answers that never change, by path. */
export function fixedAnswers(apis: Api[]): Map<string, object> {
  return new Map([
    ...apis.map((api) => [`/apis/${api.group}/${api.version}`, discoveryOf(api)] as const),
    // Empty but valid, so that kube-apiserver does not keep asking.
    ["/openapi/v2", { swagger: "2.0", info: { title: "stand-ins", version: "1" }, paths: {} }],
    ["/openapi/v3", { paths: {} }],
    // The authorisation webhook. It is asked only about requests that the project API then judges itself.
    ["/authorize", { apiVersion: "authorization.k8s.io/v1", kind: "SubjectAccessReview", status: { allowed: true } }],
  ]);
}

export function findRoute(apis: Api[], method: string, { pathname, searchParams }: URL): Route {
  const [, group, version, plural, name = ""] =
    /^\/apis\/([^/]+)\/([^/]+)\/([^/]+)(?:\/([^/]*))?$/.exec(pathname) ?? [];
  const api = apis.find((candidate) => candidate.group === group && candidate.version === version);
  const resource = api?.resources.find((candidate) => candidate.name === plural);
  if (!resource || (name && !resource.verbs.get)) throw noSuchPath();

  const plain = (name ? ITEM_VERBS : COLLECTION_VERBS)[method];
  const verb = plain === "list" && /^(true|1)$/i.test(searchParams.get("watch") ?? "") ? "watch" : plain;
  const handler = verb && resource.verbs[verb];
  if (!handler) throw methodNotAllowed();
  return { resource, verb, name: decodeURIComponent(name), handler };
}
