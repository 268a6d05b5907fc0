import { readStackConfig, Tenancy } from "pulumi-tenancy";

export const { namespaces } = new Tenancy("tenancy", readStackConfig());
