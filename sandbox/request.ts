import { readFileSync } from "node:fs";
import { type ApiReply, type ApiRequest, type Credential, send } from "./http";
import type { Sandbox } from "./state";
import type { UserName } from "./users";

/** Sends one request to a sandbox as one of its users, or with a token or certificate. Any HTTP status is a reply. */
export async function sandboxRequest<Body = unknown>(
  sandbox: Sandbox,
  user: UserName | Credential,
  request: ApiRequest,
): Promise<ApiReply<Body>> {
  const credential = typeof user === "string" ? { token: sandbox.users[user].token } : user;
  const endpoint = { server: sandbox.server, ca: readFileSync(sandbox.caFile, "utf8"), credential };
  return (await send(endpoint, request)) as ApiReply<Body>;
}
