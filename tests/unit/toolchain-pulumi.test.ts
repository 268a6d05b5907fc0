import fs from "node:fs";
import path from "node:path";
import { installPlugins, installProjectPlugin } from "../../sandbox/toolchain";
import { CONDA, GO, Machine } from "./toolchain-machine";

const PROGRAMS = ["pulumi", "pulumi-language-nodejs", "pulumi-resource-pulumi-nodejs"];
const PLUGIN_DIR = "plugins/resource-kubernetes-v4.25.0";
const PLUGIN = `${PLUGIN_DIR}/pulumi-resource-kubernetes`;

/** Installs where it is told to, and writes to HOME all the same. */
const INSTALLER = `
echo "install.sh $*" >> "$CALLS"
mkdir -p "$HOME/.pulumi"; echo edited >> "$HOME/.bashrc"
while [ "$1" != --install-root ]; do shift; done
for program in ${PROGRAMS.join(" ")}; do echo "#!/bin/sh" > "$2/bin/$program"; chmod +x "$2/bin/$program"; done`;

let machine: Machine;
beforeEach(async () => (machine = await Machine.start()));
afterEach(() => machine.stop());

const beside = (file: string | undefined) => fs.readdirSync(path.dirname(fs.realpathSync(file!)));

describe("pulumi", () => {
  test("is taken from PATH when its language host is beside the file that the link leads to", async () => {
    const [real] = PROGRAMS.map((name) => machine.program(name, "", path.join(machine.dir, "cellar")));
    fs.symlinkSync(real!, path.join(machine.bin, "pulumi"));
    expect((await machine.ensure("pulumi")).paths.pulumi).toBe(path.join(machine.bin, "pulumi"));
  });

  test("is not taken from PATH without its language host", async () => {
    machine.program("pulumi");
    await expect(machine.ensure("pulumi")).rejects.toThrow(
      /PATH: no pulumi with pulumi-language-nodejs.*answered 404.*go is not installed.*Install Pulumi .* or Go 1/s,
    );
  });

  test("comes from the installer, which cannot touch the user's home", async () => {
    machine.site.set("/install.sh", INSTALLER);
    machine.program("go", GO);
    expect(beside((await machine.ensure("pulumi")).paths.pulumi)).toEqual(PROGRAMS);
    expect(machine.calls()).toEqual([expect.stringMatching(/^install.sh --version 3.279.0 .* --no-edit-path$/)]);
    expect(fs.readdirSync(machine.home)).toEqual([".cache"]);
  });

  test("is built from pinned modules when the installer fails", async () => {
    machine.site.set("/install.sh", "exit 1");
    machine.program("go", GO);
    const { pulumi } = (await machine.ensure("pulumi")).paths;
    expect(beside(pulumi)).toEqual(PROGRAMS);
    expect(fs.readFileSync(pulumi!, "utf8")).toMatch(/CGO_ENABLED=0.*pulumi\/pkg\/v3 v3.279.0/s);
    expect(machine.calls()[0]).toContain("version.Version=v3.279.0");
  });

  test("in its oldest version has a language host beside its real file", async () => {
    machine.program("micromamba", CONDA);
    machine.program("go", GO);
    const { paths, binDirs } = await machine.ensure("pulumi-oldest");
    expect(beside(paths["pulumi-oldest"])).toEqual(PROGRAMS);
    expect(binDirs).toEqual([]);
  });
});

