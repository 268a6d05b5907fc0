import { spawnSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const CI = expect.stringMatching(/^ci --include=dev /);
const BUILD = "run --silent build";
const A = { version: "1.0.0", integrity: "sha512-a" };

let dir: string;

function write(file: string, content: string | object): void {
  fs.mkdirSync(path.dirname(path.join(dir, file)), { recursive: true });
  fs.writeFileSync(path.join(dir, file), typeof content === "string" ? content : JSON.stringify(content), {
    mode: 0o755,
  });
}

const remove = (file: string) => fs.rmSync(path.join(dir, file), { recursive: true });
const lock = (packages: object) => write("package-lock.json", { packages: { "": {}, ...packages } });

/** Runs the script from another folder, with an npm that logs its calls and fails on the command `failing`. */
function bootstrap(failing = "") {
  write("calls", "");
  write("bin/npm", `#!/bin/sh\necho "$*" >> calls\necho noise\n[ "$1" != "${failing}" ]\n`);
  const { status, stdout, stderr } = spawnSync(process.execPath, [path.join(dir, "scripts/bootstrap.mjs")], {
    cwd: os.tmpdir(),
    env: { HOME: dir, PATH: path.join(dir, "bin"), NODE_ENV: "production" },
    encoding: "utf8",
  });
  const calls = fs.readFileSync(path.join(dir, "calls"), "utf8").split("\n").filter(Boolean);
  return { status, stdout, stderr, calls };
}

beforeEach(() => {
  dir = fs.mkdtempSync(path.join(os.tmpdir(), "bootstrap test-"));
  write("scripts/bootstrap.mjs", fs.readFileSync(path.join(__dirname, "../../scripts/bootstrap.mjs"), "utf8"));
  write("package.json", { engines: { node: ">=20.9" } });
  write("node_modules/a/package.json", A);
  write("node_modules/.package-lock.json", { packages: { "node_modules/a": A } });
  lock({ "node_modules/a": A, "node_modules/for-another-platform": { ...A, optional: true } });
});
afterEach(() => remove("."));

test("only builds when node_modules is current, and keeps standard output clean", () => {
  expect(bootstrap()).toMatchObject({ status: 0, stdout: "", calls: [BUILD] });
});

test.each<[string, () => void]>([
  ["node_modules is missing", () => remove("node_modules")],
  ["npm did not finish", () => remove("node_modules/.package-lock.json")],
  ["npm's record is cut off", () => write("node_modules/.package-lock.json", '{"packages":')],
  ["a package was deleted", () => remove("node_modules/a")],
  ["the lock has another version", () => lock({ "node_modules/a": { ...A, version: "1.0.1" } })],
  ["the lock has other content", () => lock({ "node_modules/a": { ...A, integrity: "sha512-b" } })],
  ["development packages were left out", () => lock({ "node_modules/a": A, "node_modules/b": { ...A, dev: true } })],
  ["the lock has dropped a package", () => lock({})],
])("installs first when %s", (_, change) => {
  change();
  expect(bootstrap()).toMatchObject({ status: 0, calls: [CI, BUILD] });
});

test("stops on a Node.js that is too old", () => {
  write("package.json", { engines: { node: ">=100.1" } });
  expect(bootstrap()).toMatchObject({ status: 1, stderr: expect.stringContaining("100.1 or later"), calls: [] });
});

test("stops on a lock file that cannot be read", () => {
  write("package-lock.json", "<<<<<<< HEAD");
  expect(bootstrap()).toMatchObject({ status: 1, stderr: expect.stringContaining("not valid JSON"), calls: [] });
});

test("does not build after a failed install", () => {
  remove("node_modules");
  expect(bootstrap("ci")).toMatchObject({ status: 1, stderr: expect.stringContaining("registry"), calls: [CI] });
});

test("fails when the build does", () => {
  expect(bootstrap("run")).toMatchObject({ status: 1, stderr: expect.stringContaining("Fix the errors above") });
});
