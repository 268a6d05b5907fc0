import * as pulumi from "@pulumi/pulumi";
import { outputOf } from "../../components/inputs";

const resolved = (output: any) => Promise.all([output.promise(), output.isKnown, output.isSecret]);

test.each<[string, () => unknown]>([
  ["plain values", () => ({ a: [1, null, { b: "" }], c: false })],
  [
    "outputs and promises at any depth",
    () => ({ a: [pulumi.output({ b: Promise.resolve(1) }), { c: Promise.resolve([2]) }] }),
  ],
  ["an output alone", () => pulumi.output([1, 2])],
  ["a secret", () => ({ a: "open", b: [pulumi.secret("hidden")] })],
])("outputOf gives what pulumi.output gives, for %s", async (_name, value) => {
  expect(await resolved(outputOf(value()))).toEqual(await resolved(pulumi.output(value())));
});
