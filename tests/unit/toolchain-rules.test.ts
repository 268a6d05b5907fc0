import { cacheRoot } from "../../sandbox/toolchain/cache";
import { publishedDigest } from "../../sandbox/toolchain/checksum";
import { withHeartbeat } from "../../sandbox/toolchain/progress";
import { proxyFor } from "../../sandbox/toolchain/proxy";
import { pathDirs } from "../../sandbox/toolchain/search";

test.each([
  [{ TENANCY_TOOLS_DIR: "/tools/", XDG_CACHE_HOME: "/xdg", HOME: "/home" }, "/tools"],
  [{ TENANCY_TOOLS_DIR: "", XDG_CACHE_HOME: "/xdg", HOME: "/home" }, "/xdg/pulumi-tenancy"],
  [{ XDG_CACHE_HOME: "relative", HOME: "/home" }, "/home/.cache/pulumi-tenancy"],
])("with %j the cache is %s", (env, root) => {
  expect(cacheRoot(env)).toBe(root);
});

test("relative folders on PATH are not searched", () => {
  expect(pathDirs({ PATH: "/a::.:bin:/b" })).toEqual(["/a", "/b"]);
});

const [A, B] = ["a".repeat(64), "b".repeat(64)];

test.each([
  [`${A.toUpperCase()}\n`, A],
  [`${B}  tool.zip\r\n${A} *./tool\r\n`, A],
  [`${B}  other-tool`, undefined],
  [`${A}\n${B}`, undefined],
  [A.slice(1), undefined],
  ["", undefined],
])("checksum listing %#", (listing, digest) => {
  expect(publishedDigest(listing, "tool")).toBe(digest);
});

test.each([
  ["https://dl.example.test", {}, "http://proxy.test:3128"],
  ["https://dl.example.test", { https_proxy: "https://lower.test" }, "https://lower.test"],
  ["https://dl.example.test", { NO_PROXY: "ample.test" }, "http://proxy.test:3128"],
  ["https://dl.example.test", { NO_PROXY: "other.test, .example.test" }, undefined],
  ["https://dl.example.test", { no_proxy: "*" }, undefined],
  ["http://dl.example.test", {}, undefined],
  ["https://127.0.0.1:8443", {}, undefined],
])("the proxy for %s with %j is %s", (url, env, proxy) => {
  expect(proxyFor(new URL(url), { HTTPS_PROXY: "proxy.test:3128", ...env })).toBe(proxy);
});

test("a long step reports a line every 20 s, and none after its end", async () => {
  jest.useFakeTimers();
  const lines: string[] = [];
  const work = () => new Promise((resolve) => setTimeout(resolve, 70_000));
  const step = withHeartbeat("Building", (line) => lines.push(line), work);
  await jest.advanceTimersByTimeAsync(200_000);
  await step;
  jest.useRealTimers();
  expect(lines).toEqual([
    "Building",
    "Building (20 s so far)",
    "Building (40 s so far)",
    "Building (1 min 0 s so far)",
  ]);
});
