import { chmod, rename } from "node:fs/promises";
import path from "node:path";
import { verifyChecksum } from "../checksum";
import { download } from "../download";
import { run } from "../run";
import type { Route, Workspace } from "../types";
import { siteUrl } from "./sites";

const ARCHITECTURES: Partial<Record<string, string>> = { x64: "amd64", arm64: "arm64", ppc64: "ppc64le" };
const ARCHITECTURE = ARCHITECTURES[process.arch] ?? process.arch;

const linuxOnly = (): string | undefined => (process.platform === "linux" ? undefined : "they are used on Linux only");

export function kubernetesRelease(program: string, version: string): Route {
  return {
    source: "Kubernetes' release downloads",
    obstacle: linuxOnly,
    async install(workspace) {
      const site = siteUrl("TENANCY_KUBERNETES_RELEASE_URL", workspace.env);
      const folder = `${site}/v${version}/bin/linux/${ARCHITECTURE}`;
      const file = await downloadVerified(folder, program, `${program}.sha256`, workspace);
      await chmod(file, 0o755);
      await rename(file, path.join(workspace.bin, program));
    },
  };
}

export function etcdRelease(version: string): Route {
  return {
    source: "etcd's release downloads",
    obstacle: linuxOnly,
    async install(workspace) {
      const { bin, scratch, env } = workspace;
      const folder = `${siteUrl("TENANCY_ETCD_RELEASE_URL", env)}/v${version}`;
      const release = `etcd-v${version}-linux-${ARCHITECTURE}`;
      const archive = await downloadVerified(folder, `${release}.tar.gz`, "SHA256SUMS", workspace);
      await run("tar", ["-xzf", archive, "--no-same-owner", `${release}/etcd`], { cwd: scratch, env, minutes: 5 });
      await rename(path.join(scratch, release, "etcd"), path.join(bin, "etcd"));
    },
  };
}

async function downloadVerified(folder: string, name: string, listing: string, workspace: Workspace): Promise<string> {
  const { scratch, env } = workspace;
  for (const file of [listing, name]) await download(`${folder}/${file}`, path.join(scratch, file), env);
  await verifyChecksum(path.join(scratch, name), path.join(scratch, listing));
  return path.join(scratch, name);
}
