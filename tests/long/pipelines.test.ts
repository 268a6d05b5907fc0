import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import execa from "execa";
import { gitLab } from "../e2e/pipelines/events";
import { testHistory } from "../e2e/pipelines/history";
import { Repository } from "../e2e/pipelines/repository";
import { eventually, sharedCluster, unique, writeFiles } from "../e2e/support";

describe("on GitLab", () => testHistory(gitLab));

describe("the steps that both forges share", () => {
  const cluster = sharedCluster();
  let repository: Repository;

  const step = (name: string, env = {}) =>
    repository.shell([`bash ci/tenancy.sh ${name} prod`], { ...repository.secrets("prod"), ...env });
  const ps = async (pid: number, field: string) =>
    (await execa("ps", ["-o", `${field}=`, "-p", String(pid)], { reject: false })).stdout.trim();

  beforeEach(async () => {
    repository = await Repository.create();
    repository.setIdentity("prod", "admin");
  });

  test("an approval covers the namespaces that it names, and no other", async () => {
    const first = unique("first");
    const second = `${first}-too`;
    repository.stack.setConfig({ namespaces: { [first]: {}, [second]: {} } });
    expect(await step("deploy")).toMatchObject({ exitCode: 0 });

    repository.stack.setConfig({ namespaces: {} });
    expect(await step("deploy", { APPROVED_DELETIONS: second })).toMatchObject({ exitCode: 3 });
    for (const name of [first, second]) expect((await cluster.namespace(name)).status.phase).toBe("Active");
  });

  test("a Pulumi that outlives its cancelled step is stopped before the lock is freed", async () => {
    repository.stack.setProgram(`if (!require("@pulumi/pulumi").runtime.isDryRun()) {
      require("node:fs").writeFileSync("deploying", "");
      setTimeout(() => undefined, 200_000);
    }`);
    const deploy = step("deploy");
    await eventually(() => expect(existsSync(join(repository.stack.dir, "deploying"))).toBe(true), 120_000);
    const { pid } = JSON.parse(readFileSync(join(repository.lockFolder, repository.locks[0]!), "utf8"));
    process.kill(Number(await ps(pid, "ppid")), "SIGTERM");

    expect(await step("cancelled")).toMatchObject({ exitCode: 0 });
    expect(await ps(pid, "command")).not.toContain("pulumi up");
    expect(repository.locks).toEqual([]);
    await deploy;
  });

  test("a cancelled job that never ran up leaves another's lock alone", async () => {
    writeFiles(repository.lockFolder, { "theirs.json": "{}" });
    expect(await step("cancelled")).toMatchObject({ exitCode: 0 });
    expect(repository.locks).toEqual(["theirs.json"]);
  });

  test.each(["KUBECONFIG_DATA", "PULUMI_BACKEND_URL"])("a job without %s says so", async (name) => {
    const text = expect.stringContaining(`${name}: is not set`);
    expect(await step("check", { [name]: "" })).toMatchObject({ exitCode: 1, text });
  });
});
