import { z } from "zod";
import { PROJECT_LIMITS } from "../../users";
import type { Call, Cluster, Reply, Resource } from "../api";
import { decode, metadataSchema, optional, shaped } from "../bodies";
import { type List, NAMESPACES, type Namespace, namespacePath } from "../objects";
import { inTurns } from "../queue";
import { type User, subjectFor } from "../rbac";
import { SUCCESS, StatusError, alreadyExists, forbidden, rejectIfInvalid } from "../status";
import { createProject } from "./projects";
import {
  DESCRIPTION,
  DISPLAY_NAME,
  PROJECT_GROUP as group,
  REQUESTER,
  countedProjects,
  projectProblems,
  reservation,
} from "./rules";

const requestSchema = z.object({
  metadata: metadataSchema,
  displayName: optional(z.string()),
  description: optional(z.string()),
});

/** Project requests, with OpenShift's default template. As there, `dryRun`, labels and annotations are ignored. */
export function projectRequests({ kube, access }: Cluster): Resource {
  const inTurn = inTurns();

  const provision = async (user: User, request: z.infer<typeof requestSchema>): Promise<Reply> => {
    const { name } = request.metadata;
    const reserved = reservation(name);
    if (reserved) throw forbidden({ group, kind: "project" }, name, reserved);
    if (await kube.find<Namespace>(namespacePath(name))) throw alreadyExists({ group, kind: "project" }, name);

    const annotations = {
      [DESCRIPTION]: request.description ?? "",
      [DISPLAY_NAME]: request.displayName ?? "",
      [REQUESTER]: user.name,
    };
    const reply = await createProject(kube, { name, annotations });
    try {
      const metadata = { name: "admin", namespace: name };
      await access.grant(user, { metadata, clusterRole: "admin", subjects: [subjectFor(user)] });
    } catch (error) {
      await kube.call({ method: "DELETE", path: namespacePath(name) });
      throw error;
    }
    return reply;
  };

  const create = async (call: Call): Promise<Reply> => {
    const { user } = call;
    const request = shaped(requestSchema, decode(call));
    const { name } = request.metadata;
    rejectIfInvalid({ group, kind: "ProjectRequest" }, name, projectProblems(request.metadata));

    const limit = PROJECT_LIMITS.get(user.name);
    if (limit === undefined) return provision(user, request);
    return inTurn(user.name, async () => {
      const { items } = await kube.get<List<Namespace>>(NAMESPACES);
      if (countedProjects(items, user.name) < limit) return provision(user, request);
      const why = `user ${user.name} cannot create more than ${limit} project(s).`;
      throw forbidden({ group, kind: "projectrequests" }, name, why);
    });
  };

  const mayRequest = async ({ user }: Call): Promise<Reply> => {
    const allowed = await access.allows(user, { verb: "create", group, resource: "projectrequests" });
    if (allowed) return { code: 200, body: SUCCESS };
    const message = "You may not request a new project via this API.";
    throw new StatusError({ code: 403, reason: "Forbidden", message, details: { group, kind: "projectrequest" } });
  };

  return {
    name: "projectrequests",
    singularName: "projectrequest",
    kind: "ProjectRequest",
    columns: [],
    verbs: { create, list: mayRequest },
  };
}
