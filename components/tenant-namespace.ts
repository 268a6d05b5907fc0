import * as pulumi from "@pulumi/pulumi";
import { noSourcePositions } from "../providers";
import { Component } from "./component";
import { planNamespace } from "./config";
import { type ComponentOptions, type Connection, connectionFor } from "./connection";
import type { Guardrails } from "./guardrails";
import { type GuardedResources, makeGate } from "./guardrails/gate";
import { isPending } from "./inputs";
import { withoutStackTrace } from "./messages";
import type { TenantNamespaceArgs } from "./namespace-args";
import { programError } from "./program-error";
import type { NamespaceResource } from "./resources/namespaces";
import type { ObjectSet } from "./resources/object-set";
import type { NamespaceKind } from "./settings";
import { makeChildren } from "./namespace-children";

function refuseGuardrailsOutput(): never {
  throw programError(
    "With guardrails: bundled, a namespace's guardrails are no resources of their own, so it has no `guardrails` output.\nDepend on the TenantNamespace or on its `objectSet`, or keep guardrails: separate.",
  );
}

/**
 * One namespace of any kind, with its labels, guardrails and other objects.
 *
 * @example
 * new TenantNamespace("payments-api", { guardrails: "bundled", quota: { pods: 20 }, access: { edit: ["group:payments"] } });
 */
@noSourcePositions
export class TenantNamespace extends Component {
  readonly kind: NamespaceKind;
  /** The namespace's name, once it and its objects stand. */
  readonly name: pulumi.Output<string>;
  readonly uid: pulumi.Output<string>;
  /** The ProjectRequest, Space, Namespace or NamespaceLabels. */
  readonly namespace: NamespaceResource;
  /** The @pulumi/kubernetes resources of separate guardrails. With bundled ones, reading it is an error. */
  readonly guardrails: Guardrails;
  /** Left out if the namespace has no object for it. */
  readonly objectSet?: ObjectSet;
  /** @internal */
  readonly guarded: GuardedResources;
  private readonly connect: () => Connection;

  constructor(
    componentName: string,
    given: TenantNamespaceArgs = {},
    { connection: shared, locate, ...opts }: ComponentOptions = {},
  ) {
    super("TenantNamespace", componentName, opts);
    const unplanned = { ...given, name: given.name ?? componentName };
    const { settings: args, warnings } = shared
      ? { settings: unplanned, warnings: [] }
      : withoutStackTrace(planNamespace)(unplanned);
    for (const warning of warnings) void pulumi.log.warn(warning, this);
    const { name, kind = "namespace", prefix = "", guardrails: mode } = args;

    // Named after the namespace, the children keep their URNs when the component is renamed.
    const childName = prefix + (typeof name === "string" ? name : componentName);
    let made = shared;
    this.connect = () => (made ??= connectionFor(args.cluster, childName, this));
    const home = { parent: this, childName, shared, connect: this.connect, locate, opts };
    const { namespace, contents, guarded, all } = makeChildren(home, args);
    this.guarded = guarded;
    if (shared === undefined) makeGate(childName, [this.guarded], args, this);

    this.kind = kind;
    this.namespace = namespace;
    this.uid = namespace.uid;
    this.objectSet = contents.set;
    this.guardrails = contents.guardrails;
    if (mode === "bundled")
      Object.defineProperty(this, "guardrails", { enumerable: false, get: refuseGuardrailsOutput });
    const standing = all.map((child) => (isPending(child) ? pulumi.output(child).apply(({ urn }) => urn) : child.urn));
    this.name = pulumi.all([namespace.name, pulumi.all(standing)]).apply(([ready]) => ready);
  }

  /** A @pulumi/kubernetes provider for the same cluster, for the program's own resources. It is made on first use. */
  get provider(): pulumi.ProviderResource {
    return this.connect().kubernetes;
  }
}