describe("the Kubernetes plugin", () => {
  test("is installed by Pulumi, in a home of its own, and stays off PATH", async () => {
    const body = `mkdir -p "$PULUMI_HOME/${PLUGIN_DIR}"; cp "$0" "$PULUMI_HOME/${PLUGIN}"`;
    for (const name of PROGRAMS) machine.program(name, body);
    machine.env.PULUMI_HOME = path.join(machine.home, ".pulumi");
    const { paths, binDirs } = await machine.ensure("pulumi-kubernetes");
    expect(beside(paths["pulumi-kubernetes"])).toEqual(["pulumi-resource-kubernetes"]);
    expect(binDirs).toEqual([]);
    expect(machine.calls()).toEqual([
      `pulumi plugin install resource kubernetes 4.25.0 --exact --server ${machine.url}/plugins`,
    ]);
    expect(fs.readdirSync(machine.home)).toEqual([".cache"]);
  });

  test("is built from its pinned module when Pulumi cannot download it", async () => {
    machine.program("go", GO);
    const { paths } = await machine.ensure("pulumi-kubernetes");
    expect(fs.readFileSync(paths["pulumi-kubernetes"]!, "utf8")).toContain("provider/v4 v4.0.0-20260115033456-");
    expect(machine.progress).toContain("That did not work: pulumi exited with 1");
  });
});

describe("installPlugins", () => {
  const link = (file: string) => installPlugins({ paths: { "pulumi-kubernetes": file }, binDirs: [] }, machine.home);
  const inHome = (name: string) => path.join(machine.home, name);

  test("links the program into a real folder, however many calls race", async () => {
    const plugin = machine.program("plugin");
    await Promise.all([link(plugin), link(plugin), link(plugin)]);
    expect(fs.lstatSync(inHome(PLUGIN_DIR)).isDirectory()).toBe(true);
    expect(fs.readdirSync(inHome(PLUGIN_DIR))).toHaveLength(1);
    expect(fs.readlinkSync(inHome(PLUGIN))).toBe(plugin);
  });

  test("replaces a link that leads nowhere", async () => {
    await link(path.join(machine.dir, "gone"));
    await link(machine.program("plugin"));
    expect(fs.existsSync(inHome(PLUGIN))).toBe(true);
  });

  test("leaves Pulumi's own copy, unless that is unfinished", async () => {
    const own = machine.program("pulumi-resource-kubernetes", "", inHome(PLUGIN_DIR));
    await link(machine.program("plugin"));
    expect(fs.lstatSync(own).isFile()).toBe(true);

    fs.writeFileSync(inHome(`${PLUGIN_DIR}.partial`), "");
    await link(machine.program("plugin"));
    expect(fs.lstatSync(own).isSymbolicLink()).toBe(true);
    expect(fs.existsSync(inHome(`${PLUGIN_DIR}.partial`))).toBe(false);
  });

  test("says so when the toolchain lacks the plugin", async () => {
    await expect(installPlugins({ paths: {}, binDirs: [] }, machine.home)).rejects.toThrow('Pass "pulumi-kubernetes"');
  });
});

describe("a project's own version of the plugin", () => {
  const NEWER = "plugins/resource-kubernetes-v4.34.2";

  /** Returns the plugin that the project's version leads to. */
  async function install(pulumi: string): Promise<string> {
    const sdk = path.join(machine.dir, "node_modules", "@pulumi", "kubernetes");
    fs.mkdirSync(sdk, { recursive: true });
    fs.writeFileSync(path.join(sdk, "package.json"), '{ "version": "4.34.2" }');
    const paths = { pulumi: machine.program("pulumi", pulumi), "pulumi-kubernetes": machine.program("pinned") };
    const onProgress = (line: string) => machine.progress.push(line);
    const toolchain = { paths, binDirs: [] };
    await installProjectPlugin(machine.dir, { toolchain, pulumiHome: machine.home, env: machine.env, onProgress });
    return path.basename(fs.realpathSync(path.join(machine.home, NEWER, "pulumi-resource-kubernetes")));
  }

  test("is downloaded, once", async () => {
    const download = `mkdir -p ${NEWER}; cp "$0" ${NEWER}/pulumi-resource-kubernetes`;
    await install(download);
    expect(await install(download)).toBe("pulumi-resource-kubernetes");
    expect(machine.calls()).toEqual([expect.stringContaining("plugin install resource kubernetes 4.34.2")]);
  });

  test("is stood in for by the pinned one when it cannot be downloaded, and the user is told", async () => {
    expect(await install("exit 1")).toBe("pinned");
    expect(machine.progress.at(-1)).toMatch(/4\.34\.2 could not be downloaded, so .* 4\.25\.0/);
  });
});
