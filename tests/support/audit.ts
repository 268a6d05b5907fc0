import { closeSync, fstatSync, openSync, readSync, statSync } from "node:fs";

const WRITE_VERBS = ["create", "update", "patch", "delete", "deletecollection"];
/** Questions that are sent as a create and store nothing. */
const REVIEW_GROUPS = ["authorization.k8s.io", "authentication.k8s.io"];

/** One request, from kube-apiserver's audit log. */
export interface AuditEvent {
  user: string;
  verb: string;
  uri: string;
  status: number;
  userAgent: string;
  group: string;
  resource?: string;
  namespace?: string;
  /** Missing for a create in an aggregated API, whose body kube-apiserver does not read. */
  name?: string;
  dryRun: boolean;
}

/** Test files share the sandbox, so narrow by namespace, or by a user that is the test's own. */
export interface AuditFilter {
  /** Requests in these namespaces, or for a cluster-scoped object of that name, such as the Namespace or Space. */
  namespace?: string | readonly string[];
  user?: string;
  resource?: string;
}

function toEvent(raw: any): AuditEvent {
  return {
    user: raw.user.username,
    verb: raw.verb,
    uri: raw.requestURI,
    status: raw.responseStatus?.code,
    userAgent: raw.userAgent ?? "",
    group: raw.objectRef?.apiGroup ?? "",
    resource: raw.objectRef?.resource,
    namespace: raw.objectRef?.namespace,
    name: raw.objectRef?.name,
    dryRun: /[?&]dryRun=/.test(raw.requestURI),
  };
}

function matches(event: AuditEvent, { namespace, user, resource }: AuditFilter): boolean {
  return (
    (namespace === undefined || [namespace].flat().includes(event.namespace ?? event.name ?? "")) &&
    (user === undefined || event.user === user) &&
    (resource === undefined || event.resource === resource)
  );
}

/** The requests that arrive from the moment this is made. */
export class AuditTrail {
  private readonly start: number;

  constructor(private readonly file: string) {
    this.start = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  }

  events(filter: AuditFilter = {}): AuditEvent[] {
    const descriptor = openSync(this.file, "a+");
    const bytes = Buffer.alloc(fstatSync(descriptor).size - this.start);
    readSync(descriptor, bytes, 0, bytes.length, this.start);
    closeSync(descriptor);
    // Either end may fall inside another test's line.
    const lines = bytes.toString().split("\n").slice(0, -1);
    return lines
      .filter((line) => line.startsWith('{"kind":"Event"'))
      .map((line) => JSON.parse(line))
      .filter((raw) => raw.stage !== "ResponseStarted")
      .map(toEvent)
      .filter((event) => matches(event, filter));
  }

  /**
   * The requests that could have stored something, whatever the answer. Reviews and dry runs are left out,
   * but for dry runs on a ProjectRequest or Space, which the servers carry out.
   */
  writes(filter: AuditFilter = {}): AuditEvent[] {
    return this.events(filter).filter(
      ({ verb, group, resource, dryRun }) =>
        WRITE_VERBS.includes(verb) &&
        !REVIEW_GROUPS.includes(group) &&
        (!dryRun || resource === "projectrequests" || resource === "spaces"),
    );
  }
}
