export type ToolName =
  | "etcd"
  | "kube-apiserver"
  | "kube-controller-manager"
  | "kubectl"
  | "pulumi"
  | "pulumi-kubernetes"
  | "oc"
  | "actionlint"
  | "helm"
  | "pulumi-oldest"
  | "node-lts";

/** Where the tools are. Plain JSON, so it can be stored or handed to another process. */
export interface Toolchain {
  /** The absolute path of each tool's main program. */
  paths: Partial<Record<ToolName, string>>;
  /** Folders to put before PATH. They hold nothing but the tools that were asked for. */
  binDirs: string[];
}

export interface EnsureOptions {
  /** Receives whole lines of plain text, and only while something is being installed. */
  onProgress?: (line: string) => void;
  /**
   * The whole environment to search and to install in.
   * @default process.env
   */
  env?: NodeJS.ProcessEnv;
  /**
   * Whether a tool's older, packaged version may serve where the tool itself would have to be built.
   * @default false
   */
  acceptOlder?: boolean;
}

/** What a route works with. Its folders are new and empty. */
export interface Workspace {
  /** Kept after a success, at this very path. */
  dir: string;
  /** The folder inside `dir` that has to end up holding the tool's programs. */
  bin: string;
  /** Removed afterwards. */
  scratch: string;
  env: NodeJS.ProcessEnv;
  /** The path of another tool, which is installed first if it is missing. */
  need: (name: ToolName) => Promise<string>;
}

/** One way to get a tool. */
export interface Route {
  /** Completes "Installing etcd from ...". */
  source: string;
  /** It compiles the whole tool, which takes many minutes. */
  slow?: boolean;
  /** Why the route cannot be taken on this machine, if that is known without trying. */
  obstacle?: (env: NodeJS.ProcessEnv) => string | undefined;
  install: (workspace: Workspace) => Promise<void>;
}

export interface Tool {
  version: string;
  /** The main program, then those it cannot work without. */
  programs: readonly [string, ...string[]];
  /**
   * - `command`: taken from PATH, or else added to it.
   * - `plugin`: taken from PATH, and never added, since Pulumi warns about plugins that it finds there.
   * - `pinned`: wanted for its exact version, so it is neither taken from PATH nor added.
   */
  role: "command" | "plugin" | "pinned";
  routes: readonly Route[];
  /** The same programs in an older version, for `acceptOlder`. */
  older?: ToolName;
  /** What to do when every route has failed. */
  remedy: string;
}
