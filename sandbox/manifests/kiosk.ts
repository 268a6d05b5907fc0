import { CONFIG_GROUP, KIOSK_VERSION, TENANCY_GROUP } from "../stand-ins/kiosk/objects";
import { type Manifest, RBAC_VERSION } from "../stand-ins/objects";
import { clusterRole, groupBinding, partOf, rule } from "./roles";

const text = { type: "string" };
const flag = { type: "boolean" };
const open = { type: "object", "x-kubernetes-preserve-unknown-fields": true };
const list = (items: object): object => ({ type: "array", items });
const record = (properties: object, required?: string[]): object => ({ type: "object", properties, required });

const subject = record({ apiGroup: text, kind: text, name: text, namespace: text }, ["kind", "name"]);
const instanceSpec = record({ template: text, sync: flag, parameters: list(record({ name: text, value: text })) }, [
  "template",
]);
const accountSpace = record({
  clusterRole: text,
  limit: { type: "integer" },
  spaceTemplate: record({ metadata: open }),
  templateInstances: list(record({ metadata: open, spec: instanceSpec })),
});

function definition(kind: string, scope: "Cluster" | "Namespaced", properties: object): Manifest {
  const plural = `${kind.toLowerCase()}s`;
  const version = {
    name: KIOSK_VERSION,
    served: true,
    storage: true,
    schema: { openAPIV3Schema: record(properties) },
    ...("status" in properties && { subresources: { status: {} } }),
  };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${plural}.${CONFIG_GROUP}` },
    spec: { group: CONFIG_GROUP, scope, names: { kind, plural }, versions: [version] },
  };
}

/** kiosk's custom resources and roles, with the binding that lets everybody ask for a space. */
export const KIOSK_MANIFESTS: Manifest[] = [
  definition("Account", "Cluster", { spec: record({ subjects: list(subject), space: accountSpace }), status: open }),
  definition("AccountQuota", "Cluster", { spec: record({ account: text, quota: open }, ["account"]), status: open }),
  definition("Template", "Cluster", {
    resources: record({ manifests: list(open), helm: open }),
    parameters: list(record({ name: text, value: text, required: flag, validation: text })),
  }),
  definition("TemplateInstance", "Namespaced", { spec: instanceSpec, status: open }),

  clusterRole("kiosk-edit", [rule(TENANCY_GROUP, ["spaces"], ["create", "update", "delete"])]),
  groupBinding("kiosk-creator", "kiosk-edit", "system:authenticated"),
  clusterRole("kiosk-space-deleter", [rule("", ["namespaces"], ["delete"])], partOf("kiosk-space-admin")),
  {
    apiVersion: RBAC_VERSION,
    kind: "ClusterRole",
    metadata: { name: "kiosk-space-admin" },
    aggregationRule: {
      clusterRoleSelectors: [{ matchLabels: partOf("admin") }, { matchLabels: partOf("kiosk-space-admin") }],
    },
  },
];
