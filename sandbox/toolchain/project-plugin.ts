import { createRequire } from "node:module";
import path from "node:path";
import { readJson } from "../files";
import { downloadPlugin, installPlugins, kubernetesPluginDir } from "./plugins";
import { KUBERNETES_PLUGIN } from "./programs";
import { withHeartbeat } from "./progress";
import { isExecutable } from "./search";
import type { EnsureOptions, Toolchain } from "./types";
import { VERSIONS } from "./versions";

interface Options extends EnsureOptions {
  toolchain: Toolchain;
  pulumiHome: string;
}

function sdkVersion(projectDir: string): string | undefined {
  try {
    const manifest = createRequire(path.join(projectDir, "index.js")).resolve("@pulumi/kubernetes/package.json");
    return (readJson(manifest) as { version?: string }).version;
  } catch {
    return undefined;
  }
}

/**
 * Pulumi wants the plugin in the very version of the project's @pulumi/kubernetes. Where that cannot be downloaded,
 * the toolchain's takes its place, so that the sandbox works offline.
 */
export async function installProjectPlugin(projectDir: string, options: Options): Promise<void> {
  const { toolchain, pulumiHome, env = process.env, onProgress = () => undefined } = options;
  const { pulumi } = toolchain.paths;
  const version = sdkVersion(projectDir);
  if (version === undefined || pulumi === undefined) return;
  if (isExecutable(path.join(kubernetesPluginDir(pulumiHome, version), KUBERNETES_PLUGIN))) return;
  try {
    const step = `Installing the Kubernetes plugin ${version}, for this project's @pulumi/kubernetes`;
    await withHeartbeat(step, onProgress, () => downloadPlugin(pulumi, { version, pulumiHome, env }));
  } catch {
    await installPlugins(toolchain, pulumiHome, version);
    onProgress(
      `The plugin ${version} could not be downloaded, so this sandbox uses ${VERSIONS.kubernetesPlugin}. Pulumi may warn about that.`,
    );
  }
}
