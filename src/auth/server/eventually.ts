// Most checks know their answer at once, and a promise for each would cost more than the check.

/** A value, at once if it is known. */
export type Eventually<Value> = Value | PromiseLike<Value>;

/** Whether a value is still to come. Query builders give thenables that are no `Promise`. */
function isPending<Value>(value: Eventually<Value>): value is PromiseLike<Value> {
  return typeof value === "object" && value !== null && "then" in value && typeof value.then === "function";
}

/** Gives `next` the value, without waiting if it is already there. */
export function andThen<Value, Result>(
  value: Eventually<Value>,
  next: (value: Value) => Result | Promise<Result>,
): Result | Promise<Result> {
  return isPending(value) ? Promise.resolve(value).then(next) : next(value);
}
