import { type KubeObject, type Manifest, type Metadata, type Namespace, without } from "../objects";
import type { Subject } from "../rbac";

export const KIOSK_VERSION = "v1alpha1";
export const CONFIG_GROUP = "config.kiosk.sh";
export const TENANCY_GROUP = "tenancy.kiosk.sh";
export const CONFIG_VERSION = `${CONFIG_GROUP}/${KIOSK_VERSION}`;
export const TENANCY_VERSION = `${TENANCY_GROUP}/${KIOSK_VERSION}`;
export const ACCOUNTS = `/apis/${CONFIG_VERSION}/accounts`;
export const TEMPLATES = `/apis/${CONFIG_VERSION}/templates`;
export const ACCOUNT_LABEL = "kiosk.sh/account";
export const INITIALIZING = "kiosk.sh/initializing";

export interface Parameter {
  name?: string;
  value?: string;
}

export interface Template extends KubeObject {
  resources?: { manifests?: Partial<Manifest>[]; helm?: object };
  parameters?: Parameter[];
}

export interface TemplateInstance extends KubeObject {
  spec?: { template: string; sync?: boolean; parameters?: Parameter[] };
  status?: { status?: "Deployed" | "Failed"; reason?: string; message?: string; templateResourceVersion?: string };
}

export interface Account extends KubeObject {
  spec?: {
    subjects?: Subject[];
    space?: {
      clusterRole?: string;
      limit?: number;
      spaceTemplate?: { metadata?: Partial<Metadata> };
      templateInstances?: { metadata?: Partial<Metadata>; spec?: TemplateInstance["spec"] }[];
    };
  };
  status?: { namespaces?: { name: string }[] };
}

export interface Space extends Namespace {
  spec?: { account?: string; finalizers?: string[] };
}

export function accountPath(name: string): string {
  return `${ACCOUNTS}/${encodeURIComponent(name)}`;
}

export function accountOf(namespace: Namespace | undefined): string | undefined {
  return namespace?.metadata.labels?.[ACCOUNT_LABEL];
}

/** A space is a namespace whose account label shows as `spec.account`. */
export function toSpace(namespace: Namespace): Space {
  const { metadata, spec, status } = namespace;
  return {
    kind: "Space",
    apiVersion: TENANCY_VERSION,
    metadata: { ...metadata, labels: without(metadata.labels, ACCOUNT_LABEL) },
    spec: { account: accountOf(namespace), finalizers: spec?.finalizers },
    status: { phase: status?.phase },
  };
}

export function toNamespace({ metadata, spec }: Space): Namespace {
  const labels = {
    ...without(metadata.labels, ACCOUNT_LABEL),
    ...(spec?.account && { [ACCOUNT_LABEL]: spec.account }),
  };
  return { metadata: { ...metadata, labels }, spec: { finalizers: spec?.finalizers } };
}

/** A new space of an account: the account's template wins a clash, and it is marked as not yet set up. */
export function withAccountDefaults(space: Space, account: Account): Space {
  const template = account.spec?.space?.spaceTemplate?.metadata;
  const labels = { ...space.metadata.labels, ...template?.labels };
  const annotations = { ...space.metadata.annotations, ...template?.annotations, [INITIALIZING]: "true" };
  return { ...space, metadata: { ...space.metadata, labels, annotations } };
}
