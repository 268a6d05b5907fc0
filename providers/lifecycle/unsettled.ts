import { FIELDS, parseLedger } from "../keys/ledger";
import { readMarker } from "../owner/marker";
import type { Live } from "../platforms/platform";
import { isOwning, type State } from "../state";
import { own } from "../util/data";
import { storedLedger } from "./keys";
import type { Site } from "./site";

/** Whether a run got further than state knows: it took a key, or gave up the marker, and then ended. */
export async function isUnsettled(site: Site, state: State, live: Live): Promise<boolean> {
  const marker = isOwning(state.__tenancy.kind) ? await readMarker(site.client, site.name) : undefined;
  if (marker?.is === "absent") return true;
  const ledger = parseLedger(storedLedger(site, live, marker?.is === "found" ? marker.value : undefined));
  return FIELDS.some((field) =>
    Object.entries(ledger[field]).some(
      ([key, holds]) => holds.some(({ by }) => by === site.owner) && own(state.__claims[field], key) === undefined,
    ),
  );
}
