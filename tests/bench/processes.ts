import { existsSync, readFileSync, readdirSync } from "node:fs";

const SAMPLE_MS = 100;
const TICKS_PER_SECOND = 100;

/** The processes of a Pulumi command, by their command lines. The first match counts. */
const ROLE_PATTERNS = {
  provider: /cmd\/dynamic-provider|pulumi-resource-/,
  host: /pulumi-language-nodejs/,
  program: /@pulumi\/pulumi\/cmd\/run/,
  engine: /^\S*pulumi\0/,
};

export type Role = keyof typeof ROLE_PATTERNS | "other";

export interface Usage {
  /** The most that all the processes held at one time. */
  peakBytes: number;
  /** Sampled, so it misses a process's last moments, and short processes altogether. */
  cpuSeconds: Partial<Record<Role, number>>;
}

/** Empty for a process that has ended. */
function read(pid: number, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, "latin1");
  } catch {
    return "";
  }
}

function statOf(pid: number): { parent: number; cpuSeconds: number } {
  const stat = read(pid, "stat");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  return { parent: Number(fields[1]), cpuSeconds: (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND };
}

function bytesOf(status: string, field: string): number {
  return Number(new RegExp(`^${field}:\\s*(\\d+)`, "m").exec(status)?.[1] ?? 0) * 1024;
}

function roleOf(commandLine: string): Role {
  return (Object.entries(ROLE_PATTERNS).find(([, pattern]) => pattern.test(commandLine))?.[0] as Role) ?? "other";
}

/** Samples a process and its descendants until the returned function is called. Without /proc, that gives nothing. */
export function watchProcesses(root: number): () => Usage | undefined {
  if (!existsSync("/proc/self/status")) return () => undefined;
  const parents = new Map<number, number>();
  const seen = new Map<number, { role: Role; cpuSeconds: number }>();
  const usage: Usage = { peakBytes: 0, cpuSeconds: {} };
  const isOurs = (pid: number): boolean => pid === root || (parents.has(pid) && isOurs(parents.get(pid)!));

  const timer = setInterval(() => {
    const pids = readdirSync("/proc").map(Number).filter(Number.isInteger);
    for (const pid of pids) if (!parents.has(pid)) parents.set(pid, statOf(pid).parent);
    let held = 0;
    for (const pid of pids.filter(isOurs)) {
      const [commandLine, status, { cpuSeconds }] = [read(pid, "cmdline"), read(pid, "status"), statOf(pid)];
      if (commandLine === "" || Number.isNaN(cpuSeconds)) continue;
      seen.set(pid, { role: roleOf(commandLine), cpuSeconds });
      held += bytesOf(status, "VmRSS");
    }
    usage.peakBytes = Math.max(usage.peakBytes, held);
  }, SAMPLE_MS);

  return () => {
    clearInterval(timer);
    for (const { role, cpuSeconds } of seen.values()) {
      usage.cpuSeconds[role] = (usage.cpuSeconds[role] ?? 0) + cpuSeconds;
    }
    return usage;
  };
}
