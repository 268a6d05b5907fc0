const SITES = {
  TENANCY_ETCD_RELEASE_URL: "https://github.com/etcd-io/etcd/releases/download",
  TENANCY_KUBERNETES_RELEASE_URL: "https://dl.k8s.io/release",
  TENANCY_PULUMI_INSTALLER_URL: "https://get.pulumi.com/install.sh",
} as const;

/** A maker's download address, or the mirror that the variable names. */
export function siteUrl(variable: keyof typeof SITES, env: NodeJS.ProcessEnv): string {
  const mirror = env[variable] ?? "";
  return mirror.replace(/\/+$/, "") || SITES[variable];
}
