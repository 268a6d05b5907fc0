import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { cacheEntry, cacheRoot, clearEntry, fillEntry } from "../../sandbox/toolchain/cache";
import { withLock } from "../../sandbox/toolchain/lock";

export const ANSIBLE_VERSION = "12.3.0";

/** Installs Ansible from PyPI into a virtual environment in the tool cache, once. Gives its folder of programs. */
export async function ensureAnsible(): Promise<string> {
  const entry = cacheEntry(cacheRoot(process.env), "ansible", ANSIBLE_VERSION);
  mkdirSync(entry.attempts, { recursive: true });
  await withLock(entry.attempts, "Ansible", console.error, async () => {
    if (existsSync(join(entry.bin, "python")) && existsSync(join(entry.bin, "ansible-playbook"))) return;
    console.error(`Installing Ansible ${ANSIBLE_VERSION} into ${entry.link}`);
    await clearEntry(entry);
    await fillEntry(entry, async (dir) => {
      await execa("python3", ["-m", "venv", dir]);
      await execa(join(dir, "bin", "pip"), ["install", "--quiet", `ansible==${ANSIBLE_VERSION}`, "kubernetes"]);
    }).catch((error: Error) => {
      const remedy = "Install Python 3.11 or later, or leave Ansible out with --without ansible ansible-list.";
      throw new Error(`Could not install Ansible: ${error.message}\n${remedy}`);
    });
  });
  return entry.bin;
}
