/**
 * Makes resources without Pulumi's notes of where each was made. For every resource, and for each of its dozens of
 * promises, Pulumi formats the stack of an empty Error through the source maps. That is half of a large program's time,
 * and what it stores of it, frames of this package, is a third of the state. Errors with a message keep their stacks.
 */
export function withoutSourcePositions<T>(make: () => T): T {
  const errors = Error as { prepareStackTrace?: (error: Error, frames: NodeJS.CallSite[]) => unknown };
  const format = errors.prepareStackTrace;
  errors.prepareStackTrace = (error, frames) => {
    if (error.message === "") return error.name;
    return format?.(error, frames) ?? [error, ...frames].map(String).join("\n    at ");
  };
  try {
    return make();
  } finally {
    errors.prepareStackTrace = format;
  }
}
