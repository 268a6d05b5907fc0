import { gunzipSync, gzipSync } from "node:zlib";

// A provider's `read` and `delete` get only the outputs, so a set's manifests are in state twice. The copy in the outputs
// and the inventory are for no human eye, and packing them takes a third off what Pulumi writes at every checkpoint.

/** JSON, gzipped, in base64. */
export function pack(value: unknown): string {
  return gzipSync(JSON.stringify(value)).toString("base64");
}

/** It also reads a plain list in JSON, which no base64 starts like. */
export function unpack(text: string): unknown {
  return JSON.parse(text.startsWith("[") ? text : gunzipSync(Buffer.from(text, "base64")).toString());
}
