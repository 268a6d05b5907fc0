import { z } from "zod";
import type { Call, Cluster, Reply, Resource } from "../api";
import { decode, metadataSchema, shaped, updated } from "../bodies";
import type { Kube } from "../kube";
import { type Metadata, NAMESPACES, type Namespace, namespacePath, withQuery } from "../objects";
import { onNamespace } from "../rbac";
import { SUCCESS, cannot, forbidden, rejectIfInvalid } from "../status";
import { readVerbs } from "../views";
import {
  DISPLAY_NAME,
  ORIGIN_FINALIZER,
  PROJECT_GROUP,
  PROJECT_VERSION,
  projectProblems,
  toProject,
  updateProblems,
} from "./rules";

const PROJECT = { group: PROJECT_GROUP, kind: "Project" };
const projectSchema = z.object({ metadata: metadataSchema });

function withWriteOptions(path: string, query: URLSearchParams): string {
  return withQuery(path, { dryRun: query.get("dryRun"), fieldManager: query.get("fieldManager") });
}

export async function createProject(kube: Kube, metadata: Metadata, query = new URLSearchParams()): Promise<Reply> {
  rejectIfInvalid(PROJECT, metadata.name, projectProblems(metadata));
  const body = { metadata, spec: { finalizers: [ORIGIN_FINALIZER] } };
  const namespace = await kube.call<Namespace>({ method: "POST", path: withWriteOptions(NAMESPACES, query), body });
  return { code: 201, body: toProject(namespace) };
}

/** Projects: namespaces under another name, each authorised inside itself. */
export function projects(cluster: Cluster): Resource {
  const { kube, access } = cluster;

  const authorise = async ({ user, verb, name }: Call): Promise<void> => {
    const action = { verb, group: PROJECT_GROUP, resource: "projects", name, namespace: name };
    if (await access.allows(user, action)) return;
    throw forbidden({ group: PROJECT_GROUP, kind: "projects" }, name, cannot(user, action));
  };
  const read = async (call: Call): Promise<Namespace> => {
    await authorise(call);
    return toProject(await kube.get(namespacePath(call.name)));
  };
  const update = async (call: Call): Promise<Reply> => {
    const current = await read(call);
    const { metadata } = updated(projectSchema, call, current);
    rejectIfInvalid(PROJECT, call.name, updateProblems(metadata, current.metadata));
    const path = withWriteOptions(namespacePath(call.name), call.query);
    return { code: 200, body: toProject(await kube.call({ method: "PUT", path, body: { metadata } })) };
  };
  const remove = async (call: Call): Promise<Reply> => {
    await authorise(call);
    const body = call.body === "" ? undefined : { ...shaped(z.looseObject({}), decode(call)), apiVersion: "v1" };
    await kube.call({ method: "DELETE", path: withWriteOptions(namespacePath(call.name), call.query), body });
    return { code: 200, body: SUCCESS };
  };

  return {
    name: "projects",
    singularName: "project",
    kind: PROJECT.kind,
    columns: [
      { name: "Display Name", cell: ({ metadata }) => metadata.annotations?.[DISPLAY_NAME] ?? "" },
      { name: "Status", cell: ({ status }: Namespace) => status?.phase ?? "" },
    ],
    verbs: {
      ...readVerbs(cluster, {
        apiVersion: PROJECT_VERSION,
        kind: PROJECT.kind,
        source: NAMESPACES,
        convert: toProject,
        needs: (name) => onNamespace("get", name),
      }),
      get: async (call) => ({ code: 200, body: await read(call) }),
      create: (call) => createProject(kube, shaped(projectSchema, decode(call)).metadata, call.query),
      update,
      patch: update,
      delete: remove,
    },
  };
}
