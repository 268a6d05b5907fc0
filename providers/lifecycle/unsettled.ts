import { FIELDS, LEDGER, type Ledger, parseLedger } from "../keys/ledger";
import { decideRemoval } from "../owner/decisions";
import type { Owner } from "../owner/identity";
import { readMarker } from "../owner/marker";
import type { Live } from "../platforms/platform";
import { DESCRIPTION, DISPLAY_NAME } from "../schema/fields";
import { isOwning, type State } from "../state";
import { own } from "../util/data";
import { storedLedger } from "./keys";
import type { Site } from "./site";

function heldBy(ledger: Ledger, owner: Owner): { field: (typeof FIELDS)[number]; key: string }[] {
  return FIELDS.flatMap((field) =>
    Object.entries(ledger[field]).flatMap(([key, holds]) =>
      holds.some(({ by }) => by === owner) ? { field, key } : [],
    ),
  );
}

/** The marker costs a refresh a second request, so it is read only where the namespace leaves room for doubt. */
function isMarkerInDoubt({ platform, owner }: Site, state: State, live: Live): boolean {
  if (platform.noun !== "project") {
    // Letting go clears the ledger before it removes the marker.
    const ledger = parseLedger(live.annotations[LEDGER]);
    return isOwning(state.__tenancy.kind) && ledger.madeBy === undefined && heldBy(ledger, owner).length === 0;
  }
  const isUnclaimed = (key: string): boolean => Boolean(live.annotations[key]) && !own(state.__claims.annotations, key);
  return decideRemoval(state.onRemove, state.origin) === "keep" || [DISPLAY_NAME, DESCRIPTION].some(isUnclaimed);
}

/** Whether a run got further than state knows: it took a key, or gave up the marker, and then ended. */
export async function isUnsettled(site: Site, state: State, live: Live): Promise<boolean> {
  const marker = isMarkerInDoubt(site, state, live) ? await readMarker(site.client, site.name) : undefined;
  if (marker?.is === "absent") return true;
  const ledger = parseLedger(storedLedger(site, live, marker?.is === "found" ? marker.value : undefined));
  return heldBy(ledger, site.owner).some(({ field, key }) => own(state.__claims[field], key) === undefined);
}
