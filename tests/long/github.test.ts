import { gitHub } from "../e2e/pipelines/events";
import { testHistory } from "../e2e/pipelines/history";

// pipelines.test.ts has the same history on GitLab.
describe("on GitHub", () => testHistory(gitHub));
