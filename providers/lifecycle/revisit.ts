import type { Client } from "../connection/client";
import { missingRight } from "../connection/rights";
import { messageOf, TenancyError } from "../errors";
import { MOVED_VARIABLE } from "../host/run";
import { observe } from "../platforms";
import type { Live } from "../platforms/platform";
import type { State } from "../state";
import { doing, type Site } from "./site";

/** What became of the namespace in a resource's state. */
export type Visit = { is: "ours"; live: Live } | { is: "gone" | "hidden" | "remade" };

export function wrongCluster(
  subject: string,
  recorded: string,
  client: Client,
  cause = "it is not there",
): TenancyError {
  return new TenancyError(
    [
      `${subject} was deployed to ${recorded}, but ${client.target.source} now leads to ${client.server}, and ${cause.replace(/\.$/, "")}.`,
      "Point it back at the first cluster. Another cluster needs a stack of its own.",
      `If you are sure that both addresses are one cluster, run pulumi up once with ${MOVED_VARIABLE}=${recorded}.`,
    ].join("\n"),
  );
}

/** At another address, nothing is believed but the recorded UID. */
async function findElsewhere({ client, platform, subject }: Site, state: State): Promise<Visit> {
  const sighting = await platform.observe(client, state.name).catch((error: unknown) => {
    throw wrongCluster(subject, state.server, client, `the look for it there failed: ${messageOf(error)}`);
  });
  if (sighting.is === "found" && sighting.live.uid === state.uid) return { is: "ours", live: sighting.live };
  const cause = sighting.is === "found" ? "the one of that name there has another UID" : undefined;
  throw wrongCluster(subject, state.server, client, cause);
}

/** Looks for the very namespace that is in state. */
export async function revisit(site: Site, state: State): Promise<Visit> {
  const { run, client, platform } = site;
  if (!run.isSameCluster(state.server, client)) return findElsewhere(site, state);
  const sighting = await observe(client, platform, state.name);
  if (sighting.is === "found")
    return sighting.live.uid === state.uid ? { is: "ours", live: sighting.live } : { is: "remade" };
  if (sighting.is === "absent") return { is: "gone" };
  if (sighting.is === "hidden" || state.__tenancy.onProject) return { is: "hidden" };
  throw await missingRight(client, doing("read", site), platform.right("get", state.name));
}

export function describeLoss({ subject }: Site, loss: "gone" | "hidden" | "remade"): string {
  if (loss === "gone") return `${subject} has been deleted.`;
  if (loss === "remade") return `${subject} was deleted, and another of that name has been made, which is left alone.`;
  return `${subject} is out of the caller's sight: it has been deleted, or the caller has lost access. The cluster does not tell which.`;
}

/** The error for work on a namespace that is not the one in state any more. */
export function outOfDate(site: Site, loss: "gone" | "hidden" | "remade"): TenancyError {
  return new TenancyError(`${describeLoss(site, loss)}\nRun pulumi up --refresh to bring the state up to date.`);
}
