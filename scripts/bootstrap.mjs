// Makes a checkout ready to run: checks Node.js, installs the locked dependencies if need be, and builds.
// It runs before anything is installed, so it imports nothing but Node.js's own modules.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import path from "node:path";
import { fileURLToPath } from "node:url";

const ROOT = fileURLToPath(new URL("..", import.meta.url));

function readJson(...segments) {
  try {
    return JSON.parse(readFileSync(path.join(ROOT, ...segments), "utf8"));
  } catch {
    return undefined;
  }
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function isAtLeast(version, minimum) {
  return version.localeCompare(minimum, "en", { numeric: true }) >= 0;
}

/**
 * Why node_modules has to be installed, or undefined if it is current. `installed` is npm's record of the tree, which
 * it writes last. Contents are compared rather than dates, which every `git checkout` changes.
 */
function installReason(locked, installed, isPresent) {
  if (!installed) return "node_modules is missing or incomplete";
  for (const [location, wanted] of Object.entries(locked)) {
    const found = installed[location];
    // The empty location is the project itself, and most optional packages are for other platforms.
    if (location === "" || (!found && wanted.optional)) continue;
    if (!found || !isPresent(location)) return `${location} is missing`;
    if (found.version !== wanted.version || found.integrity !== wanted.integrity) return `${location} is out of date`;
  }
  const extra = Object.keys(installed).find((location) => !(location in locked));
  return extra && `${extra} is not in package-lock.json`;
}

/** Runs npm with its output on standard error, which leaves standard output to the command that follows. */
function npm(args, remedy) {
  const { status, error } = spawnSync("npm", args, { cwd: ROOT, stdio: ["ignore", 2, 2] });
  if (error) fail(`Could not run npm: ${error.message}\nInstall npm, which comes with Node.js, and put it on PATH.`);
  if (status !== 0) fail(`"npm ${args.join(" ")}" failed. ${remedy}`);
}

function readOrFail(file) {
  return readJson(file) ?? fail(`${file} is missing or is not valid JSON. Restore it with "git restore ${file}".`);
}

const minimum = readOrFail("package.json").engines.node.replace(/^\D+/, "");
if (!isAtLeast(process.versions.node, minimum)) {
  fail(`This is Node.js ${process.versions.node}, and ${minimum} or later is needed. Get it from https://nodejs.org.`);
}

const reason = installReason(
  readOrFail("package-lock.json").packages,
  readJson("node_modules", ".package-lock.json")?.packages,
  (location) => existsSync(path.join(ROOT, location, "package.json")),
);
if (reason) {
  console.error(`Installing dependencies: ${reason}`);
  // No dependency needs its install script, and that of @pulumi/kubernetes would write to ~/.pulumi.
  npm(
    ["ci", "--include=dev", "--include=optional", "--include=peer", "--ignore-scripts", "--no-audit", "--no-fund"],
    "Check that the npm registry can be reached, then run this again.",
  );
}
npm(["run", "--silent", "build"], "Fix the errors above, then run this again.");
