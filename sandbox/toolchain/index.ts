import type { ToolName } from "./types";

export { ensureTools } from "./ensure";
export { installPlugins } from "./plugins";
export { installProjectPlugin } from "./project-plugin";
export type { EnsureOptions, Toolchain, ToolName } from "./types";

/** What the sandbox needs. The other tools are for tests. */
export const SANDBOX_TOOLS: readonly ToolName[] = [
  "etcd",
  "kube-apiserver",
  "kube-controller-manager",
  "kubectl",
  "pulumi",
  "pulumi-kubernetes",
];
