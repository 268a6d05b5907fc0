import * as pulumi from "@pulumi/pulumi";

// What can be told of an input before it resolves.

export function isPending<T>(value: unknown): value is pulumi.Output<T> | Promise<T> {
  return pulumi.Output.isInstance(value) || value instanceof Promise;
}

/** Whether a value holds no output or promise, at any depth. */
export function isPlain(value: unknown): boolean {
  return !isPending(value) && (typeof value !== "object" || value === null || Object.values(value).every(isPlain));
}

/** Whether a setting is left out, or is known to be empty. */
export function isUnset(value: unknown): boolean {
  if (value == null) return true;
  const isContainer = Array.isArray(value) || Object.getPrototypeOf(value) === Object.prototype;
  return isContainer && Object.keys(value).length === 0;
}
