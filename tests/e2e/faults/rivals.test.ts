import { eventually, sharedCluster } from "../support";
import { Driver } from "./driver";
import {
  OWNING_KINDS,
  bindingsOf,
  declare,
  deleteByHand,
  isCreate,
  makeByHand,
  makerOf,
  markedFor,
  proxyStarter,
  titleOf,
  titled,
  uidOf,
} from "./world";

const cluster = sharedCluster();
const startProxy = proxyStarter();

async function expectOneWinner(name: string, drivers: Driver[], errors: string[][]): Promise<void> {
  const winners = drivers.filter((_, index) => errors[index]!.length === 0);
  expect(winners.map(({ stack }) => stack)).toEqual([await markedFor(name)]);
  const [winner, uid] = [winners[0]!, await uidOf(name)];
  for (const loser of drivers) if (loser !== winner) await loser.destroy();
  expect([await uidOf(name), await markedFor(name), await titleOf(name)]).toEqual([uid, winner.stack, winner.stack]);
  expect(winner.state.web?.id).toBe(uid);
}

test.concurrent.each([
  ["Namespace", "admin", "admin"],
  ["ProjectRequest", "dev-a", "dev-a"],
  ["ProjectRequest", "dev-a", "dev-b"],
  ["Space", "dev-a", "dev-a"],
  ["Space", "dev-a", "dev-b"],
] as const)("of two stacks that create one %s at once, as %s and %s, one wins", async (kind, ...users) => {
  const web = await declare(kind);
  // Neither create is let through before both have arrived.
  const proxy = await startProxy(async (seen) => {
    if (isCreate(seen)) await eventually(() => expect(proxy.seen.filter(isCreate).length).toBeGreaterThan(1));
  });
  const drivers = users.map((as) => new Driver({ as, server: proxy.server, timeouts: { access: 5 } }));
  const outcomes = await Promise.all(drivers.map((driver) => driver.tryUp({ web: titled(web, driver.stack) })));
  await expectOneWinner(
    web.name,
    drivers,
    outcomes.map(({ errors }) => errors),
  );
});

test.concurrent.each(OWNING_KINDS)("one wins too when the %s's maker stalls before its marker", async (kind) => {
  const web = await declare(kind, { overwrite: true });
  const rival = new Driver({ as: makerOf(kind) });
  let rivalErrors: string[] | undefined;
  const proxy = await startProxy(async ({ method, path }) => {
    if (method !== "POST" || path !== bindingsOf(web.name)) return;
    rivalErrors ??= (await rival.tryUp({ web: titled(web, rival.stack) })).errors;
  });
  const maker = new Driver({ as: makerOf(kind), server: proxy.server });
  const { errors } = await maker.tryUp({ web: titled(web, maker.stack) });
  await expectOneWinner(web.name, [maker, rival], [errors, rivalErrors!]);
});

test.concurrent("of two stacks that adopt one namespace at once, one wins", async () => {
  const web = await declare("Namespace", { adopt: true, onRemove: "delete" });
  await makeByHand(web, "admin");
  const markers = () => proxy.seen.filter(({ method, path }) => method === "POST" && path === bindingsOf(web.name));
  const proxy = await startProxy(async (seen): Promise<void> => {
    if (markers().includes(seen)) await eventually(() => expect(markers().length).toBeGreaterThan(1));
  });
  const drivers = [1, 2].map(() => new Driver({ server: proxy.server }));
  const outcomes = await Promise.all(drivers.map((driver) => driver.tryUp({ web: titled(web, driver.stack) })));
  await expectOneWinner(
    web.name,
    drivers,
    outcomes.map(({ errors }) => errors),
  );
});

test.concurrent.each([...OWNING_KINDS, "NamespaceLabels"] as const)(
  "a %s that somebody deleted and made again is neither patched nor deleted, even with its marker restored",
  async (kind) => {
    const owning = kind !== "NamespaceLabels";
    const web = await declare(kind, owning ? { onRemove: "delete" } : {});
    if (!owning) await makeByHand(web, "admin");
    const driver = new Driver();
    await driver.up({ web: titled(web, "Ours") });
    const deployed = structuredClone(driver.state);
    const marker = await cluster.find(`${bindingsOf(web.name)}/tenancy-owner`);
    await deleteByHand(web.name);
    const uid = await makeByHand(web, "dev-b", "Ours");
    if (owning) {
      const { name, annotations } = marker.metadata;
      await cluster.ok("admin", "POST", bindingsOf(web.name), {
        roleRef: marker.roleRef,
        metadata: { name, annotations },
      });
    }

    const audit = cluster.audit();
    const edited = { web: titled(web, "Edited") };
    expect((await driver.tryUp(edited)).errors).toEqual([expect.stringContaining("another of that name")]);
    await driver.destroy();
    driver.state = deployed;
    expect((await driver.refresh()).warnings).toEqual([expect.stringContaining("another of that name")]);
    expect((await driver.tryUp(edited)).errors).toEqual([expect.stringMatching(owning ? /adopt/ : /overwrite/)]);
    expect(audit.writes({ namespace: web.name })).toEqual([]);
    expect([await uidOf(web.name), await titleOf(web.name)]).toEqual([uid, "Ours"]);
  },
);
