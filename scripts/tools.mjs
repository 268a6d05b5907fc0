// Installs the tests' tools and those named as arguments, with progress, so that no test has to wait for one.
import { progress, runCommand } from "../dist/cli/output.js";
import { TEST_TOOLS, ensureTools } from "../dist/sandbox/toolchain/index.js";

runCommand(() => ensureTools([...TEST_TOOLS, ...process.argv.slice(2)], { onProgress: progress }));
