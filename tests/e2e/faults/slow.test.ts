import { type Rule, apiFailure } from "../../support/fault-proxy";
import { sharedCluster } from "../support";
import { Driver } from "./driver";
import { OWNING_KINDS, declare, isCreate, makerOf, markedFor, patchByHand, proxyStarter, uidOf } from "./world";

const cluster = sharedCluster();
const startProxy = proxyStarter();
const TENANT_KINDS = ["ProjectRequest", "Space"] as const;

/** From the create on, refuses what the caller asks in a namespace for a time, as RBAC that lags does. */
function lateAccess(name: string, ms: number, only = /./): Rule {
  let created: number | undefined;
  return (seen) => {
    if (isCreate(seen)) created ??= seen.at;
    if (created === undefined || seen.at > created + ms || !seen.path.includes(name) || !only.test(seen.path)) return;
    return apiFailure(403, `forbidden: User "dev-a" cannot get resource "it" in the namespace "${name}"`);
  };
}

test.concurrent.each([
  ["ProjectRequest", "access", /./],
  ["Space", "access", /./],
  ["ProjectRequest", "right to write the marker", /rolebindings/],
] as const)("a %s whose %s arrives 10 s after the create is waited for", async (kind, _what, only) => {
  const web = await declare(kind);
  const proxy = await startProxy(lateAccess(web.name, 10_000, only));
  const driver = new Driver({ as: "dev-a", server: proxy.server });
  await driver.up({ web });
  expect(proxy.broken.length).toBeGreaterThan(0);
  expect(await markedFor(web.name)).toBe(driver.stack);
});

test.concurrent.each(TENANT_KINDS)("a %s whose access comes too late stays in state for the next run", async (kind) => {
  const web = await declare(kind);
  const proxy = await startProxy(lateAccess(web.name, Infinity));
  const driver = new Driver({ as: "dev-a", server: proxy.server, timeouts: { access: 3 } });
  expect((await driver.tryUp({ web })).errors).toEqual([expect.stringMatching(/in 3 s[^]*timeouts.access/)]);
  expect(driver.state.web?.id).toBe(await uidOf(web.name));

  proxy.reset();
  expect((await driver.up({ web })).steps).toEqual(["update web"]);
  expect([await markedFor(web.name), driver.state.web?.outputs.origin]).toEqual([driver.stack, "made"]);
});

test.concurrent.each(OWNING_KINDS)(
  "the delete of a %s names what holds it, and ends when the name is free",
  async (kind) => {
    const web = await declare(kind);
    const driver = new Driver();
    await driver.up({ web });
    await patchByHand(web.name, { finalizers: ["example.com/backup"] });
    driver.machine.env.TENANCY_DELETE_TIMEOUT = "1";
    const { errors } = await driver.tryUp({});
    expect(errors).toEqual([expect.stringMatching(/after 1 s.*example.com\/backup[^]*TENANCY_DELETE_TIMEOUT/)]);
    expect(driver.state.web).toBeDefined();

    await patchByHand(web.name, { finalizers: [] });
    delete driver.machine.env.TENANCY_DELETE_TIMEOUT;
    await driver.destroy();
    expect(await cluster.namespace(web.name)).toBeUndefined();
  },
);

test.concurrent("a finalizer on something inside the namespace is named too", async () => {
  const web = await declare("Namespace");
  const driver = new Driver({ timeouts: { delete: 2 } });
  await driver.up({ web });
  const maps = `/api/v1/namespaces/${web.name}/configmaps`;
  await cluster.ok("admin", "POST", maps, { metadata: { name: "held", finalizers: ["example.com/inner"] } });
  // The namespace's controller takes some seconds to say what is left.
  let errors: string[] = [];
  for (let tries = 0; tries < 30 && !errors.join().includes("inner"); tries++) ({ errors } = await driver.tryUp({}));
  expect(errors).toEqual([expect.stringContaining("example.com/inner")]);
  await cluster.ok("admin", "PATCH", `${maps}/held`, { metadata: { finalizers: [] } });
});

test.concurrent.each(OWNING_KINDS)("destroy followed at once by up makes a new %s", async (kind) => {
  const web = await declare(kind, {}, { limit: 1 });
  const driver = new Driver({ as: makerOf(kind) });
  await driver.up({ web });
  const old = await uidOf(web.name);
  await driver.destroy();
  await driver.up({ web });
  expect(driver.state.web).toMatchObject({ id: await uidOf(web.name), outputs: { origin: "made" } });
  expect(driver.state.web?.id).not.toBe(old);
});
