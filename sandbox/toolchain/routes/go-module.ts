import { mkdtemp, writeFile } from "node:fs/promises";
import path from "node:path";
import { run } from "../run";
import { findProgram, pathDirs } from "../search";
import type { Workspace } from "../types";
import { VERSIONS } from "../versions";

export interface GoRecipe {
  program: string;
  /** Module paths with their versions. */
  requires: Record<string, string>;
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
  await writeFile(path.join(cwd, "go.mod"), goMod(recipe.requires));
  if ("source" in recipe.main) await writeFile(path.join(cwd, "main.go"), recipe.main.source);

  const native = { ...env, CGO_ENABLED: "0", GOWORK: "off", GOOS: undefined, GOARCH: undefined, GOTMPDIR: scratch };
  const go: Go = (...args) => run("go", args, { cwd, env: native, minutes: 60 });
  const ldflags = recipe.stamp ? `-s -w -X ${recipe.stamp}` : "-s -w";
  const target = "package" in recipe.main ? recipe.main.package : ".";
  await go("build", "-mod=mod", "-buildvcs=false", "-ldflags", ldflags, "-o", path.join(bin, recipe.program), target);
  return go;
}

function goMod(requires: GoRecipe["requires"]): string {
  const lines = Object.entries(requires).map(([module, version]) => `require ${module} v${version}`);
  return ["module tenancy/build", `go ${VERSIONS.go}`, ...lines, ""].join("\n");
}
