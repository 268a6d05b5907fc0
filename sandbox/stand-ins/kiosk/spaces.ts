import { z } from "zod";
import type { Call, Cluster, Reply, Resource } from "../api";
import { APPLY_PATCH, decode, metadataSchema, optional, shaped, updated } from "../bodies";
import { NAMESPACES, type Namespace, namespacePath } from "../objects";
import { isSubject, onNamespace } from "../rbac";
import { type StatusError, badRequest, cannot, forbidden, notFound, unsupportedMediaType } from "../status";
import { readVerbs } from "../views";
import {
  type Account,
  type Space,
  TENANCY_GROUP as group,
  TENANCY_VERSION,
  accountPath,
  toNamespace,
  toSpace,
} from "./objects";
import type { Provisioner } from "./provision";

const spaceSchema = z.object({
  metadata: metadataSchema,
  spec: optional(z.object({ account: optional(z.string()), finalizers: optional(z.array(z.string())) })),
});

function refusal({ user, verb }: Call, name: string): StatusError {
  return forbidden({ group, kind: "space" }, name, cannot(user, { verb, group, resource: "spaces" }));
}

/**
 * Spaces. A caller needs the same verb on the namespace behind, except to create one in an account of theirs.
 * As in kiosk, `dryRun` and a delete's preconditions are ignored.
 */
export function spaces(cluster: Cluster, provisioner: Provisioner): Resource {
  const { kube, access } = cluster;
  const may = ({ user, verb }: Call, name: string): Promise<boolean> => access.allows(user, onNamespace(verb, name));

  const read = async (name: string): Promise<Space> => {
    const namespace = await kube.find<Namespace>(namespacePath(name));
    if (!namespace) throw notFound({ group, kind: "spaces" }, name);
    return toSpace(namespace);
  };
  const get = async (call: Call): Promise<Reply> => {
    if (!(await may(call, call.name))) throw notFound({ group, kind: "space" }, call.name);
    return { code: 200, body: await read(call.name) };
  };
  const create = async (call: Call): Promise<Reply> => {
    const space = shaped(spaceSchema, decode(call));
    const { name } = space.metadata;
    if (!space.spec?.account) {
      if (!(await may(call, name))) throw badRequest("spec.account is required");
      const namespace = await kube.call<Namespace>({ method: "POST", path: NAMESPACES, body: toNamespace(space) });
      return { code: 201, body: toSpace(namespace) };
    }
    const account = await kube.get<Account>(accountPath(space.spec.account));
    const isMember = account.spec?.subjects?.some((subject) => isSubject(call.user, subject));
    if (!isMember && !(await may(call, name))) throw refusal(call, name);
    return { code: 201, body: toSpace(await provisioner.provision(call.user, space, account)) };
  };
  const update = async (call: Call): Promise<Reply> => {
    if (call.contentType === APPLY_PATCH) throw unsupportedMediaType();
    if (!(await may(call, call.name))) throw refusal(call, call.name);
    const body = toNamespace(updated(spaceSchema, call, await read(call.name)));
    return { code: 201, body: toSpace(await kube.call({ method: "PUT", path: namespacePath(call.name), body })) };
  };
  const remove = async (call: Call): Promise<Reply> => {
    if (!(await may(call, call.name))) throw refusal(call, call.name);
    const before = await kube.get<Namespace>(namespacePath(call.name));
    await kube.call({ method: "DELETE", path: namespacePath(call.name) });
    return { code: 200, body: toSpace(before) };
  };

  return {
    name: "spaces",
    singularName: "",
    kind: "Space",
    columns: [
      { name: "Owner", cell: ({ spec }: Space) => spec?.account ?? "" },
      { name: "Created At", cell: ({ metadata }) => metadata.creationTimestamp ?? "" },
    ],
    verbs: {
      ...readVerbs(cluster, {
        apiVersion: TENANCY_VERSION,
        kind: "Space",
        source: NAMESPACES,
        convert: toSpace,
        needs: (name) => onNamespace("get", name),
      }),
      get,
      create,
      update,
      patch: update,
      delete: remove,
    },
  };
}
