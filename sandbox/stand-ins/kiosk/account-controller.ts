import type { Cluster } from "../api";
import type { Mirror } from "../mirror";
import { type KubeObject, type Manifest, type OwnerReference, RBAC_GROUP, RBAC_VERSION, ownedBy } from "../objects";
import { workQueue } from "../queue";
import type { Subject } from "../rbac";
import { type Account, CONFIG_VERSION, TENANCY_GROUP, accountOf, accountPath } from "./objects";

const STATUS_DELAY_MS = 500;

function owningAccount({ metadata }: KubeObject): OwnerReference | undefined {
  return metadata.ownerReferences?.find(({ apiVersion, kind }) => apiVersion === CONFIG_VERSION && kind === "Account");
}

/** Leaves `apiGroup` out, which the API server fills in on a binding and not on an account. */
function sameSubjects(a: Subject[] = [], b: Subject[] = []): boolean {
  const text = (subjects: Subject[]): string =>
    JSON.stringify(subjects.map(({ kind, name, namespace = "" }) => [kind, name, namespace]));
  return text(a) === text(b);
}

/** The role and binding that let an account's members use the tenancy API. */
function memberRights(account: Account): Manifest[] {
  const name = `kiosk-account-${account.metadata.name}`;
  const common = {
    apiVersion: RBAC_VERSION,
    metadata: { name, ownerReferences: ownedBy(CONFIG_VERSION, "Account", account) },
  };
  const apiGroups = [TENANCY_GROUP];
  const rules = [
    { apiGroups, resources: ["accounts", "spaces"], verbs: ["list"] },
    { apiGroups, resources: ["spaces"], verbs: ["get"] },
    { apiGroups, resources: ["accounts"], verbs: ["get"], resourceNames: [account.metadata.name] },
  ];
  const roleRef = { apiGroup: RBAC_GROUP, kind: "ClusterRole", name };
  return [
    { ...common, kind: "ClusterRole", rules },
    { ...common, kind: "ClusterRoleBinding", roleRef, subjects: account.spec?.subjects ?? [] },
  ];
}

/**
 * Keeps each account's rights and the subjects of its spaces' bindings current. It never makes a space's binding,
 * and removes nothing: what an account owns goes with it through the garbage collector.
 */
function syncRights({ kube, access }: Cluster, accounts: Mirror<Account>): void {
  const sync = workQueue(async (name) => {
    const account = accounts.get(name);
    if (!account || account.metadata.deletionTimestamp) return;
    for (const manifest of memberRights(account)) await kube.apply(manifest);

    const subjects = account.spec?.subjects ?? [];
    for (const binding of access.bindings.all()) {
      if (owningAccount(binding)?.uid !== account.metadata.uid || sameSubjects(binding.subjects, subjects)) continue;
      const path = `/apis/${RBAC_VERSION}/namespaces/${binding.metadata.namespace ?? ""}/rolebindings`;
      await kube.call({ method: "PATCH", path: `${path}/${binding.metadata.name}`, body: { subjects } });
    }
  });
  const syncOwner = (object: KubeObject): void => {
    const owner = owningAccount(object);
    if (owner) sync(owner.name);
  };

  accounts.subscribe(({ metadata }) => sync(metadata.name));
  access.clusterRoles.subscribe(syncOwner);
  access.clusterBindings.subscribe(syncOwner);
  access.bindings.subscribe((binding) => {
    const account = accounts.get(owningAccount(binding)?.name ?? "");
    if (account && !sameSubjects(binding.subjects, account.spec?.subjects)) sync(account.metadata.name);
  });
}

/** Lists each account's spaces in its status. */
function syncStatus({ kube, namespaces }: Cluster, accounts: Mirror<Account>): void {
  const sync = workQueue(async (name) => {
    const account = accounts.get(name);
    if (!account) return;
    const own = namespaces.all().filter((namespace) => accountOf(namespace) === name);
    const names = own.map(({ metadata }) => metadata.name).sort();
    if (names.join() === (account.status?.namespaces ?? []).map((space) => space.name).join()) return;
    const status = { namespaces: names.length > 0 ? names.map((space) => ({ name: space })) : null };
    await kube.call({ method: "PATCH", path: `${accountPath(name)}/status`, body: { status } });
  }, STATUS_DELAY_MS);

  accounts.subscribe(({ metadata }) => sync(metadata.name));
  namespaces.subscribe((namespace, earlier) => {
    for (const name of [accountOf(namespace), accountOf(earlier)]) if (name) sync(name);
  });
}

export function runAccountController(cluster: Cluster, accounts: Mirror<Account>): void {
  syncRights(cluster, accounts);
  syncStatus(cluster, accounts);
}
