import { KUBERNETES_PLUGIN } from "../programs";
import { VERSIONS } from "../versions";
import type { GoRecipe } from "./go-module";

const PROVIDER = "github.com/pulumi/pulumi-kubernetes/provider/v4";

/** The plugin's own `main` embeds generated schemas that its module lacks. The Node.js SDK does not need them. */
const PLUGIN_MAIN = `package main

import "${PROVIDER}/pkg/provider"

func main() { provider.Serve("kubernetes", "${VERSIONS.kubernetesPlugin}", []byte("{}"), []byte("{}")) }
`;

/** The plugin uses one file of Flux's package, with the major version of structured-merge-diff that it has itself. */
function fluxPatches({ "patch.go": source = "" }: Record<string, string>): Record<string, string> {
  return { "patch.go": source.replace("structured-merge-diff/v6", "structured-merge-diff/v4") };
}

/**
 * Pulumi's Kubernetes plugin. Not every module proxy has six of its dependencies in the versions that it asks for.
 * Two of the later ones come as substitutes, since their own requirements would move Kubernetes' and Pulumi's libraries.
 */
export const KUBERNETES_PLUGIN_RECIPE: GoRecipe = {
  program: KUBERNETES_PLUGIN,
  requires: { [PROVIDER]: VERSIONS.kubernetesPluginModule },
  replaces: {
    "github.com/pgavlin/fx/v2": "2.0.12",
    "github.com/pulumi/pulumi-kubernetes/sdk/v4": "4.22.2",
    "github.com/theory/jsonpath": "0.12.3",
    "golang.org/x/exp": "0.0.0-20261009195045-ca0d7ba23607",
  },
  substitutes: {
    "github.com/fluxcd/pkg/ssa": { version: "0.78.0", adapt: fluxPatches },
    "github.com/pulumi/esc": { version: "0.26.0" },
  },
  main: { source: PLUGIN_MAIN },
  stamp: `${PROVIDER}/pkg/version.Version=v${VERSIONS.kubernetesPlugin}`,
};
