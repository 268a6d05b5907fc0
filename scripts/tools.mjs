// Installs the sandbox's tools and those named as arguments, with progress, so that no test has to wait for one.
import { progress, runCommand } from "../dist/cli/output.js";
import { SANDBOX_TOOLS, ensureTools } from "../dist/sandbox/toolchain/index.js";

runCommand(() => ensureTools([...SANDBOX_TOOLS, ...process.argv.slice(2)], { onProgress: progress }));
