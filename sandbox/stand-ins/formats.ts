import type { Column } from "./api";
import type { KubeObject } from "./objects";

const META = "meta.k8s.io/v1";

type Body = Partial<KubeObject> & { items?: KubeObject[] };

function metadataOf({ metadata }: Body): object {
  return { kind: "PartialObjectMetadata", apiVersion: META, metadata };
}

function table(body: Body, columns: Column[], query: URLSearchParams): object {
  const whole = query.get("includeObject") === "Object";
  return {
    kind: "Table",
    apiVersion: META,
    metadata: body.items ? body.metadata : { resourceVersion: body.metadata?.resourceVersion },
    columnDefinitions: [
      { name: "Name", type: "string", format: "name" },
      ...columns.map(({ name }) => ({ name, type: "string" })),
    ],
    rows: (body.items ?? [body as KubeObject]).map((object) => ({
      cells: [object.metadata.name, ...columns.map((column) => column.cell(object))],
      object: whole ? object : metadataOf(object),
    })),
  };
}

/** An object or list in the form that an Accept header asks for: kubectl's table, or the garbage collector's metadata. */
export function format(body: Body, accept: string, columns: Column[], query: URLSearchParams): object {
  if (body.kind === "Status") return body;
  const choice = accept.split(",").find((type) => type.trim().startsWith("application/json"));
  switch (/;\s*as=(\w+)/.exec(choice ?? "")?.[1]) {
    case "Table":
      return table(body, columns, query);
    case "PartialObjectMetadata":
      return metadataOf(body);
    case "PartialObjectMetadataList":
      return { ...metadataOf(body), kind: "PartialObjectMetadataList", items: body.items?.map(metadataOf) };
    default:
      return body;
  }
}
