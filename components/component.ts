import * as pulumi from "@pulumi/pulumi";

/** The base of our components, which have no outputs of their own in state. */
export abstract class Component extends pulumi.ComponentResource {
  protected constructor(kind: string, name: string, opts: pulumi.ComponentResourceOptions) {
    super(`tenancy:index:${kind}`, name, {}, opts);
  }

  /**
   * Pulumi registers empty outputs for every component. That costs a step for each, and a step that is on its way when
   * a check fails ends the program with a stack trace, which buries the message.
   */
  protected override registerOutputs(outputs?: Parameters<pulumi.ComponentResource["registerOutputs"]>[0]): void {
    if (outputs !== undefined) super.registerOutputs(outputs);
  }
}
