import type { ToolName } from "./types";

export { ensureTools } from "./ensure";
export { installPlugins } from "./plugins";
export type { EnsureOptions, Toolchain, ToolName } from "./types";

/** What the sandbox needs to start. */
export const SANDBOX_TOOLS: readonly ToolName[] = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kubectl",
  "pulumi",
];

/** What every test that runs Pulumi needs. */
export const TEST_TOOLS: readonly ToolName[] = [...SANDBOX_TOOLS, "pulumi-kubernetes"];
