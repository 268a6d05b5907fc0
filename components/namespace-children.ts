import * as pulumi from "@pulumi/pulumi";
import { type GuardrailId, RESOURCE_KINDS, stampOf } from "../providers";
import type { ComponentOptions, Connection } from "./connection";
import type { GuardedResources } from "./guardrails/gate";
import { whenKnown } from "./inputs";
import { withoutStackTrace } from "./messages";
import type { TenantNamespaceArgs } from "./namespace-args";
import { makeContents, type NamespaceContents } from "./namespace-objects";
import { makeNamespace, type NamespaceResources } from "./namespace-resources";
import { needsClusterDns } from "./plan/network-policy";
import { NAMES_ONLY, planObjects } from "./plan/objects";
import { programError } from "./program-error";
import { RemovalHold } from "./resources/guards";
import { isStandalone, type NamespaceResource } from "./resources/namespaces";

type NamedArgs = TenantNamespaceArgs & { name: pulumi.Input<string> };

/** Which objects there are, without their content, which may need the connection. */
function outlineOf(args: NamedArgs): { isEmpty: boolean; guardrails: GuardrailId[]; named: GuardrailId[] } {
  const objects = withoutStackTrace(planObjects)(args, NAMES_ONLY);
  const guardrails = objects.filter(({ guardrail }) => guardrail !== undefined);
  const ids = (some: typeof objects): GuardrailId[] => some.map(({ id }) => id as GuardrailId);
  return {
    isEmpty: objects.length === 0,
    guardrails: ids(guardrails),
    named: ids(guardrails.filter(({ adopt }) => adopt)),
  };
}

const unlessEmpty = <T>(list: T[]): T[] | undefined => (list.length > 0 ? list : undefined);

/** The TenantNamespace whose children are being made. */
interface Home extends Pick<ComponentOptions, "locate"> {
  parent: pulumi.Resource;
  childName: string;
  /** Its Tenancy's connection. Alone, it calls `connect` if it needs one. */
  shared?: Connection;
  connect: () => Connection;
  opts: pulumi.ComponentResourceOptions;
}

/** Makes the namespace's own resources, and tells the pin of them. */
function declareNamespace(
  { parent, childName, opts }: Home,
  args: NamedArgs,
  outline: ReturnType<typeof outlineOf>,
  connection?: Connection,
): NamespaceResources & { guardrails: GuardrailId[] } {
  const { name, guardrails: mode = "separate" } = args;
  const [guardrails, named] = mode === "bundled" ? [[], []] : [outline.guardrails, outline.named];
  const standalone = isStandalone([name, args.account], opts);
  const hints = { guarded: unlessEmpty(guardrails), named: unlessEmpty(named), standalone };
  const made = makeNamespace(childName, args, { parent, dependsOn: connection?.pin }, hints);
  const { declared } = made;
  if (declared?.onRemove === "release" && guardrails.length > 0) {
    throw programError(`Namespace "${declared.name}": onRemove: release needs guardrails: bundled.`);
  }
  const bundled = mode === "separate" ? undefined : outline.guardrails;
  if (declared !== undefined) connection?.declare({ ...declared, guardrails, bundled });
  return { ...made, guardrails };
}

function fillNamespace(
  home: Home,
  args: NamedArgs,
  { namespace, labels, declared }: NamespaceResources,
  driftRepairs: GuardedResources["driftRepairs"],
): NamespaceContents {
  const { parent, childName, shared, locate, opts } = home;
  const connection = home.connect();
  const stamp = namespace.urn.apply((urn) => stampOf({ organization: pulumi.getOrganization(), urn }));
  const [transform, handover] = [args.transform, args.guardrails === "handover"];
  const context = { childName, namespace, connection, parent, stamp, transform, handover, driftRepairs };
  const standalone = shared?.options.standalone ?? isStandalone([], opts);
  // A preview knows a plain name, though not the output of a namespace that it makes or changes.
  const settings = { ...args, name: declared?.name ?? namespace.name, standalone };
  connection.needsDns ||= needsClusterDns(args.network);
  const planned = planObjects(settings, { openshift: connection.pin.openshift, locate, whenKnown });
  return makeContents(context, settings, planned, labels === undefined ? [] : [labels]);
}

interface Children {
  namespace: NamespaceResource;
  contents: NamespaceContents;
  guarded: GuardedResources;
  /** Every resource that is in the namespace or on it. */
  all: pulumi.Input<pulumi.Resource>[];
}

/** Makes a TenantNamespace's resources: the namespace, then its objects, then what guards separate guardrails. */
export function makeChildren(home: Home, args: NamedArgs): Children {
  const { kind = "namespace", onRemove, guardrails: mode } = args;
  const outline = outlineOf(args);
  const made = declareNamespace(home, args, outline, outline.isEmpty ? home.shared : home.connect());
  const { namespace, labels, guardrails } = made;
  const driftRepairs: GuardedResources["driftRepairs"] = [];
  const contents: NamespaceContents = outline.isEmpty
    ? { guardrails: { bindings: {} }, separate: [] }
    : fillNamespace(home, args, made, driftRepairs);

  const separate = labels === undefined ? contents.separate : [labels, ...contents.separate];
  if (onRemove === "refuse" && separate.length > 0 && mode !== "bundled") {
    new RemovalHold(home.childName, { name: namespace.name }, { parent: home.parent, dependsOn: separate });
  }
  const all = contents.set === undefined ? separate : [...separate, contents.set];
  const children = mode === "handover" ? all : separate;
  return {
    namespace,
    contents,
    all,
    guarded: { namespace, kind: RESOURCE_KINDS[kind], guardrails, driftRepairs, children },
  };
}
