import { setTimeout as pause } from "node:timers/promises";

/** Asks until the answer is yes or the time is up, and says which. An error from `holds` ends the wait. */
export async function poll(
  holds: () => boolean | Promise<boolean>,
  timeoutMs: number,
  intervalMs = 50,
): Promise<boolean> {
  const deadline = Date.now() + timeoutMs;
  while (!(await holds())) {
    if (Date.now() >= deadline) return false;
    await pause(intervalMs);
  }
  return true;
}
