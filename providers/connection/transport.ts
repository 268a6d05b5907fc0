import * as http from "node:http";
import * as https from "node:https";
import type { Credential } from "./credentials";
import { proxyFor } from "./proxy";
import type { Target } from "./resolve";

export interface HttpRequest {
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  body?: unknown;
  contentType?: string;
  accept?: string;
}

export interface HttpReply {
  status: number;
  headers: NodeJS.Dict<string[]>;
  text: string;
}

export const MAX_CONNECTIONS = 32;

async function makeAgent(target: Target, env: NodeJS.ProcessEnv, seconds: number): Promise<http.Agent> {
  const options = { keepAlive: true, maxSockets: MAX_CONNECTIONS };
  const secure = target.server.startsWith("https:");
  const proxy = proxyFor(target, env);
  if (proxy === undefined) return secure ? new https.Agent(options) : new http.Agent(options);
  if (proxy.protocol.startsWith("socks")) {
    const { SocksProxyAgent } = await import("socks-proxy-agent");
    // kubectl leaves name look-up to a SOCKS5 proxy.
    return new SocksProxyAgent(proxy.href.replace(/^socks5:/, "socks5h:"), options);
  }
  const { HttpProxyAgent, HttpsProxyAgent } = await import("hpagent");
  const proxied = { ...options, proxy, timeout: seconds * 1000 };
  return secure ? new HttpsProxyAgent(proxied) : new HttpProxyAgent(proxied);
}

function headersOf({ user }: Target, credential: Credential, request: HttpRequest): http.OutgoingHttpHeaders {
  const headers: http.OutgoingHttpHeaders = {
    accept: request.accept ?? "application/json",
    "user-agent": "pulumi-tenancy",
    authorization: credential.authorization,
    "impersonate-user": user.as,
    "impersonate-uid": user["as-uid"],
    "impersonate-group": user["as-groups"],
  };
  for (const [key, values] of Object.entries(user["as-user-extra"] ?? {})) {
    headers[`impersonate-extra-${encodeURIComponent(key)}`] = values;
  }
  return Object.fromEntries(Object.entries(headers).filter(([, value]) => value !== undefined));
}

/** Sends single requests to one server, on connections that it keeps, each under a time-out. */
export class Transport {
  private agent?: Promise<http.Agent>;

  constructor(
    private readonly target: Target,
    private readonly env: NodeJS.ProcessEnv,
    private readonly seconds: number,
  ) {}

  async send(request: HttpRequest, credential: Credential): Promise<HttpReply> {
    const { target, seconds } = this;
    const agent = await (this.agent ??= makeAgent(target, this.env, seconds));
    const headers = headersOf(target, credential, request);
    const body = request.body === undefined ? undefined : JSON.stringify(request.body);
    if (body !== undefined) {
      headers["content-type"] = request.contentType ?? "application/json";
      // Without it Node leaves a DELETE's body unframed, which breaks the next request on the connection.
      headers["content-length"] = Buffer.byteLength(body);
    }
    const { cert, key } = credential;
    // rejectUnauthorized is always given, so that NODE_TLS_REJECT_UNAUTHORIZED cannot turn the check off.
    const tls = { ca: target.ca, cert, key, servername: target.serverName, rejectUnauthorized: !target.insecure };
    const send = target.server.startsWith("https:") ? https.request : http.request;
    let timer: NodeJS.Timeout | undefined;
    return new Promise<HttpReply>((resolve, reject) => {
      const outgoing = send(
        target.server + request.path,
        { method: request.method, headers, agent, ...tls },
        (reply) => {
          const chunks: Buffer[] = [];
          reply.on("data", (chunk: Buffer) => chunks.push(chunk));
          reply.on("error", reject);
          reply.on("end", () => {
            resolve({
              status: reply.statusCode ?? 0,
              headers: reply.headersDistinct,
              text: Buffer.concat(chunks).toString(),
            });
          });
        },
      );
      timer = setTimeout(() => {
        reject(Object.assign(new Error(`no answer in ${seconds} s`), { code: "ETIMEDOUT" }));
        outgoing.destroy();
      }, seconds * 1000);
      outgoing.on("error", reject);
      outgoing.end(body);
    }).finally(() => clearTimeout(timer));
  }
}
