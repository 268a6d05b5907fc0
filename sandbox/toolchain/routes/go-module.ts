import { mkdir, mkdtemp, readFile, readdir, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../run";
import { findProgram, pathDirs } from "../search";
import type { Workspace } from "../types";
import { VERSIONS } from "../versions";

type Files = Record<string, string>;

/** Files of our own, or the sources of a published version, perhaps narrowed or edited. */
type Substitute = { files: Files } | { version: string; adapt?: (sources: Files) => Files };

export interface GoRecipe {
  program: string;
  /** Module paths with their versions. */
  requires: Record<string, string>;
  /** Dependencies to take in another version than is asked for. */
  replaces?: Record<string, string>;
  /** Dependencies whose place a local module takes, which requires nothing itself. */
  substitutes?: Record<string, Substitute>;
  /** The package to build, or the source of a `main` package of our own. */
  main: { package: string } | { source: string };
  /** The variable that the program reads its version from, and its value. */
  stamp?: string;
}

/** Runs a `go` command in a module and returns what it printed. */
export type Go = (...args: string[]) => Promise<string>;

export function missingGo(env: NodeJS.ProcessEnv): string | undefined {
  return findProgram("go", pathDirs(env)) ? undefined : "go is not installed";
}

/**
 * Builds a program into the workspace. Pulumi's modules have `replace` lines, which `go install` refuses, so each is
 * built from a small module that requires it.
 */
export async function goBuild(recipe: GoRecipe, { bin, scratch, env }: Workspace): Promise<Go> {
  const cwd = await mkdtemp(path.join(scratch, "module-"));
  const native = { ...env, CGO_ENABLED: "0", GOWORK: "off", GOOS: undefined, GOARCH: undefined, GOTMPDIR: scratch };
  const go: Go = (...args) => run("go", args, { cwd, env: native, minutes: 60 });
  for (const [name, text] of Object.entries(await moduleFiles(recipe, go))) {
    await mkdir(path.dirname(path.join(cwd, name)), { recursive: true });
    await writeFile(path.join(cwd, name), text);
  }

  const ldflags = recipe.stamp ? `-s -w -X ${recipe.stamp}` : "-s -w";
  const target = "package" in recipe.main ? recipe.main.package : ".";
  await go("build", "-mod=mod", "-buildvcs=false", "-ldflags", ldflags, "-o", path.join(bin, recipe.program), target);
  return go;
}

/** The files of the module that a program is built from, by their paths. */
export async function moduleFiles(
  { requires, replaces = {}, substitutes = {}, main }: GoRecipe,
  go: Go,
): Promise<Files> {
  const files: Files = "source" in main ? { "main.go": main.source } : {};
  const lines = [
    ...Object.entries(requires).map(([module, version]) => `require ${module} v${version}`),
    ...Object.entries(replaces).map(([module, version]) => `replace ${module} => ${module} v${version}`),
  ];
  for (const [module, substitute] of Object.entries(substitutes)) {
    const folder = path.posix.basename(module);
    lines.push(`replace ${module} => ./${folder}`);
    const sources = { ...(await sourcesOf(module, substitute, go)), "go.mod": goMod(module, []) };
    for (const [name, text] of Object.entries(sources)) files[`${folder}/${name}`] = text;
  }
  return { ...files, "go.mod": goMod("tenancy/build", lines) };
}

async function sourcesOf(module: string, substitute: Substitute, go: Go): Promise<Files> {
  if ("files" in substitute) return substitute.files;
  const download = await go("mod", "download", "-json", `${module}@v${substitute.version}`);
  const { Dir: dir } = JSON.parse(download) as { Dir: string };
  const sources: Files = {};
  for (const name of await readdir(dir, { recursive: true })) {
    if (name.endsWith(".go")) sources[name] = await readFile(path.join(dir, name), "utf8");
  }
  return substitute.adapt?.(sources) ?? sources;
}

function goMod(module: string, lines: string[]): string {
  return [`module ${module}`, `go ${VERSIONS.go}`, ...lines, ""].join("\n");
}
