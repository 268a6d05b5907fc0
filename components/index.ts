// The package's entry point.
import { readStackConfig as read } from "./config";
import { plainly } from "./messages";

export type { Cluster, Timeouts } from "../providers/connection/spec";
export { Namespace, NamespaceLabels, ProjectRequest, Space } from "../providers/resources";
export type {
  NamespaceArgs,
  NamespaceLabelsArgs,
  NamespaceResource,
  ProjectRequestArgs,
  SpaceArgs,
} from "../providers/resources";
export type { OnRemove } from "../providers/schema/fields";
export type { ClusterInput } from "../providers/stub";
export type { NamespaceEntryArgs, SettingsArgs, TemplateArgs, TenantArgs, TenantKioskArgs } from "./config";
export type { Guardrails } from "./guardrails";
export { KioskAccount, type KioskAccountArgs, type KioskTemplateArgs, type KioskTransforms } from "./kiosk-account";
export type { NamespaceTransforms, TenantNamespaceArgs } from "./namespace-args";
export type { Limits, NamespaceKind, Network, PodSecurity, Quantities } from "./settings";
export { type NamespaceSummary, Tenancy, type TenancyArgs } from "./tenancy";
export { TenantNamespace } from "./tenant-namespace";
export type { Transform } from "./transform";

/** The stack's `tenancy:` config, as the arguments of a Tenancy. */
export const readStackConfig: typeof read = plainly(read);
