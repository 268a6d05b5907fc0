import { parsers } from "prettier/plugins/markdown";

const STRUCTURE = ["root", "heading", "paragraph", "list", "listItem", "strong"];
const CODE = ["inlineCode", "code"];

/** What a forge would act on: nodes beyond the report's own layout, and mentions, references and links in plain text. */
export async function liveMarkup(markdown: string): Promise<string[]> {
  const found: string[] = markdown.match(/[^\P{Cc}\n]|\p{Cf}/gu) ?? [];
  const walk = (node: any): void => {
    if (node.type === "text") found.push(...(node.value.match(/[@#<>&[\]\\`*_~$]|:\w+:|\w\.\w|\/\//g) ?? []));
    else if (STRUCTURE.includes(node.type)) node.children.forEach(walk);
    else if (!CODE.includes(node.type)) found.push(node.type);
  };
  walk(await parsers.markdown.parse(markdown, {} as any));
  return found;
}

/** Where a page's links, images and link definitions lead. */
export async function linksIn(markdown: string): Promise<string[]> {
  const urlsOf = (node: any): string[] => [node.url ?? [], ...(node.children ?? []).map(urlsOf)].flat();
  return urlsOf(await parsers.markdown.parse(markdown, {} as any));
}
