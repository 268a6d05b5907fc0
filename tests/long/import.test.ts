import { importRoundTrip } from "../e2e/support/import-round-trip";

test.each(["admin", "dev-b"] as const)(
  "%s imports 300 mixed namespaces, and nothing changes",
  (user) => importRoundTrip(user, 300, { PULUMI_SKIP_CHECKPOINTS: "true" }),
  30 * 60_000,
);
