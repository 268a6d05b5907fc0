import { LOOPBACK } from "../ports";
import { KIOSK_VERSION, TENANCY_GROUP } from "../stand-ins/kiosk/objects";
import type { Manifest } from "../stand-ins/objects";
import { PROJECT_GROUP } from "../stand-ins/openshift/rules";

export const STAND_INS_SERVICE = { namespace: "kube-system", name: "tenancy-stand-ins" };

/** The APIs that the stand-ins serve, each with a cheap request that shows it works. */
export const AGGREGATED_APIS = [
  { group: PROJECT_GROUP, version: "v1", probe: "projects/default" },
  { group: TENANCY_GROUP, version: KIOSK_VERSION, probe: "spaces/default" },
];

/** What makes kube-apiserver pass those APIs' requests to the stand-ins' port. */
export function aggregationManifests(port: number, ca: string): Manifest[] {
  const services = AGGREGATED_APIS.map(({ group, version }) => ({
    apiVersion: "apiregistration.k8s.io/v1",
    kind: "APIService",
    metadata: { name: `${version}.${group}` },
    spec: {
      group,
      version,
      groupPriorityMinimum: 9900,
      versionPriority: 15,
      service: { ...STAND_INS_SERVICE, port },
      caBundle: Buffer.from(ca).toString("base64"),
    },
  }));
  const spec = { type: "ExternalName", externalName: LOOPBACK };
  return [{ apiVersion: "v1", kind: "Service", metadata: STAND_INS_SERVICE, spec }, ...services];
}
