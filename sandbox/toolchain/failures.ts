import type { Tool, ToolName } from "./types";

export interface Failure {
  source: string;
  reason: string;
}

/** The message for a tool that no route could provide: all that was tried, then the remedy. */
export function describeFailures(name: ToolName, tool: Tool, failures: readonly Failure[]): string {
  const [main, ...companions] = tool.programs;
  const wanted = companions.length > 0 ? `${main} with ${companions.join(" and ")}` : main;
  const tried = tool.role === "pinned" ? failures : [{ source: "PATH", reason: `no ${wanted}` }, ...failures];
  return [
    `Could not install ${name} ${tool.version}. Tried:`,
    ...tried.map(({ source, reason }) => `  - ${source}: ${reason.replaceAll("\n", "\n      ")}`),
    `${tool.remedy}, then run this again.`,
  ].join("\n");
}
