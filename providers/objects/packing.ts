import { gunzipSync, gzipSync } from "node:zlib";

// A provider's `read` and `delete` get only the outputs, so a set's manifests are in state twice. The copy in the outputs
// and the inventory are for no human eye, and packing them takes a third off what Pulumi writes at every checkpoint.

/** JSON, gzipped, in base64. */
export function pack(value: unknown): string {
  return gzipSync(JSON.stringify(value)).toString("base64");
}

/** Whether text is anything but a list of maps in JSON. No base64 starts like one, nor does Pulumi's mask. */
export function isPacked(text: string): boolean {
  return !/^\[[{\]]/.test(text);
}

export function unpack(text: string): unknown {
  return JSON.parse(isPacked(text) ? gunzipSync(Buffer.from(text, "base64")).toString() : text);
}
