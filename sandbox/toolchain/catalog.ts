import { condaRoutes } from "./routes/conda";
import { kubernetesPluginBuild, oldestPulumiRoutes, pulumiBuild } from "./routes/go";
import { pulumiInstaller, pulumiPluginInstall } from "./routes/pulumi";
import { etcdRelease, kubernetesRelease } from "./routes/release";
import { KUBERNETES_PLUGIN, PULUMI_PROGRAMS } from "./programs";
import type { Tool, ToolName } from "./types";
import { VERSIONS } from "./versions";

const CONDA_CLIENT = "a conda client (micromamba, mamba or conda)";

function condaTool(program: string, condaPackage: string, version: string): Tool {
  return {
    version,
    programs: [program],
    role: "command",
    routes: condaRoutes(`${condaPackage}=${version}`, [program]),
    remedy: `Put ${program} on PATH, or install ${CONDA_CLIENT} that can reach conda-forge`,
  };
}

function kubernetesTool(program: string, condaPackage: string): Tool {
  const tool = condaTool(program, condaPackage, VERSIONS.kubernetes);
  return { ...tool, routes: [...tool.routes, kubernetesRelease(program, tool.version)] };
}

function etcdTool(): Tool {
  const tool = condaTool("etcd", "etcd", VERSIONS.etcd);
  return { ...tool, routes: [...tool.routes, etcdRelease(tool.version)] };
}

const NODE_PROGRAMS = ["node", "npm", "npx"] as const;

/** Every tool, with its routes in the order in which they are tried. */
export const CATALOG: Readonly<Record<ToolName, Tool>> = {
  etcd: etcdTool(),
  "kube-apiserver": kubernetesTool("kube-apiserver", "kubernetes-server"),
  "kube-controller-manager": kubernetesTool("kube-controller-manager", "kubernetes-server"),
  kubectl: kubernetesTool("kubectl", "kubernetes-client"),
  pulumi: {
    version: VERSIONS.pulumi,
    programs: PULUMI_PROGRAMS,
    role: "command",
    routes: [pulumiInstaller(VERSIONS.pulumi), pulumiBuild],
    older: "pulumi-oldest",
    remedy: `Install Pulumi (https://www.pulumi.com/docs/install/), or Go ${VERSIONS.go} or later to build it`,
  },
  "pulumi-kubernetes": {
    version: VERSIONS.kubernetesPlugin,
    programs: [KUBERNETES_PLUGIN],
    role: "plugin",
    routes: [pulumiPluginInstall, kubernetesPluginBuild],
    remedy: `Set TENANCY_PULUMI_PLUGIN_URL to a mirror of the plugin, or install Go ${VERSIONS.go} or later to build it`,
  },
  oc: condaTool("oc", "openshift-cli", VERSIONS.oc),
  actionlint: condaTool("actionlint", "actionlint", VERSIONS.actionlint),
  helm: condaTool("helm", "kubernetes-helm", VERSIONS.helm),
  "pulumi-oldest": {
    version: VERSIONS.pulumiOldest,
    programs: PULUMI_PROGRAMS,
    role: "pinned",
    routes: [...oldestPulumiRoutes, pulumiInstaller(VERSIONS.pulumiOldest)],
    remedy: `Install Go ${VERSIONS.go} or later and ${CONDA_CLIENT}`,
  },
  "node-lts": {
    version: VERSIONS.nodeLts,
    programs: NODE_PROGRAMS,
    role: "pinned",
    routes: condaRoutes(`nodejs=${VERSIONS.nodeLts}`, NODE_PROGRAMS),
    remedy: `Install ${CONDA_CLIENT} that can reach conda-forge`,
  },
};
