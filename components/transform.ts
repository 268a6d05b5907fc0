import type * as pulumi from "@pulumi/pulumi";

/**
 * Changes a child's arguments and options, in place, before it is made. `name` is the child's name in the program.
 *
 * @example
 * (args, opts) => { opts.ignoreChanges = ["spec.hard.pods"]; }
 */
export type Transform<Args> = (args: Args, opts: pulumi.CustomResourceOptions, name: string) => void;

/** A constructor's arguments, after the user's hook. */
export function transformed<Args, Options extends pulumi.CustomResourceOptions>(
  hook: Transform<Args> | undefined,
  name: string,
  args: Args,
  opts: Options,
): [string, Args, Options] {
  hook?.(args, opts, name);
  return [name, args, opts];
}
