import { fit } from "./markdown/fit";
import { sectionsOf } from "./markdown/sections";
import { code, escapeUnits } from "./markdown/text";
import type { Report } from "./report";

/** GitHub takes 65,536 characters in a comment. The rest is for what a pipeline adds. */
export const MOST_CHARACTERS = 64_000;

export function renderMarkdown(report: Report): string {
  const stack = report.stack === null ? "" : `Stack ${code(report.stack, 200)}: `;
  const fresh = report.newStack ? "\n\nThe stack has no state yet." : "";
  const head = `**${stack}${report.summary}**${fresh}`;
  return `${head}${fit(sectionsOf(report), MOST_CHARACTERS - head.length - 1)}\n`;
}

/** JSON leaves some controls and the direction marks as they are, and a terminal would act on them. */
export function renderJson(report: Report): string {
  return `${JSON.stringify(report, null, 2).replace(/[\u007f-\u009f\p{Cf}\p{Zl}\p{Zp}]/gu, escapeUnits)}\n`;
}
