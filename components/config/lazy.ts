import { createRequire } from "node:module";

// Loaded at first use: a program with no files needs neither.

const load = createRequire(__filename);

export const yaml = (): typeof import("yaml") => load("yaml") as typeof import("yaml");
export const tinyglobby = (): typeof import("tinyglobby") => load("tinyglobby") as typeof import("tinyglobby");
