import type { IncomingMessage } from "node:http";
import { Agent, request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import type { Certificate } from "./certificates";

const REQUEST_TIMEOUT_MS = 60_000;

export type Credential = { token: string } | Certificate;

export interface Endpoint {
  server: string;
  /** The server's authority, as PEM text. */
  ca: string;
  credential: Credential;
}

export interface ApiRequest {
  /** @default "GET" */
  method?: string;
  /** With its query, if any. */
  path: string;
  /** A string is sent as it is, and anything else as JSON. */
  body?: unknown;
  /** @default a JSON merge patch for PATCH, and plain JSON otherwise */
  contentType?: string;
  headers?: Record<string, string>;
  /** @default a time-out of one minute */
  signal?: AbortSignal;
}

export interface ApiReply<Body = unknown> {
  status: number;
  /** Parsed when it is JSON, and text otherwise. */
  body: Body;
}

const agent = new Agent({ keepAlive: true, timeout: 30_000 });

/** Sends a request, and returns when the reply begins. */
export function open({ server, ca, credential }: Endpoint, request: ApiRequest): Promise<IncomingMessage> {
  const { method = "GET", path, body, signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS) } = request;
  const payload = body === undefined || typeof body === "string" ? body : JSON.stringify(body);
  const headers = {
    accept: "application/json",
    ...("token" in credential && { authorization: `Bearer ${credential.token}` }),
    ...(payload !== undefined && {
      "content-type": request.contentType ?? `application/${method === "PATCH" ? "merge-patch+json" : "json"}`,
      "content-length": Buffer.byteLength(payload),
    }),
    ...request.headers,
  };
  const certificate = "cert" in credential && { cert: credential.cert, key: credential.key };
  return new Promise((resolve, reject) => {
    httpsRequest(server, { method, path, headers, agent, ca, signal, ...certificate }, resolve)
      .on("error", reject)
      .end(payload);
  });
}

export async function readReply(response: IncomingMessage): Promise<ApiReply> {
  const body = await text(response);
  const isJson = body !== "" && response.headers["content-type"]?.startsWith("application/json");
  return { status: response.statusCode ?? 0, body: isJson ? JSON.parse(body) : body };
}

export async function send(endpoint: Endpoint, request: ApiRequest): Promise<ApiReply> {
  return readReply(await open(endpoint, request));
}
