export const LANGUAGE_HOST = "pulumi-language-nodejs";
export const DYNAMIC_PROVIDER_LAUNCHER = "pulumi-resource-pulumi-nodejs";
export const PULUMI_PROGRAMS = ["pulumi", LANGUAGE_HOST, DYNAMIC_PROVIDER_LAUNCHER] as const;
export const KUBERNETES_PLUGIN = "pulumi-resource-kubernetes";
