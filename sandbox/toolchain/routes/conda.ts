import { symlink } from "node:fs/promises";
import path from "node:path";
import { run } from "../run";
import { findProgram, pathDirs } from "../search";
import type { Route } from "../types";

const CLIENTS = ["micromamba", "mamba", "conda"];

/**
 * One route for each conda client. The package goes into a prefix of its own, and only `programs` are linked out of
 * it, so that whatever else it brings stays off PATH.
 */
export function condaRoutes(spec: string, programs: readonly string[]): Route[] {
  return CLIENTS.map((client) => ({
    source: `conda-forge with ${client}`,
    obstacle: (env) => (findClient(client, env) ? undefined : `${client} is not installed`),
    async install({ dir, bin, scratch, env }) {
      const prefix = path.join(dir, "prefix");
      const args = [
        "create",
        "--yes",
        "--quiet",
        "--prefix",
        prefix,
        "--override-channels",
        "--channel",
        "conda-forge",
      ];
      await run(findClient(client, env) ?? client, [...args, spec], {
        cwd: scratch,
        env: { ...env, CONDA_REGISTER_ENVS: "false" },
        minutes: 30,
      });
      for (const program of programs) {
        await symlink(path.relative(bin, path.join(prefix, "bin", program)), path.join(bin, program));
      }
    },
  }));
}

/** A client is often just a shell function, whose hook leaves the program's path in a variable. */
function findClient(client: string, env: NodeJS.ProcessEnv): string | undefined {
  const hooked = [env.MAMBA_EXE, env.CONDA_EXE].flatMap((file) => (file ? [path.dirname(file)] : []));
  return findProgram(client, [...pathDirs(env), ...hooked]);
}
