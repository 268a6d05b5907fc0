export type Report = (line: string) => void;

const HEARTBEAT_MS = 20_000;

export function formatDuration(milliseconds: number): string {
  const seconds = Math.round(milliseconds / 1000);
  return seconds < 60 ? `${seconds} s` : `${Math.floor(seconds / 60)} min ${seconds % 60} s`;
}

/** Reports `step` as `work` starts, and again with the time taken for as long as it runs. */
export async function withHeartbeat<T>(step: string, report: Report, work: () => Promise<T>): Promise<T> {
  const start = Date.now();
  report(step);
  const timer = setInterval(() => report(`${step} (${formatDuration(Date.now() - start)} so far)`), HEARTBEAT_MS);
  try {
    return await work();
  } finally {
    clearInterval(timer);
  }
}
