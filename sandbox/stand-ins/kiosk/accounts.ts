import { z } from "zod";
import type { Call, Cluster, Reply, Resource } from "../api";
import { APPLY_PATCH, decode, metadataSchema, shaped, updated } from "../bodies";
import { notFound, unsupportedMediaType } from "../status";
import { readVerbs } from "../views";
import { ACCOUNTS, type Account, CONFIG_VERSION, TENANCY_GROUP, TENANCY_VERSION, accountPath } from "./objects";

const accountSchema = z.object({ metadata: metadataSchema, spec: z.unknown().optional() });

function toTenancy({ metadata, spec, status = {} }: Account): Account {
  return { kind: "Account", apiVersion: TENANCY_VERSION, metadata, spec, status };
}

/** The tenancy API's accounts: the stored ones, listed to those who may get them. */
export function accounts(cluster: Cluster): Resource {
  const { kube } = cluster;

  const read = async (name: string): Promise<Account> => {
    const account = await kube.find<Account>(accountPath(name));
    if (!account) throw notFound({ group: TENANCY_GROUP, kind: "accounts" }, name);
    return toTenancy(account);
  };
  const write = async (method: string, path: string, account: object): Promise<Reply> => {
    const body = { apiVersion: CONFIG_VERSION, kind: "Account", ...account };
    return { code: 201, body: toTenancy(await kube.call({ method, path, body })) };
  };
  const update = async (call: Call): Promise<Reply> => {
    if (call.contentType === APPLY_PATCH) throw unsupportedMediaType();
    return write("PUT", accountPath(call.name), updated(accountSchema, call, await read(call.name)));
  };
  const remove = async ({ name }: Call): Promise<Reply> => {
    const before = await read(name);
    await kube.call({ method: "DELETE", path: accountPath(name) });
    return { code: 200, body: before };
  };

  return {
    name: "accounts",
    singularName: "",
    kind: "Account",
    columns: [
      { name: "Spaces", cell: ({ status }: Account) => status?.namespaces?.length ?? 0 },
      { name: "Created At", cell: ({ metadata }) => metadata.creationTimestamp ?? "" },
    ],
    verbs: {
      ...readVerbs(cluster, {
        apiVersion: TENANCY_VERSION,
        kind: "Account",
        source: ACCOUNTS,
        convert: toTenancy,
        needs: (name) => ({ verb: "get", group: TENANCY_GROUP, resource: "accounts", name }),
      }),
      get: async ({ name }) => ({ code: 200, body: await read(name) }),
      create: (call) => write("POST", ACCOUNTS, shaped(accountSchema, decode(call))),
      update,
      patch: update,
      delete: remove,
    },
  };
}
