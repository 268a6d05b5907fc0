import { cpSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { ensureTools } from "../../../sandbox/toolchain";
import { CHECKOUT, scratchFolder } from "../support";
import { readPipeline } from "./repository";
import { gitLabJob } from "./runners";

test("actionlint accepts the workflows", async () => {
  const dir = scratchFolder();
  cpSync(join(CHECKOUT, "pipelines", "github"), join(dir, ".github", "workflows"), { recursive: true });
  await execa("git", ["init"], { cwd: dir });
  const { paths } = await ensureTools(["actionlint"]);
  const { exitCode, all } = await execa(paths.actionlint!, ["-verbose"], { cwd: dir, all: true, reject: false });
  expect({ exitCode, all }).toEqual({ exitCode: 0, all: expect.stringContaining("Found 0 errors in 4 files") });
});

test("deployments of a stack take turns, and are never cancelled for a later one", () => {
  expect(readPipeline("github/tenancy-deploy.yml").jobs.stack.concurrency).toEqual({
    group: expect.stringContaining("matrix.stack"),
    "cancel-in-progress": false,
  });
  for (const name of ["tenancy-deploy", "tenancy-approve-deletions", "tenancy-unlock"]) {
    expect(gitLabJob("tenancy.yml", name).resource_group).toBe("tenancy-deploy-$STACK");
  }
});
