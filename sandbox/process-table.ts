import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";

function fromProc(pid: number): string | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, "utf8");
    if (stat.slice(stat.lastIndexOf(")")).startsWith(") Z")) return undefined;
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").replaceAll("\0", " ").trim();
  } catch {
    return undefined;
  }
}

function fromPs(pid: number): string | undefined {
  const { status, stdout } = spawnSync("ps", ["-ww", "-o", "stat=", "-o", "command=", "-p", String(pid)], {
    encoding: "utf8",
  });
  return status === 0 ? /^\s*[^Z\s]\S*\s+(.*)/s.exec(stdout)?.[1]?.trim() : undefined;
}

/** The command line of a process, or undefined when it has ended. A zombie has ended. */
export function commandLineOf(pid: number): string | undefined {
  return process.platform === "linux" ? fromProc(pid) : fromPs(pid);
}
