export type { AuditEvent, AuditFilter, AuditTrail } from "../../support/audit";
export { type Caller, TestCluster, eventually } from "../../support/cluster";
export { buildRelease } from "../../support/release";
export {
  CHECKOUT,
  TENANCY_BIN,
  numbered,
  removeFolder,
  scratchFolder,
  unique,
  writeFiles,
} from "../../support/scratch";
export { story } from "../../support/story";
export { type Run, STACK_TRACE, type Step } from "./run";
export { sharedCluster } from "./shared";
export { type RunOptions, type Running, type StackConfig, type StackOptions, TestStack } from "./stack";
