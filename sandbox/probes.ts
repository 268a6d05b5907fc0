import { readFileSync } from "node:fs";
import { type ApiReply, type ApiRequest, type Endpoint, send } from "./http";
import type { Layout } from "./layout";
import { AGGREGATED_APIS } from "./manifests/aggregation";
import { loopbackUrl } from "./ports";
import { type PolicyRule, rulesAllow } from "./stand-ins/rbac";
import type { State } from "./state";
import { STAND_INS_USER } from "./users";

const PROBE_TIMEOUT_MS = 10_000;
const AGGREGATED_DISCOVERY = "application/json;g=apidiscovery.k8s.io;v=v2;as=APIGroupDiscoveryList";

interface Discovery {
  items: { metadata: { name: string }; versions: { freshness?: string; resources?: unknown[] }[] }[];
}

/** Questions about a sandbox's health, asked under an identity that the audit log leaves out. */
export class Probes {
  readonly endpoint: Endpoint;

  constructor(layout: Layout, { ports, tokens }: State) {
    const ca = readFileSync(layout.pki("ca").certFile, "utf8");
    this.endpoint = { server: loopbackUrl(ports.api), ca, credential: { token: tokens[STAND_INS_USER] } };
  }

  async apiServer(): Promise<boolean> {
    return (await this.get({ path: "/readyz" })) !== undefined;
  }

  /** Whether the stand-ins answer through the API server, and discovery lists them in full. */
  async standIns(): Promise<boolean> {
    for (const { group, version, probe } of AGGREGATED_APIS) {
      if (!(await this.get({ path: `/apis/${group}/${version}/${probe}` }))) return false;
    }
    const reply = await this.get({ path: "/apis", headers: { accept: AGGREGATED_DISCOVERY } });
    const groups = (reply?.body as Discovery | undefined)?.items ?? [];
    return AGGREGATED_APIS.every(({ group }) => {
      const version = groups.find(({ metadata }) => metadata.name === group)?.versions[0];
      return version?.freshness === "Current" && version.resources !== undefined;
    });
  }

  /** Whether service accounts get made, and the tenants' roles have been gathered from their parts. */
  async controllers(): Promise<boolean> {
    const wanted = [
      { verb: "get", group: "", resource: "namespaces" },
      { verb: "create", group: "", resource: "configmaps" },
      { verb: "delete", group: "project.openshift.io", resource: "projects" },
    ];
    for (const role of ["admin", "kiosk-space-admin"]) {
      const reply = await this.get({ path: `/apis/rbac.authorization.k8s.io/v1/clusterroles/${role}` });
      const rules = (reply?.body as { rules: PolicyRule[] | null } | undefined)?.rules ?? [];
      if (!wanted.every((action) => rulesAllow(rules, action))) return false;
    }
    return (await this.get({ path: "/api/v1/namespaces/default/serviceaccounts/default" })) !== undefined;
  }

  private async get(request: ApiRequest): Promise<ApiReply | undefined> {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    const reply = await send(this.endpoint, { ...request, signal }).catch(() => undefined);
    return reply?.status === 200 ? reply : undefined;
  }
}
