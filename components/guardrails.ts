import { LimitRange } from "@pulumi/kubernetes/core/v1/limitRange";
import { ResourceQuota } from "@pulumi/kubernetes/core/v1/resourceQuota";
import { NetworkPolicy } from "@pulumi/kubernetes/networking/v1/networkPolicy";
import { RoleBinding } from "@pulumi/kubernetes/rbac/v1/roleBinding";
import * as pulumi from "@pulumi/pulumi";
import { find, type KubeObject, NAMESPACES } from "../providers/connection/api";
import { connect } from "../providers/connection/client";
import { messageOf } from "../providers/errors";
import { programError } from "../providers/program-error";
import type { Entry } from "../providers/guards/foresight";
import { type Mend, mendFor } from "../providers/guards/mends";
import { stackOf } from "../providers/owner/identity";
import { type GuardrailId, MADE_BY, stampOf, stampOn } from "../providers/owner/stamp";
import type { NamespaceResource } from "../providers/resources";
import { storedCluster } from "../providers/stub";
import type { StringMap } from "../providers/util/data";
import { APPLY_ANNOTATIONS, type Connection } from "./connection";
import { isUnset } from "./inputs";
import { plainly } from "./messages";
import type { TenantNamespaceArgs } from "./namespace-args";
import { bindingName, limitRangeSpec, needsPolicy, networkPolicySpec, quotaSpec, subjectsOf } from "./plan/manifests";
import { stayingKeys } from "./plan/shared-keys";
import type { Limits, Quantities } from "./settings";
import { transformed } from "./transform";

const OUR_NAME = "tenancy";
const POLICY_ID: GuardrailId = `networkpolicies/${OUR_NAME}`;
const bindingId = (role: string): GuardrailId => `rolebindings/${bindingName(role)}`;

/** Waits through a watch. The plugin's own wait for a quota polls, and crashes the plugin when one read fails. */
const UNTIL_ENFORCED = { "pulumi.com/waitFor": "jsonpath={.status.hard}" };

/** Where a namespace's guardrails go. */
export interface Place {
  childName: string;
  namespace: pulumi.Output<string>;
  connection: Connection;
  parent: pulumi.Resource;
  stamp: pulumi.Output<string>;
  /** Filled as the guardrails are made, for the gate. */
  mends: pulumi.Output<Mend | undefined>[];
}

export interface Guardrails {
  quota?: pulumi.Output<ResourceQuota>;
  limits?: pulumi.Output<LimitRange>;
  policy?: NetworkPolicy;
  /** By role. */
  bindings: Record<string, RoleBinding>;
}

/** As on the cluster: `ORGANIZATION/PROJECT/STACK`. */
export function thisStack(): string {
  return `${pulumi.getOrganization()}/${pulumi.getProject()}/${pulumi.getStack()}`;
}

export function restrictedIn({ quota, limits }: TenantNamespaceArgs): Entry["restricted"] {
  return [...(isUnset(quota) ? [] : ["resourcequotas" as const]), ...(isUnset(limits) ? [] : ["limitranges" as const])];
}

function rolesIn({ access = {} }: TenantNamespaceArgs): [string, pulumi.Input<pulumi.Input<string>[]>][] {
  return Object.entries(access).filter(([, subjects]) => !isUnset(subjects));
}

/** The guardrails that the settings ask for, and those of them whose name the settings give. */
export function guardrailIds(args: TenantNamespaceArgs): { all: GuardrailId[]; named: GuardrailId[] } {
  const given = { resourcequotas: args.names?.quota, limitranges: args.names?.limits };
  const idOf = (resource: keyof typeof given): GuardrailId => `${resource}/${given[resource] ?? OUR_NAME}`;
  const restricted = restrictedIn(args);
  const all = [
    ...restricted.map(idOf),
    ...(needsPolicy(args.network) ? [POLICY_ID] : []),
    ...rolesIn(args).map(([role]) => bindingId(role)),
  ];
  return { all, named: restricted.filter((resource) => given[resource] !== undefined).map(idOf) };
}

export function placeFor(
  namespace: NamespaceResource,
  rest: Pick<Place, "childName" | "connection" | "parent">,
): Place {
  const stamp = namespace.urn.apply((urn) => stampOf({ organization: pulumi.getOrganization(), urn }));
  return { ...rest, namespace: namespace.name, stamp, mends: [] };
}

interface Common {
  metadata: { name: string; namespace: pulumi.Output<string>; annotations: Record<string, pulumi.Input<string>> };
  opts: pulumi.CustomResourceOptions;
}

function commonTo({ namespace, connection, parent, stamp }: Place, name: string): Common {
  return {
    metadata: { name, namespace, annotations: { ...APPLY_ANNOTATIONS, [MADE_BY]: stamp } },
    opts: { parent, provider: connection.kubernetes },
  };
}

/**
 * A quota or limit range. Under a name of the user's choice it may have been there before us, and then it stays when
 * we go. That is a resource option, so the resource is made after a look at the cluster.
 */
