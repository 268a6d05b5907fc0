import type { Cluster } from "../api";
import { type Namespace, namespacePath } from "../objects";
import { workQueue } from "../queue";
import { ORIGIN_FINALIZER } from "./rules";

function awaitsRelease({ metadata, spec }: Namespace): boolean {
  const finalizers = spec?.finalizers ?? [];
  return (
    Boolean(metadata.deletionTimestamp) && finalizers.includes(ORIGIN_FINALIZER) && !finalizers.includes("kubernetes")
  );
}

/** Takes OpenShift's finalizer off a deleted project, once Kubernetes has emptied it. */
export function runFinalizer({ kube, namespaces }: Cluster): void {
  const release = workQueue(async (name) => {
    const namespace = namespaces.get(name);
    if (!namespace || !awaitsRelease(namespace)) return;
    const finalizers = namespace.spec?.finalizers?.filter((finalizer) => finalizer !== ORIGIN_FINALIZER);
    const body = { ...namespace, spec: { finalizers } };
    await kube.call({ method: "PUT", path: `${namespacePath(name)}/finalize`, body });
  });
  namespaces.subscribe((namespace) => {
    if (awaitsRelease(namespace)) release(namespace.metadata.name);
  });
}
