import { chmod, copyFile } from "node:fs/promises";
import path from "node:path";
import { DYNAMIC_PROVIDER_LAUNCHER } from "../programs";
import type { Route, Workspace } from "../types";
import { VERSIONS } from "../versions";
import { condaRoutes } from "./conda";
import { goBuild, missingGo, type GoRecipe } from "./go-module";
import { KUBERNETES_PLUGIN_RECIPE } from "./kubernetes-plugin";
import { LANGUAGE_HOST_RECIPE } from "./language-host";

const PKG = "github.com/pulumi/pulumi/pkg/v3";
const SDK = "github.com/pulumi/pulumi/sdk/v3";

const CLI: GoRecipe = {
  program: "pulumi",
  requires: { [PKG]: VERSIONS.pulumi, [SDK]: VERSIONS.pulumi },
  main: { package: `${PKG}/cmd/pulumi` },
  stamp: `${SDK}/go/common/version.Version=v${VERSIONS.pulumi}`,
};

const SOURCE = "Go modules, a build of 5 to 15 minutes";

export const pulumiBuild: Route = {
  source: SOURCE,
  slow: true,
  obstacle: missingGo,
  async install(workspace) {
    await goBuild(CLI, workspace);
    await addNodeSupport(workspace);
  },
};

export const kubernetesPluginBuild: Route = {
  source: SOURCE,
  slow: true,
  obstacle: missingGo,
  async install(workspace) {
    await goBuild(KUBERNETES_PLUGIN_RECIPE, workspace);
  },
};

/** conda-forge's `pulumi-core` is the CLI alone, so the rest is built. */
export const oldestPulumiRoutes: Route[] = condaRoutes(`pulumi-core=${VERSIONS.pulumiOldest}`, ["pulumi"]).map(
  (conda) => ({
    source: `${conda.source}, and Go modules`,
    obstacle: (env) => conda.obstacle?.(env) ?? missingGo(env),
    async install(workspace) {
      // The CLI looks for its language host beside its real file, so a link into the prefix would not do.
      await conda.install({ ...workspace, dir: workspace.scratch, bin: workspace.scratch });
      await copyProgram(path.join(workspace.scratch, "pulumi"), workspace);
      await addNodeSupport(workspace);
    },
  }),
);

async function addNodeSupport(workspace: Workspace): Promise<void> {
  const go = await goBuild(LANGUAGE_HOST_RECIPE, workspace);
  const sdkDir = await go("list", "-mod=mod", "-m", "-f", "{{.Dir}}", SDK);
  await copyProgram(path.join(sdkDir, "nodejs", "dist", DYNAMIC_PROVIDER_LAUNCHER), workspace);
}

async function copyProgram(file: string, { bin }: Workspace): Promise<void> {
  const copy = path.join(bin, path.basename(file));
  await copyFile(file, copy);
  await chmod(copy, 0o755);
}
