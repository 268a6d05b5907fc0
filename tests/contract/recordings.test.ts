import { TestCluster } from "../support/cluster";
import { recording, replayStep } from "./replay";

describe.each([
  ["openshift", 62],
  ["kiosk", 57],
] as const)("the %s recording, on a fresh sandbox", (name, length) => {
  const steps = recording(name);
  let cluster: TestCluster;

  beforeAll(async () => {
    cluster = await TestCluster.start();
  });
  afterAll(() => cluster?.stop());

  test(`has ${length} steps`, () => expect(steps).toHaveLength(length));

  test.each(steps.map((step, index) => [index + 1, step.title, step] as const))("%i. %s", (_index, _title, step) =>
    replayStep(cluster, step),
  );
});
