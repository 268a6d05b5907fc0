#!/usr/bin/env node
import { Command } from "commander";
import { TenancyError } from "../providers/errors";
import { readManifest } from "./manifest";
import { ignoreClosedPipes, progress } from "./output";
import { registerSandbox } from "./sandbox";

function createProgram(): Command {
  const { version, description } = readManifest();
  const program = new Command("tenancy")
    .description(description)
    .version(version)
    .showHelpAfterError("Add --help to see the options and an example.")
    .addHelpText("after", "\nExample:\n  tenancy init && tenancy sandbox up");

  // Each command loads what it needs when it runs, so that the others and --help start at once.
  registerSandbox(program);
  return program;
}

ignoreClosedPipes();
createProgram()
  .parseAsync()
  .catch((error: unknown) => {
    if (error instanceof TenancyError) progress(error.message);
    else console.error(error);
    process.exitCode = 1;
  });
