import { TenancyError } from "../providers/errors";
import { programError } from "../providers/program-error";

/** Wraps a function so that Pulumi shows our errors without a stack trace. */
export function plainly<A extends unknown[], R>(work: (...args: A) => R): (...args: A) => R {
  return (...args) => {
    try {
      return work(...args);
    } catch (error) {
      throw error instanceof TenancyError ? programError(error.message) : error;
    }
  };
}
