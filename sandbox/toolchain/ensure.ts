import path from "node:path";
import { cacheEntry, cacheRoot } from "./cache";
import { CATALOG } from "./catalog";
import { install } from "./install";
import { findComplete, pathDirs } from "./search";
import type { EnsureOptions, Toolchain, ToolName } from "./types";

interface Located {
  file: string;
  binDir?: string;
}

/** Finds each tool on PATH or in the user's cache, and installs into the cache those that are in neither. */
export async function ensureTools(names: readonly ToolName[], options: EnsureOptions = {}): Promise<Toolchain> {
  const toolchain: Toolchain = { paths: {}, binDirs: [] };
  for (const name of new Set(names)) {
    const { file, binDir } = await ensureTool(name, options);
    toolchain.paths[name] = file;
    if (binDir !== undefined) toolchain.binDirs.push(binDir);
  }
  return toolchain;
}

async function ensureTool(name: ToolName, options: EnsureOptions): Promise<Located> {
  const { env = process.env, onProgress: report = () => undefined } = options;
  const tool = CATALOG[name];
  const root = cacheRoot(env);

  // The cache's own folders get onto PATH through `tenancy sandbox env`. They may hold another version than is wanted.
  const userDirs = pathDirs(env).filter((dir) => !dir.startsWith(root + path.sep));
  const own = tool.role === "pinned" ? undefined : findComplete(tool.programs, userDirs);
  if (own !== undefined) return { file: own };

  const entry = cacheEntry(root, name, tool.version);
  if (!findComplete(tool.programs, [entry.bin])) {
    const need = async (other: ToolName): Promise<string> => (await ensureTool(other, options)).file;
    await install({ name, tool, entry, env, report, need });
  }
  return { file: path.join(entry.bin, tool.programs[0]), binDir: tool.role === "command" ? entry.bin : undefined };
}
