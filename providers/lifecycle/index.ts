import { isDeepStrictEqual } from "node:util";
import type { Change, Handler } from "../host/handler";
import type { Run } from "../host/run";
import { checkInputs, hasUnknown } from "../schema/inputs";
import type { Inputs, State } from "../state";
import { create } from "./create";
import { clashBetween, differs, inputsOf, keysOf, observedKeys, withKeys } from "./declared";
import { remove } from "./delete";
import { liveKeys } from "./keys";
import { occupants } from "./occupants";
import { preflight } from "./preflight";
import { describeLoss, outOfDate, revisit } from "./revisit";
import { finding, siteOf } from "./site";
import { isUnsettled } from "./unsettled";
import { update } from "./update";

/** The part of the inputs that the cluster could object to. */
function demands(inputs: Inputs): unknown {
  return [inputs.__tenancy.kind, inputs.account, keysOf(inputs)];
}

async function check(run: Run, olds: Partial<Inputs>, news: Inputs): Promise<{ inputs: Inputs; problems: string[] }> {
  const { inputs, problems } = checkInputs(news);
  if (problems.length > 0 || hasUnknown([inputs.name, inputs.cluster])) return { inputs, problems };
  const site = siteOf(run, inputs);
  const others = run.declared(site.client.server, inputs.name).filter(({ __tenancy }) => __tenancy.urn !== site.urn);
  run.declare(site.client.server, inputs);
  // What is not known yet is left out of the look at the cluster.
  const known = (side: Inputs): Inputs =>
    Object.fromEntries(Object.entries(side).filter(([, value]) => !hasUnknown(value))) as Inputs;
  const clashes = others.flatMap((other) => clashBetween(known(inputs), known(other)) ?? []);
  if (clashes.length > 0) return { inputs, problems: clashes };

  // Pulumi checks a new name twice, the second time without the old inputs.
  if (olds.name !== undefined && olds.name !== inputs.name) return { inputs, problems };
  const earlier = olds.name === undefined ? undefined : (olds as Inputs);
  const isSettled = earlier !== undefined && isDeepStrictEqual(demands(earlier), demands(inputs));
  const findings = isSettled ? [] : await preflight(site, known(inputs), earlier, news.__tenancy.standalone === true);
  if (!findings.some(({ severity }) => severity === "error"))
    findings.push(...(await occupants(site, inputs, earlier)));
  return { inputs, problems: await run.report(site.urn, findings) };
}

async function diff(run: Run, state: State, inputs: Inputs): Promise<Change> {
  const { urn, guarded } = inputs.__tenancy;
  const renamed = inputs.name !== state.name && !hasUnknown(inputs.name);
  const change = renamed ? "replace" : differs(state, inputs) ? "update" : "none";
  if (!run.wasChecked(urn)) return change;
  if (hasUnknown(inputs.name)) {
    const message = `The name is not known yet. If it turns out other than "${state.name}", that namespace goes by its onRemove.`;
    await run.report(urn, [{ severity: "unchecked", code: "unknown-name", namespace: state.name, message }]);
  }
  if (hasUnknown(inputs.cluster)) return change;

  const site = siteOf(run, state, run.connectTo(inputs.cluster));
  const moved = site.client.server !== state.server;
  // Guardrails find their namespace by name, so they must not be written into another one that has taken its place.
  if (moved || (guarded && !renamed)) {
    const visit = await revisit(site, state);
    if (visit.is === "remade" && !renamed) throw outOfDate(site, visit.is);
  }
  if (moved) run.succeed(state.server, site.client);
  return moved && change === "none" ? "update" : change;
}

async function read(run: Run, stored: State): Promise<{ state: State; inputs: Inputs } | undefined> {
  const site = siteOf(run, stored, run.clientFor(stored));
  const visit = await revisit(site, stored);
  if (visit.is === "ours" && !visit.live.terminating) {
    const keys = observedKeys(keysOf(stored), stored.__claims, liveKeys(site, visit.live));
    const unsettled = (await isUnsettled(site, stored, visit.live)) || undefined;
    const state = withKeys({ ...stored, server: site.client.server, unsettled }, keys);
    return { state, inputs: inputsOf(state) };
  }
  const loss = visit.is === "ours" ? "gone" : visit.is;
  const message = `${describeLoss(site, loss)} It leaves the state.`;
  const severity = loss === "hidden" ? "unchecked" : "warning";
  const quiet = loss === "gone" || stored.__tenancy.onProject;
  await run.report(site.urn, [{ ...finding(site, severity, "gone", message), quiet }]);
  return undefined;
}

/** The one lifecycle of ProjectRequest, Space, Namespace and NamespaceLabels. */
export const lifecycle: Handler<Inputs, State> = {
  check,
  diff,
  async create(run, inputs) {
    const state = await create(run, inputs);
    return { id: state.uid, state };
  },
  read,
  update,
  delete: remove,
};
