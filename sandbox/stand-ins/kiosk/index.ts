import type { Api, Cluster } from "../api";
import { Mirror } from "../mirror";
import { runAccountController } from "./account-controller";
import { accounts } from "./accounts";
import {
  ACCOUNTS,
  type Account,
  CONFIG_VERSION,
  KIOSK_VERSION,
  TEMPLATES,
  TENANCY_GROUP,
  type Template,
  type TemplateInstance,
} from "./objects";
import { Provisioner } from "./provision";
import { spaces } from "./spaces";
import { runTemplateController } from "./template-controller";

/** Starts the stand-in for kiosk: its controllers and its tenancy API. */
export function startKiosk(cluster: Cluster): Api {
  const stored = new Mirror<Account>(cluster.kube, ACCOUNTS);
  const templates = new Mirror<Template>(cluster.kube, TEMPLATES);
  const instances = new Mirror<TemplateInstance>(cluster.kube, `/apis/${CONFIG_VERSION}/templateinstances`);
  runAccountController(cluster, stored);
  runTemplateController(cluster, templates, instances);
  return {
    group: TENANCY_GROUP,
    version: KIOSK_VERSION,
    resources: [accounts(cluster), spaces(cluster, new Provisioner(cluster, instances))],
    mirrors: [stored, templates, instances, cluster.namespaces, ...cluster.access.mirrors],
  };
}
