import { mkdir, mkdtemp, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../run";
import { findProgram, pathDirs } from "../search";
import type { Workspace } from "../types";
import { VERSIONS } from "../versions";

export interface GoRecipe {
  program: string;
  /** Module paths with their versions. */
  requires: Record<string, string>;
  /** Modules of our own that take the place of dependencies: their paths, each with its files. */
  substitutes?: Record<string, Record<string, string>>;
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
  for (const [name, text] of Object.entries(moduleFiles(recipe))) {
    await mkdir(path.dirname(path.join(cwd, name)), { recursive: true });
    await writeFile(path.join(cwd, name), text);
  }

  const native = { ...env, CGO_ENABLED: "0", GOWORK: "off", GOOS: undefined, GOARCH: undefined, GOTMPDIR: scratch };
  const go: Go = (...args) => run("go", args, { cwd, env: native, minutes: 60 });
  const ldflags = recipe.stamp ? `-s -w -X ${recipe.stamp}` : "-s -w";
  const target = "package" in recipe.main ? recipe.main.package : ".";
  await go("build", "-mod=mod", "-buildvcs=false", "-ldflags", ldflags, "-o", path.join(bin, recipe.program), target);
  return go;
}

/** The files of the module that a program is built from, by their paths. */
export function moduleFiles({ requires, substitutes = {}, main }: GoRecipe): Record<string, string> {
  const files: Record<string, string> = "source" in main ? { "main.go": main.source } : {};
  const lines = Object.entries(requires).map(([module, version]) => `require ${module} v${version}`);
  for (const [module, sources] of Object.entries(substitutes)) {
    const folder = path.posix.basename(module);
    lines.push(`replace ${module} => ./${folder}`);
    for (const [name, text] of Object.entries({ "go.mod": goMod(module, []), ...sources })) {
      files[`${folder}/${name}`] = text;
    }
  }
  return { ...files, "go.mod": goMod("tenancy/build", lines) };
}

function goMod(module: string, lines: string[]): string {
  return [`module ${module}`, `go ${VERSIONS.go}`, ...lines, ""].join("\n");
}
