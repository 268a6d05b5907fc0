import { testModel } from "./model";

testModel([1, 2], 2, 20);
