import type { Client } from "../connection/client";
import type { Finding } from "../host/findings";
import type { Run } from "../host/run";
import { type Owner, ownerOf } from "../owner/identity";
import { PLATFORMS } from "../platforms";
import { type Platform, subjectOf } from "../platforms/platform";
import type { Inputs } from "../state";

/** One resource at work on one namespace. */
export interface Site {
  run: Run;
  client: Client;
  platform: Platform;
  name: string;
  urn: string;
  owner: Owner;
  /** As in: Project "payments-api". */
  subject: string;
}

export function siteOf(run: Run, { __tenancy: meta, name, cluster }: Inputs, client = run.connectTo(cluster)): Site {
  const platform = PLATFORMS[meta.kind];
  return { run, client, platform, name, urn: meta.urn, owner: ownerOf(meta), subject: subjectOf(platform, name) };
}

export function finding(site: Site, severity: Finding["severity"], code: Finding["code"], message: string): Finding {
  return { severity, code, namespace: site.name, message };
}

/** As in: delete project "payments-api". */
export function doing(verb: string, { platform, name }: Site): string {
  return `${verb} ${platform.noun} "${name}"`;
}
