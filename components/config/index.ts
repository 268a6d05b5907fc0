// Commands import "./project" instead, which loads no Pulumi runtime.

export type { NamespaceEntryArgs, SettingsArgs, TemplateArgs, TenancyArgs, TenantArgs, TenantKioskArgs } from "./args";
export { planTenancy } from "./plan-tenancy";
export { loadProjectPlan, SECRET } from "./project";
export { readStackConfig } from "./stack-config";
