import { type KubeObject, RBAC_GROUP } from "./objects";

export interface User {
  name: string;
  groups: string[];
}

export interface Action {
  verb: string;
  group: string;
  resource: string;
  name?: string;
  namespace?: string;
}

export interface PolicyRule {
  verbs: string[];
  apiGroups?: string[];
  resources?: string[];
  resourceNames?: string[];
}

export interface Subject {
  apiGroup?: string;
  kind: string;
  name: string;
  namespace?: string;
}

export interface Role extends KubeObject {
  rules?: PolicyRule[] | null;
}

export interface Binding extends KubeObject {
  roleRef: { kind: string; name: string };
  subjects?: Subject[];
}

/** A cluster's bindings of both scopes, and its roles. A ClusterRole has no namespace. */
export interface Policy {
  bindings: Iterable<Binding>;
  role(name: string, namespace?: string): Role | undefined;
}

/** An action on a namespace, which RBAC judges inside that namespace. */
export function onNamespace(verb: string, name: string): Action {
  return { verb, group: "", resource: "namespaces", name, namespace: name };
}

export function isSubject(user: User, subject: Subject, bindingNamespace = ""): boolean {
  if (subject.kind === "User") return subject.name === user.name;
  if (subject.kind === "Group") return user.groups.includes(subject.name);
  const serviceAccount = `system:serviceaccount:${subject.namespace ?? bindingNamespace}:${subject.name}`;
  return subject.kind === "ServiceAccount" && user.name === serviceAccount;
}

export function subjectFor({ name }: User): Subject {
  const [, namespace, account] = /^system:serviceaccount:([^:]+):([^:]+)$/.exec(name) ?? [];
  return account ? { kind: "ServiceAccount", name: account, namespace } : { apiGroup: RBAC_GROUP, kind: "User", name };
}

export function rulesAllow(rules: readonly PolicyRule[], action: Action): boolean {
  const covers = (values: string[] | undefined, value: string): boolean =>
    values !== undefined && (values.includes(value) || values.includes("*"));
  return rules.some(
    ({ verbs, apiGroups, resources, resourceNames = [] }) =>
      covers(verbs, action.verb) &&
      covers(apiGroups, action.group) &&
      covers(resources, action.resource) &&
      (resourceNames.length === 0 || resourceNames.includes(action.name ?? "")),
  );
}

/** Gathers a user's rules in one pass over the bindings, to judge many actions quickly. */
export function rightsOf(user: User, policy: Policy): (action: Action) => boolean {
  const granted = new Map<string | undefined, PolicyRule[][]>();
  for (const { metadata, roleRef, subjects = [] } of policy.bindings) {
    const { namespace } = metadata;
    if (!subjects.some((subject) => isSubject(user, subject, namespace))) continue;
    const rules = policy.role(roleRef.name, roleRef.kind === "Role" ? namespace : undefined)?.rules ?? [];
    granted.set(namespace, [...(granted.get(namespace) ?? []), rules]);
  }
  return (action) =>
    [undefined, action.namespace].some((scope) => granted.get(scope)?.some((rules) => rulesAllow(rules, action)));
}
