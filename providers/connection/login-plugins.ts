import { type ChildProcess, spawn, type SpawnOptions } from "node:child_process";
import type { RequestOptions } from "node:https";
import { messageOf, TenancyError } from "../errors";
import { compact } from "../util/data";
import type { Credential } from "./credentials";
import type { ExecEntry } from "./kubeconfig";
import type { Target } from "./resolve";

// @kubernetes/client-node takes a third of a second to load, so it is loaded only for a login that needs it.

/** Two private members of the library's ExecAuth: it has no public way to set a time-out or to learn the expiry. */
interface ExecAuthInternals {
  execFn: (command: string, args: string[] | undefined, options: SpawnOptions) => ChildProcess;
  tokenCache: Record<string, { status?: { expirationTimestamp?: string } } | undefined>;
}

function credentialOf({ headers, cert, key }: RequestOptions): Credential {
  const authorization = (headers as Record<string, string> | undefined)?.Authorization;
  const pem = (value: unknown): string | undefined => (typeof value === "string" ? value : undefined);
  return compact({ authorization, cert: pem(cert), key: pem(key) });
}

function execInfo(exec: ExecEntry, target: Target): string {
  const cluster = {
    server: target.server,
    "tls-server-name": target.serverName,
    "insecure-skip-tls-verify": target.insecure,
    "certificate-authority-data": target.ca && Buffer.from(target.ca).toString("base64"),
    "proxy-url": target.proxyUrl,
  };
  const spec = { interactive: false, cluster: exec.provideClusterInfo ? cluster : undefined };
  return JSON.stringify({ kind: "ExecCredential", apiVersion: exec.apiVersion, spec });
}

export async function runExecPlugin(exec: ExecEntry, target: Target, seconds: number): Promise<Credential> {
  const { ExecAuth } = await import("@kubernetes/client-node/dist/exec_auth.js");
  const auth = new ExecAuth();
  const internals = auth as unknown as ExecAuthInternals;
  const signal = AbortSignal.timeout(seconds * 1000);
  internals.execFn = (command, args, options) => {
    const child = spawn(command, args ?? [], { ...options, stdio: ["ignore", "pipe", "pipe"], signal, killSignal: 9 });
    // A plugin's own child could hold the pipes open for ever.
    signal.addEventListener("abort", () => [child.stdout, child.stderr].forEach((pipe) => pipe.destroy()));
    return child;
  };
  const env = [...(exec.env ?? []), { name: "KUBERNETES_EXEC_INFO", value: execInfo(exec, target) }];
  const options: RequestOptions = { headers: {} };
  const failure = (what: string): TenancyError =>
    new TenancyError(
      `The login plugin "${exec.command}" of ${target.source} ${what}\n${exec.installHint ?? "Log in again, and check with: kubectl auth whoami"}`,
    );
  try {
    await auth.applyAuthentication({ name: "user", exec: { ...exec, env } }, options);
  } catch (error) {
    if (signal.aborted) throw failure(`gave no answer in ${seconds} s (TENANCY_REQUEST_TIMEOUT).`);
    // A parser's message would quote the output, which may hold a token.
    if (error instanceof SyntaxError || error instanceof TypeError) throw failure("printed no ExecCredential.");
    throw failure(`failed: ${messageOf(error).trim() || "it gave no reason"}`);
  }
  const credential = credentialOf(options);
  if (credential.authorization === undefined && credential.cert === undefined) throw failure("gave no credential.");
  const expires = Date.parse(internals.tokenCache.user?.status?.expirationTimestamp ?? "");
  return Number.isNaN(expires) ? credential : { ...credential, expires };
}

/** The kubeconfig's older `auth-provider` logins, such as oidc. */
export async function runAuthProvider(target: Target, seconds: number): Promise<Credential> {
  const { KubeConfig } = await import("@kubernetes/client-node");
  const config = new KubeConfig();
  const cluster = { name: "cluster", server: target.server, skipTLSVerify: false };
  config.loadFromClusterAndUser(cluster, { name: "user", authProvider: target.user["auth-provider"] });
  const options: RequestOptions = { headers: {} };
  const late = new Promise<never>((_, reject) => {
    setTimeout(() => reject(new Error(`no answer in ${seconds} s`)), seconds * 1000).unref();
  });
  try {
    await Promise.race([config.applyToHTTPSOptions(options), late]);
  } catch (error) {
    throw new TenancyError(`The auth-provider of ${target.source} failed: ${messageOf(error)}. Log in again.`);
  }
  return credentialOf(options);
}
