// What the stub in Pulumi's state loads, as `pulumi-tenancy/provider`. Its path and this export must stay.
import { createProvider, type Provider } from "./host/dispatch";
import { engineLog, hideOurStackTraces } from "./host/log";
import { Run } from "./host/run";

hideOurStackTraces();

export const provider: Provider = createProvider(new Run(engineLog(process.argv[2])));
