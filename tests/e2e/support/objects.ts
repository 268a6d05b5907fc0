import type { TestCluster } from "../../support/cluster";

export const RBAC = "/apis/rbac.authorization.k8s.io/v1";
export const KIOSK = "/apis/config.kiosk.sh/v1alpha1";
export const PROJECTS = "/apis/project.openshift.io/v1/projects";
export const PROJECT_REQUESTS = "/apis/project.openshift.io/v1/projectrequests";
export const SPACES = "/apis/tenancy.kiosk.sh/v1alpha1/spaces";
export const OAUTH = "system:authenticated:oauth";

export const inside = (namespace: string, resource: string) => `/api/v1/namespaces/${namespace}/${resource}`;
export const bindingPath = (namespace: string, name: string) => `${RBAC}/namespaces/${namespace}/rolebindings/${name}`;
export const markerPath = (namespace: string) => bindingPath(namespace, "tenancy-owner");
export const policyPath = (namespace: string) =>
  `/apis/networking.k8s.io/v1/namespaces/${namespace}/networkpolicies/tenancy`;

/** A namespace's metadata. It must exist and not be terminating. */
export async function standing(cluster: TestCluster, name: string): Promise<any> {
  const namespace = await cluster.namespace(name);
  expect([name, namespace?.status.phase]).toEqual([name, "Active"]);
  return { annotations: {}, ...namespace.metadata };
}

export async function isGoing(cluster: TestCluster, name: string): Promise<boolean> {
  return (await cluster.namespace(name))?.status.phase !== "Active";
}

export function setKeys(cluster: TestCluster, name: string, metadata: object): Promise<any> {
  return cluster.ok("admin", "PATCH", `/api/v1/namespaces/${name}?fieldManager=outsider`, { metadata });
}

export function addVolumeClaim(cluster: TestCluster, namespace: string): Promise<any> {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "1Gi" } } };
  return cluster.ok("admin", "POST", inside(namespace, "persistentvolumeclaims"), { metadata: { name: "data" }, spec });
}

/** A quota to add to a project template. */
export function templateQuota(name: string, pods: string): object {
  return { apiVersion: "v1", kind: "ResourceQuota", metadata: { name }, spec: { hard: { pods } } };
}

/** The objects of OpenShift's default project template, to build a custom one from. */
export function projectTemplate(name = "${PROJECT_NAME}"): object[] {
  const annotations = {
    "openshift.io/description": "${PROJECT_DESCRIPTION}",
    "openshift.io/display-name": "${PROJECT_DISPLAYNAME}",
    "openshift.io/requester": "${PROJECT_REQUESTING_USER}",
  };
  return [
    { apiVersion: "project.openshift.io/v1", kind: "Project", metadata: { name, annotations } },
    {
      apiVersion: "rbac.authorization.k8s.io/v1",
      kind: "RoleBinding",
      metadata: { name: "admin", namespace: name },
      roleRef: { kind: "ClusterRole", name: "admin" },
      subjects: [{ kind: "User", name: "${PROJECT_ADMIN_USER}" }],
    },
  ];
}