function quotaLike<R>(
  place: Place,
  resource: string,
  name: string | undefined,
  make: (common: Common, live?: KubeObject) => R,
): pulumi.Output<R> {
  if (name === undefined) return pulumi.output(make(commonTo(place, OUR_NAME))) as pulumi.Output<R>;
  const common = commonTo(place, name);
  const made = pulumi
    .all([place.namespace, storedCluster(place.connection.cluster)])
    .apply(async ([namespace, cluster]) => {
      const lookup = await find(connect(cluster), `${NAMESPACES}/${namespace}/${resource}/${name}`).catch(
        (error: unknown) => {
          throw programError(messageOf(error));
        },
      );
      const stamp = lookup.is === "found" ? stampOn(lookup.value) : undefined;
      if (lookup.is !== "absent" && (stamp === undefined || stackOf(stamp) !== thisStack())) {
        common.metadata.annotations = { ...APPLY_ANNOTATIONS };
        common.opts.retainOnDelete = true;
      }
      return make(common, lookup.is === "found" ? lookup.value : undefined);
    });
  return pulumi.unsecret<R>(made);
}

function warnOfStayingKeys(place: Place, live: KubeObject, spec: pulumi.Output<{ hard: StringMap }>): void {
  pulumi.all([place.namespace, spec]).apply(([namespace, { hard }]) => {
    for (const warning of stayingKeys(namespace, live, hard)) void pulumi.log.warn(warning, place.parent);
  });
}

function makeQuota(place: Place, { quota, names, transform }: TenantNamespaceArgs): Guardrails["quota"] {
  if (isUnset(quota)) return undefined;
  const spec = (pulumi.output(quota) as pulumi.Output<Quantities>).apply(plainly(quotaSpec));
  return quotaLike(place, "resourcequotas", names?.quota, ({ metadata, opts }, live) => {
    if (live !== undefined) warnOfStayingKeys(place, live, spec);
    const args = { metadata: { ...metadata, annotations: { ...metadata.annotations, ...UNTIL_ENFORCED } }, spec };
    return new ResourceQuota(...transformed(transform?.quota, place.childName, args, opts));
  });
}

function makeLimits(place: Place, { limits, names, transform }: TenantNamespaceArgs): Guardrails["limits"] {
  if (isUnset(limits)) return undefined;
  const spec = (pulumi.output(limits) as pulumi.Output<Limits>).apply(plainly(limitRangeSpec));
  return quotaLike(place, "limitranges", names?.limits, ({ metadata, opts }) => {
    return new LimitRange(...transformed(transform?.limits, place.childName, { metadata, spec }, opts));
  });
}

/** Compares a field, as the last refresh found it, with what we want there. */
function watch(
  place: Place,
  wanted: Pick<Mend, "id" | "field" | "value">,
  metadata: RoleBinding["metadata"],
  live: pulumi.Output<unknown>,
  { ignoreChanges = [] }: pulumi.CustomResourceOptions,
): void {
  if (ignoreChanges.length > 0) return;
  const known = pulumi.all([wanted.value, metadata, live]);
  place.mends.push(known.apply(([value, seen, now]) => mendFor({ ...wanted, value }, seen, now)));
}

function makePolicy(place: Place, { network, tenantNamespaces, transform }: TenantNamespaceArgs): Guardrails["policy"] {
  if (!needsPolicy(network)) return undefined;
  const known = pulumi.output({
    network,
    tenantNamespaces,
    namespace: place.namespace,
    openshift: place.connection.pin.openshift,
  });
  const spec = known.apply(
    plainly(({ network: rules, ...where }) => networkPolicySpec(rules, where) ?? { podSelector: {} }),
  );
  const { metadata, opts } = commonTo(place, OUR_NAME);
  const [name, args] = transformed(transform?.policy, place.childName, { metadata, spec }, opts);
  const policy = new NetworkPolicy(name, args, opts);
  watch(place, { id: POLICY_ID, field: "spec", value: args.spec }, policy.metadata, policy.spec, opts);
  return policy;
}

/** Everything but the bindings, as dependencies. */
export function fencesOf({ quota, limits, policy }: Omit<Guardrails, "bindings">): pulumi.Input<pulumi.Resource>[] {
  return [quota, limits, policy].filter((fence) => fence !== undefined);
}

/** Makes what the settings ask for. Nobody is let in before the fences and the resources in `after` stand. */
export function makeGuardrails(place: Place, args: TenantNamespaceArgs, after: pulumi.Resource[]): Guardrails {
  const fences = { quota: makeQuota(place, args), limits: makeLimits(place, args), policy: makePolicy(place, args) };
  const bindings = rolesIn(args).map(([role, given]) => {
    const { metadata, opts } = commonTo(place, bindingName(role));
    const roleRef = { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role };
    const binding = { metadata, roleRef, subjects: pulumi.output(given).apply(plainly(subjectsOf)) };
    const options = { ...opts, dependsOn: [...after, ...fencesOf(fences)], retainOnDelete: false };
    const made = new RoleBinding(
      ...transformed(args.transform?.binding, `${place.childName}/${role}`, binding, options),
    );
    const wanted = { id: bindingId(role), field: "subjects", value: binding.subjects } as const;
    watch(place, wanted, made.metadata, made.subjects, options);
    return [role, made] as const;
  });
  return { ...fences, bindings: Object.fromEntries(bindings) };
}
