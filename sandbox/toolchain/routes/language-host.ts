import { LANGUAGE_HOST } from "../programs";
import { VERSIONS } from "../versions";
import type { GoRecipe } from "./go-module";

const SDK = "github.com/pulumi/pulumi/sdk/v3";
const APPDASH = "github.com/pulumi/appdash";

const APPDASH_ROOT = `package appdash

import fork "${APPDASH}"

type Collector = fork.Collector
type MemoryStore = fork.MemoryStore

var NewLocalCollector = fork.NewLocalCollector
var NewMemoryStore = fork.NewMemoryStore
var NewRemoteCollector = fork.NewRemoteCollector
var NewServer = fork.NewServer
`;

const APPDASH_TRACER = `package opentracing

import fork "${APPDASH}/opentracing"

var NewTracer = fork.NewTracer
`;

const LUSER = `package luser

import "os/user"

var Current = user.Current
`;

/**
 * Pulumi's Node.js language host. Not every module proxy has three of its old dependencies, so it gets a later go-git,
 * Pulumi's own fork of appdash, and Go's `os/user`.
 */
export const LANGUAGE_HOST_RECIPE: GoRecipe = {
  program: LANGUAGE_HOST,
  requires: {
    [SDK]: VERSIONS.languageHost,
    "github.com/go-git/go-git/v5": "5.19.4",
    [APPDASH]: "0.0.0-20231130102222-75f619a67231",
  },
  substitutes: {
    "sourcegraph.com/sourcegraph/appdash": {
      files: { "appdash.go": APPDASH_ROOT, "opentracing/tracer.go": APPDASH_TRACER },
    },
    "github.com/tweekmonster/luser": { files: { "luser.go": LUSER } },
  },
  main: { package: `${SDK}/nodejs/cmd/${LANGUAGE_HOST}` },
};
