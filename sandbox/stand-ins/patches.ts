import { isDeepStrictEqual } from "node:util";
import { z } from "zod";
import { isRecord } from "./objects";
import { StatusError, badRequest } from "./status";

/** RFC 7386. */
export function mergePatch(target: unknown, patch: unknown): unknown {
  if (!isRecord(patch)) return patch;
  const merged = new Map(Object.entries(isRecord(target) ? target : {}));
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) merged.delete(key);
    else merged.set(key, mergePatch(merged.get(key), value));
  }
  return Object.fromEntries(merged);
}

const pointer = z
  .string()
  .regex(/^(\/|$)/)
  .transform((text) => text.split("/").slice(1))
  .transform((keys) => keys.map((key) => key.replaceAll("~1", "/").replaceAll("~0", "~")));

const operations = z.array(
  z.union([
    z.object({ op: z.enum(["add", "replace", "test"]), path: pointer, value: z.json() }),
    z.object({ op: z.enum(["move", "copy"]), path: pointer, from: pointer }),
    z.object({ op: z.literal("remove"), path: pointer }),
  ]),
);

function rejected(): StatusError {
  const message = "the server rejected our request due to an error in our request";
  return new StatusError({ code: 422, reason: "Invalid", message, details: {} });
}

function valueAt(document: unknown, path: string[]): unknown {
  return path.reduce((node, key) => {
    if (typeof node !== "object" || node === null || !Object.hasOwn(node, key)) throw rejected();
    return Reflect.get(node, key) as unknown;
  }, document);
}

/** A copy of `node` in which `removed` entries at the path have made way for `added`. */
function splice(node: unknown, [key, ...rest]: string[], removed: 0 | 1, added: unknown[]): unknown {
  if (key === undefined) return added[0];
  if (rest.length > 0) return splice(node, [key], 1, [splice(valueAt(node, [key]), rest, removed, added)]);
  if (removed === 1) valueAt(node, [key]);
  if (Array.isArray(node)) {
    const index = key === "-" ? node.length : Number(key);
    if (!/^(-|\d+)$/.test(key) || index > node.length) throw rejected();
    return (node as unknown[]).toSpliced(index, removed, ...added);
  }
  if (!isRecord(node)) throw rejected();
  const others = Object.entries(node).filter(([name]) => name !== key);
  return Object.fromEntries([...others, ...added.map((value) => [key, value] as const)]);
}

/** RFC 6902. */
export function jsonPatch(target: unknown, patch: unknown): unknown {
  const parsed = operations.safeParse(patch);
  if (!parsed.success) throw badRequest("the request body is not a JSON patch");
  return parsed.data.reduce((document, step) => {
    switch (step.op) {
      case "add":
        return splice(document, step.path, 0, [step.value]);
      case "replace":
        return splice(document, step.path, 1, [step.value]);
      case "remove":
        return splice(document, step.path, 1, []);
      case "copy":
        return splice(document, step.path, 0, [valueAt(document, step.from)]);
      case "move":
        return splice(splice(document, step.from, 1, []), step.path, 0, [valueAt(document, step.from)]);
      case "test":
        if (isDeepStrictEqual(valueAt(document, step.path), step.value)) return document;
        throw rejected();
    }
  }, target);
}
