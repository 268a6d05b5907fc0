import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import execa from "execa";
import {
  type ApiReply,
  type Credential,
  type Sandbox,
  type UserName,
  issueCertificate,
  poll,
  sandboxRequest,
  startSandbox,
  stopSandbox,
} from "../../sandbox";
import { type Toolchain, ensureTools } from "../../sandbox/toolchain";

export type Caller = UserName | Credential;

export function clusterTools(): Promise<Toolchain> {
  return ensureTools(["etcd", "kube-apiserver", "kube-controller-manager", "kubectl", "oc"]);
}

export function scratchFolder(): string {
  return mkdtempSync(join(tmpdir(), "tenancy-contract-"));
}

/** Repeats a check that only reads until it passes, and fails with its last error. */
export async function eventually(check: () => unknown, timeoutMs = 60_000): Promise<void> {
  let failure: unknown;
  const passes = async () => {
    try {
      await check();
      return true;
    } catch (error) {
      failure = error;
      return false;
    }
  };
  if (!(await poll(passes, timeoutMs, 100))) throw failure;
}

/** A sandbox of a test's own, with short ways to call it. */
export class TestCluster {
  private constructor(readonly sandbox: Sandbox) {}

  static async start(): Promise<TestCluster> {
    return new TestCluster(await startSandbox({ dir: join(scratchFolder(), "box"), toolchain: await clusterTools() }));
  }

  async stop(): Promise<void> {
    await stopSandbox(this.sandbox.dir);
    rmSync(dirname(this.sandbox.dir), { recursive: true, force: true });
  }

  call(caller: Caller, method: string, path: string, body?: unknown, contentType?: string): Promise<ApiReply<any>> {
    return sandboxRequest(this.sandbox, caller, { method, path, body, contentType });
  }

  /** The body of a request that must succeed. */
  async ok(caller: Caller, method: string, path: string, body?: unknown): Promise<any> {
    const reply = await this.call(caller, method, path, body);
    if (reply.status >= 300) throw new Error(`${method} ${path}: ${reply.status} ${reply.body.message}`);
    return reply.body;
  }

  async status(caller: Caller, path: string): Promise<number> {
    return (await this.call(caller, "GET", path)).status;
  }

  async names(caller: Caller, path: string): Promise<string[]> {
    return (await this.ok(caller, "GET", path)).items.map((item: any) => item.metadata.name);
  }

  /** A user that nothing knows of yet. */
  user(commonName: string, ...groups: string[]): Credential {
    return issueCertificate(this.sandbox.clientCa, { commonName, groups });
  }

  async serviceAccount(name: string): Promise<Credential> {
    const accounts = "/api/v1/namespaces/default/serviceaccounts";
    await this.ok("admin", "POST", accounts, { metadata: { name } });
    return { token: (await this.ok("admin", "POST", `${accounts}/${name}/token`, { spec: {} })).status.token };
  }

  /** Runs kubectl or oc with nothing of this machine's user. */
  async run(tool: "kubectl" | "oc", user: UserName, args: string[], input?: string): Promise<string> {
    const { dir, toolchain, users } = this.sandbox;
    const env = { HOME: dirname(dir), KUBECONFIG: users[user].kubeconfig };
    return (await execa(toolchain.paths[tool]!, args, { env, extendEnv: false, input, all: true })).all!;
  }
}
