import { testModel } from "../e2e/faults/model";

testModel([11, 12, 13, 14, 15], 6, 30);
