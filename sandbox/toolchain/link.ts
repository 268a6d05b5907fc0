import { randomUUID } from "node:crypto";
import { rename, rm, symlink } from "node:fs/promises";

/** Points `link` at `target` in one step, whatever it pointed at before. */
export async function replaceLink(target: string, link: string): Promise<void> {
  const draft = `${link}.${randomUUID()}`;
  await symlink(target, draft);
  try {
    await rename(draft, link);
  } finally {
    await rm(draft, { force: true });
  }
}
