import { TenancyError } from "../core/errors";
import { hasUnknown } from "../core/unknowns";
import { contextOf, type NamespaceContext } from "../namespace/context";
import type { NamespaceHandler } from "../namespace/handler";
import type { NamespaceInputs, NamespaceState } from "../namespace/state";
import { outOfDate, readAndVerifyUid, verifyFromList } from "../namespace/verify";
import { LET_GO_ADVICE, removalObjections } from "./removal-objections";
import { takenOverBy } from "../ownership/decisions";
import { describeOwner } from "../ownership/identity";
import { markerFor, readMarkerFromList } from "../ownership/marker";
import { guardrailPath } from "../ownership/stamp";
import { nameConflicts } from "./name-conflicts";

/** Guardrails find their namespace by name, so they must not be written into one that has become somebody else's. */
async function requireStillOurs(context: NamespaceContext, state: NamespaceState, takesItBack: boolean): Promise<void> {
  const { run, client, platform, name, owner, title } = context;
  const [verified, binding] = await Promise.all([
    run.isPreview ? verifyFromList(context, state) : readAndVerifyUid(context, state),
    platform.owns ? readMarkerFromList(client, name) : undefined,
  ]);
  if (verified.is === "recreated") throw outOfDate(context, "recreated");
  const taker =
    binding?.is === "found" ? takenOverBy(markerFor(state, binding.value), owner, state.instance) : undefined;
  if (taker === undefined || takesItBack) return;
  const cause = `${title} was taken over by ${describeOwner(taker)}, and this stack would write over its guardrails.`;
  throw new TenancyError(`${cause}\n${LET_GO_ADVICE}`);
}

/** Adds to a namespace's lifecycle the checks that must pass before the plugin writes guardrails into it. */
export function withPluginGuards(handler: NamespaceHandler): NamespaceHandler {
  return {
    ...handler,

    async check(run, olds, news) {
      const { inputs, problems } = await handler.check(run, olds, news);
      const earlier = olds.name === undefined ? undefined : (olds as NamespaceInputs);
      const isRenamed = earlier !== undefined && earlier.name !== inputs.name;
      if (problems.length > 0 || isRenamed || hasUnknown([inputs.name, inputs.cluster])) return { inputs, problems };
      const context = contextOf(run, inputs);
      // An ObjectSet that had these objects must leave them to the plugin.
      for (const id of inputs.__tenancy.guarded ?? [])
        run.declareObject(context.client.server, guardrailPath(inputs.name, id));
      return { inputs, problems: await run.report(context.urn, await nameConflicts(context, inputs, earlier)) };
    },

    async diff(run, state, inputs) {
      const change = await handler.diff(run, state, inputs);
      const { urn, guarded } = inputs.__tenancy;
      if (guarded === undefined || !run.wasChecked(urn) || hasUnknown(inputs.cluster)) return change;
      const context = contextOf(run, state, run.connectTo(inputs.cluster));
      if (change === "replace") {
        // The plugin deletes the old namespace's guardrails as it replaces them, before the gate has its turn.
        const leaving = { ...state, kind: state.__tenancy.kind, guardrails: state.__tenancy.guarded ?? [] };
        const objections = await removalObjections(run, context.client, state.__tenancy, [leaving]);
        if (objections.length > 0) throw new TenancyError(objections.join("\n"));
      } else await requireStillOurs(context, state, change === "update" && !!inputs.adopt && !!inputs.overwrite);
      return change;
    },
  };
}
