import { type Manifest, isRecord, ownedBy } from "../objects";
import { CONFIG_VERSION, type Template, type TemplateInstance } from "./objects";

function asJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

/** Replaces `${NAME}` within strings, and a whole string `${{NAME}}` by the value read as JSON. */
function substitute(node: unknown, values: ReadonlyMap<string | undefined, string>): unknown {
  if (Array.isArray(node)) return node.map((item) => substitute(item, values));
  if (isRecord(node)) {
    return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, substitute(value, values)]));
  }
  if (typeof node !== "string") return node;
  const whole = /^\$\{\{(\w+)\}\}$/.exec(node);
  const typed = whole ? values.get(whole[1]) : undefined;
  if (typed !== undefined) return asJson(typed);
  return node.replaceAll(/\$\{(\w+)\}/g, (reference, name: string) => values.get(name) ?? reference);
}

/** The objects that an instance of a template stands for: in the instance's namespace, and owned by it. */
export function render(template: Template, instance: TemplateInstance, account = ""): Manifest[] {
  const { namespace = "" } = instance.metadata;
  const parameters = [...(template.parameters ?? []), ...(instance.spec?.parameters ?? [])];
  const values = new Map(parameters.map(({ name, value = "" }) => [name, value]));
  values.set("NAMESPACE", namespace).set("ACCOUNT", account);

  const ownerReferences = ownedBy(CONFIG_VERSION, "TemplateInstance", instance);
  return (template.resources?.manifests ?? []).map((source) => {
    const { apiVersion = "", kind = "", metadata, ...rest } = substitute(source, values) as Partial<Manifest>;
    return { apiVersion, kind, metadata: { ...metadata, namespace, ownerReferences }, ...rest };
  });
}
