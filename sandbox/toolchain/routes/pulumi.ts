import { rename } from "node:fs/promises";
import path from "node:path";
import { download } from "../download";
import { downloadPlugin, kubernetesPluginDir } from "../plugins";
import { KUBERNETES_PLUGIN } from "../programs";
import { run } from "../run";
import type { Route } from "../types";
import { VERSIONS } from "../versions";
import { siteUrl } from "./sites";

export function pulumiInstaller(version: string): Route {
  return {
    source: "Pulumi's installer",
    async install({ dir, scratch, env }) {
      const script = path.join(scratch, "install.sh");
      await download(siteUrl("TENANCY_PULUMI_INSTALLER_URL", env), script, env);
      await run("/bin/sh", [script, "--version", version, "--install-root", dir, "--no-edit-path"], {
        cwd: scratch,
        // Whatever the script does with its flags, the user's profile and ~/.pulumi are not where it looks.
        env: { ...env, HOME: scratch, ZDOTDIR: scratch, PULUMI_HOME: scratch, GITHUB_PATH: undefined },
        minutes: 20,
      });
    },
  };
}

export const pulumiPluginInstall: Route = {
  source: "Pulumi's plugin downloads",
  async install({ bin, scratch, env, need }) {
    await downloadPlugin(await need("pulumi"), { version: VERSIONS.kubernetesPlugin, pulumiHome: scratch, env });
    await rename(path.join(kubernetesPluginDir(scratch), KUBERNETES_PLUGIN), path.join(bin, KUBERNETES_PLUGIN));
  },
};
