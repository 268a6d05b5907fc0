import { setTimeout as pause } from "node:timers/promises";
import type { Layout } from "../layout";
import { isLocked } from "../lock";
import { type ProcessRecord, readProcesses, stopProcesses } from "../processes";

const INTERVAL_MS = 500;

/**
 * Returns, with the other servers stopped, once nobody could stop them any more:
 * the folder was removed by hand, or the command that started them was killed half-way.
 */
export async function stopWhenAbandoned(layout: Layout): Promise<void> {
  let others: ProcessRecord[] = [];
  for (;;) {
    await pause(INTERVAL_MS);
    // The lock is read first, because a start records its success before it lets go.
    const starting = isLocked(layout);
    const { ready, servers } = readProcesses(layout);
    const listed = servers.some(({ pid }) => pid === process.pid);
    if (listed) others = servers.filter(({ pid }) => pid !== process.pid);
    if (!listed || !(ready || starting)) return stopProcesses(layout, others);
  }
}
