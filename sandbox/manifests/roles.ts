import { RBAC_GROUP, RBAC_VERSION, type Manifest } from "../stand-ins/objects";
import type { PolicyRule } from "../stand-ins/rbac";

export function rule(group: string, resources: string[], verbs: string[]): PolicyRule {
  return { apiGroups: [group], resources, verbs };
}

/** The label that makes a role's rules part of the named one. */
export function partOf(role: string): Record<string, string> {
  return { [`${RBAC_GROUP}/aggregate-to-${role}`]: "true" };
}

export function clusterRole(name: string, rules: PolicyRule[], labels?: Record<string, string>): Manifest {
  return { apiVersion: RBAC_VERSION, kind: "ClusterRole", metadata: { name, labels }, rules };
}

export function groupBinding(name: string, role: string, group: string): Manifest {
  return {
    apiVersion: RBAC_VERSION,
    kind: "ClusterRoleBinding",
    metadata: { name },
    roleRef: { apiGroup: RBAC_GROUP, kind: "ClusterRole", name: role },
    subjects: [{ apiGroup: RBAC_GROUP, kind: "Group", name: group }],
  };
}
