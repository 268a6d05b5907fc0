import { type Sandbox, sandboxRequest } from "../../sandbox";

const BUILT_IN = /^(default$|kube-)/;
const GUARDRAILS = {
  quota: "/api/v1/resourcequotas",
  limits: "/api/v1/limitranges",
  policy: "/apis/networking.k8s.io/v1/networkpolicies",
  binding: "/apis/rbac.authorization.k8s.io/v1/rolebindings",
};

interface Metadata {
  name: string;
  namespace?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
}

async function list(sandbox: Sandbox, path: string): Promise<Metadata[]> {
  const { body } = await sandboxRequest<{ items: { metadata: Metadata }[] }>(sandbox, "admin", { path });
  return body.items.map(({ metadata }) => metadata);
}

function describeKind({ labels, annotations }: Metadata): string {
  const account = labels?.["kiosk.sh/account"];
  if (account !== undefined) return `kiosk space of the account ${account}`;
  const requester = annotations?.["openshift.io/requester"];
  return requester === undefined ? "namespace" : `OpenShift project, requested by ${requester}`;
}

/** The tenants' namespaces with their labels and guardrails, read from the cluster. */
export async function overview(sandbox: Sandbox): Promise<string> {
  const namespaces = (await list(sandbox, "/api/v1/namespaces")).filter(({ name }) => !BUILT_IN.test(name));
  const guardrails = await Promise.all(
    Object.entries(GUARDRAILS).map(async ([title, path]) => ({ title, objects: await list(sandbox, path) })),
  );
  const row = (title: string, values: string[]): string[] =>
    values.map((value, index) => `    ${(index === 0 ? title : "").padEnd(9)}${value}`);

  const lines = namespaces.flatMap((namespace) => {
    const labels = Object.entries(namespace.labels ?? {}).filter(([key]) => key !== "kubernetes.io/metadata.name");
    const inside = (objects: Metadata[]): string[] =>
      objects.filter((object) => object.namespace === namespace.name).map(({ name }) => name);
    return [
      `  ${namespace.name}: ${describeKind(namespace)}`,
      ...row(
        "label",
        labels.map(([key, value]) => `${key}=${value}`),
      ),
      ...guardrails.flatMap(({ title, objects }) => row(title, inside(objects))),
    ];
  });
  return lines.join("\n");
}
