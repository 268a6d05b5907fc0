import { mkdir, mkdtemp, readdir, rm } from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { replaceLink } from "./link";

/**
 * One version of one tool in the cache. Every attempt to install it gets a folder of its own, which never moves,
 * because conda prefixes cannot. The entry is a link to the attempt that succeeded, so it appears whole or not at all.
 */
export interface CacheEntry {
  link: string;
  bin: string;
  attempts: string;
}

export function cacheRoot(env: NodeJS.ProcessEnv): string {
  if (env.TENANCY_TOOLS_DIR) return path.resolve(env.TENANCY_TOOLS_DIR);
  const { XDG_CACHE_HOME: xdg = "", HOME: home = "" } = env;
  const base = path.isAbsolute(xdg) ? xdg : path.resolve(home || os.homedir(), ".cache");
  return path.join(base, "pulumi-tenancy");
}

export function cacheEntry(root: string, name: string, version: string): CacheEntry {
  const key = `${name}-${version}-${process.platform}-${process.arch}`;
  const link = path.join(root, key);
  return { link, bin: path.join(link, "bin"), attempts: path.join(root, "store", key) };
}

/** Has `fill` install into a new folder, and makes that the entry if it succeeds. */
export async function fillEntry(entry: CacheEntry, fill: (dir: string) => Promise<void>): Promise<void> {
  await mkdir(entry.attempts, { recursive: true });
  const dir = await mkdtemp(path.join(entry.attempts, `${process.pid}-`));
  try {
    await fill(dir);
    await replaceLink(path.relative(path.dirname(entry.link), dir), entry.link);
  } catch (error) {
    await removeTree(dir);
    throw error;
  }
}

/** Clears an incomplete entry, and what ended processes left of their attempts. Call it with the entry's lock held. */
export async function clearEntry(entry: CacheEntry): Promise<void> {
  await removeTree(entry.link);
  const abandoned = (await readdir(entry.attempts)).filter((name) => !isOtherProcess(Number.parseInt(name, 10)));
  for (const name of abandoned) await removeTree(path.join(entry.attempts, name));
}

/** Best effort: a killed installer's child may still be writing there, and leftovers cost nothing but space. */
export async function removeTree(dir: string): Promise<void> {
  await rm(dir, { recursive: true, force: true, maxRetries: 2 }).catch(() => undefined);
}

function isOtherProcess(pid: number): boolean {
  try {
    return pid !== process.pid && process.kill(pid, 0);
  } catch {
    return false;
  }
}
