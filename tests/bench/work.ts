import pLimit from "p-limit";
import {
  bindingName,
  limitRangeSpec,
  networkPolicySpec,
  podSecurityLabels,
  quotaSpec,
  subjectsOf,
} from "../../components/plan/manifests";
import type { TestCluster } from "../support/cluster";
import { unique } from "../support/scratch";

// What every contender has to bring about, and the look at the cluster that says whether it did.

const NAMESPACES = "/api/v1/namespaces";
const COLLECTIONS: Record<string, string> = {
  Namespace: NAMESPACES,
  ResourceQuota: "/api/v1/resourcequotas",
  LimitRange: "/api/v1/limitranges",
  NetworkPolicy: "/apis/networking.k8s.io/v1/networkpolicies",
  RoleBinding: "/apis/rbac.authorization.k8s.io/v1/rolebindings",
};

const SMALL = {
  quota: { "requests.cpu": "4", "requests.memory": "8Gi", pods: "20" },
  limits: { default: { cpu: "500m", memory: "512Mi" }, defaultRequest: { cpu: "100m", memory: "128Mi" } },
  podSecurity: "restricted",
  network: { ingress: "namespace" },
} as const;

export interface Work {
  names: string[];
  /** The namespaces are there beforehand, and only get labels. */
  existing: boolean;
  /** The work as Kubernetes objects, each namespace before what is in it. */
  objects: any[];
  /** The same work as our config. */
  config: { profiles?: object; namespaces: Record<string, object> };
}

const teamOf = (index: number) => `team-${index % 20}`;
const labelsOf = (index: number) => ({ team: teamOf(index), "cost-center": `cc-${index}`, environment: "prod" });
const namesFrom = (prefix: string, size: number) =>
  Array.from({ length: size }, (_, index) => `${prefix}-${String(index).padStart(4, "0")}`);

function inParallel<T>(items: readonly T[], action: (item: T) => Promise<unknown>): Promise<unknown> {
  const limit = pLimit(8);
  return Promise.all(items.map((item) => limit(() => action(item))));
}

/** Three labels on each of these namespaces. */
export function labelWork(names: string[]): Work {
  const metadata = names.map((name, index) => ({ name, labels: labelsOf(index) }));
  return {
    names,
    existing: true,
    objects: metadata.map((entry) => ({ apiVersion: "v1", kind: "Namespace", metadata: entry })),
    config: {
      namespaces: Object.fromEntries(metadata.map(({ name, labels }) => [name, { kind: "existing", labels }])),
    },
  };
}

/** New namespaces, each with labels, Pod Security, a quota, a limit range, a network policy and two bindings. */
export function tenantWork(size: number): Work {
  const names = namesFrom(unique("tenant"), size);
  const accessOf = (index: number) => ({ admin: [`group:${teamOf(index)}`], view: ["group:auditors"] });
  const objects = names.flatMap((namespace, index) => {
    const labels = { ...labelsOf(index), ...podSecurityLabels(SMALL.podSecurity) };
    const metadata = { namespace, name: "tenancy" };
    const policy = networkPolicySpec(SMALL.network, { namespace, openshift: true });
    return [
      { apiVersion: "v1", kind: "Namespace", metadata: { name: namespace, labels } },
      { apiVersion: "v1", kind: "ResourceQuota", metadata, spec: quotaSpec(SMALL.quota) },
      { apiVersion: "v1", kind: "LimitRange", metadata, spec: limitRangeSpec(SMALL.limits) },
      { apiVersion: "networking.k8s.io/v1", kind: "NetworkPolicy", metadata, spec: policy },
      ...Object.entries(accessOf(index)).map(([role, subjects]) => ({
        apiVersion: "rbac.authorization.k8s.io/v1",
        kind: "RoleBinding",
        metadata: { namespace, name: bindingName(role) },
        roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
        subjects: subjectsOf(subjects),
      })),
    ];
  });
  const entries = names.map((name, index) => [
    name,
    { profile: "small", labels: labelsOf(index), access: accessOf(index) },
  ]);
  return {
    names,
    existing: false,
    objects,
    config: { profiles: { small: SMALL }, namespaces: Object.fromEntries(entries) },
  };
}

function holds(live: any, wanted: any): boolean {
  if (typeof wanted !== "object") return live === wanted;
  if (live == null || (Array.isArray(wanted) && live.length !== wanted.length)) return false;
  return Object.entries(wanted).every(([key, value]) => holds(live[key], value));
}

/** The objects of the work that are not on the cluster as declared. */
export async function undone(cluster: TestCluster, { objects }: Work): Promise<string[]> {
  const idOf = (kind: string, { namespace, name }: any) => [kind, namespace, name].filter(Boolean).join("/");
  const live = new Map<string, any>();
  for (const kind of new Set<string>(objects.map((object) => object.kind))) {
    const { apiVersion, items } = await cluster.ok("admin", "GET", COLLECTIONS[kind]!);
    for (const item of items) live.set(idOf(kind, item.metadata), { ...item, apiVersion, kind });
  }
  return objects.flatMap((object) => {
    const id = idOf(object.kind, object.metadata);
    return holds(live.get(id), object) ? [] : [id];
  });
}

/** Takes one label off the first namespace, for a preview to find. */
export async function causeDrift(cluster: TestCluster, { names }: Work): Promise<void> {
  await cluster.ok("admin", "PATCH", `${NAMESPACES}/${names[0]}`, { metadata: { labels: { team: null } } });
}

/** The namespaces that the contenders label in turn. */
export class Pool {
  private readonly prefix = unique("bench");
  private made = 0;

  constructor(private readonly cluster: TestCluster) {}

  /** Gives this many, without the keys and field managers of whoever had them last. */
  async clean(size: number): Promise<string[]> {
    const names = namesFrom(this.prefix, size);
    const metadata = { labels: null, annotations: null, managedFields: [{}] };
    await inParallel(names.slice(0, this.made), (name) =>
      this.cluster.ok("admin", "PATCH", `${NAMESPACES}/${name}`, { metadata }),
    );
    await inParallel(names.slice(this.made), (name) => this.cluster.createNamespace(name));
    this.made = Math.max(this.made, size);
    return names;
  }
}
