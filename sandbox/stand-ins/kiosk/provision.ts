import { poll } from "../../poll";
import type { Cluster } from "../api";
import type { Mirror } from "../mirror";
import { type List, NAMESPACES, type Namespace, namespacePath, ownedBy, withQuery } from "../objects";
import { inTurns } from "../queue";
import type { User } from "../rbac";
import { forbidden } from "../status";
import {
  ACCOUNT_LABEL,
  type Account,
  CONFIG_VERSION,
  INITIALIZING,
  type Space,
  TENANCY_GROUP,
  type TemplateInstance,
  toNamespace,
  withAccountDefaults,
} from "./objects";

const DEPLOY_TIMEOUT_MS = 30_000;

/** Makes an account's spaces: the namespace, its template instances, then the members' role binding. */
export class Provisioner {
  private readonly inTurn = inTurns();

  constructor(
    private readonly cluster: Cluster,
    private readonly instances: Mirror<TemplateInstance>,
  ) {}

  async provision(caller: User, space: Space, account: Account): Promise<Namespace> {
    const { kube, access } = this.cluster;
    const { name } = (await this.createWithinLimit(withAccountDefaults(space, account), account)).metadata;
    try {
      await this.instantiateTemplates(name, account);
      await access.grant(caller, {
        metadata: {
          generateName: `${account.metadata.name}-`,
          namespace: name,
          ownerReferences: ownedBy(CONFIG_VERSION, "Account", account),
        },
        clusterRole: account.spec?.space?.clusterRole ?? "admin",
        subjects: account.spec?.subjects,
      });
      const body = { metadata: { annotations: { [INITIALIZING]: null } } };
      return await kube.call({ method: "PATCH", path: namespacePath(name), body });
    } catch (error) {
      await kube.call({ method: "DELETE", path: namespacePath(name) });
      throw error;
    }
  }

  /** Every namespace with the account's label counts, a terminating one too. */
  private createWithinLimit(space: Space, { metadata, spec }: Account): Promise<Namespace> {
    const { kube } = this.cluster;
    const create = (): Promise<Namespace> => kube.call({ method: "POST", path: NAMESPACES, body: toNamespace(space) });
    const limit = spec?.space?.limit;
    if (limit === undefined) return create();
    return this.inTurn(metadata.name, async () => {
      const labelSelector = `${ACCOUNT_LABEL}=${metadata.name}`;
      const { items } = await kube.get<List<Namespace>>(withQuery(NAMESPACES, { labelSelector }));
      if (items.length < limit) return create();
      const why = `space limit of ${limit} reached for account ${metadata.name}`;
      throw forbidden({ group: TENANCY_GROUP, kind: "spaces" }, space.metadata.name, why);
    });
  }

  private async instantiateTemplates(namespace: string, account: Account): Promise<void> {
    for (const { metadata, spec } of account.spec?.space?.templateInstances ?? []) {
      if (!spec?.template) continue;
      const instance = await this.cluster.kube.create<TemplateInstance>({
        apiVersion: CONFIG_VERSION,
        kind: "TemplateInstance",
        metadata: { generateName: `${spec.template}-`, ...metadata, namespace },
        spec,
      });
      const { name } = instance.metadata;
      const outcome = (): TemplateInstance["status"] => this.instances.get(name, namespace)?.status;
      await poll(() => outcome()?.status !== undefined, DEPLOY_TIMEOUT_MS, 10);
      const { status, reason = "Timeout", message = "it was not deployed in time" } = outcome() ?? {};
      if (status !== "Deployed") throw new Error(`TemplateInstance '${name}' failed with ${reason}: ${message}`);
    }
  }
}
