import { cpSync, existsSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { CHECKOUT } from "./scratch";

/** Makes a git repository of the checkout's files as they are now, committed or not, without what git ignores. */
export async function commitCopyOfCheckout(dir: string): Promise<void> {
  const listing = ["ls-files", "-z", "--cached", "--others", "--exclude-standard"];
  const files = (await execa("git", listing, { cwd: CHECKOUT })).stdout.split("\0");
  for (const file of files.filter((name) => name !== "" && existsSync(join(CHECKOUT, name)))) {
    cpSync(join(CHECKOUT, file), join(dir, file));
  }
  const git = (...args: string[]) =>
    execa("git", args, { cwd: dir, env: { PATH: process.env.PATH }, extendEnv: false });
  await git("init");
  await git("add", "--all");
  await git("-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "--message", "Copy the checkout");
}
