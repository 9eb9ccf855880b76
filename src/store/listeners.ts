/** The listeners of a `watch` method. */
export class Listeners<Values extends unknown[] = []> {
  readonly #listeners = new Set<(...values: Values) => void>();

  get size(): number {
    return this.#listeners.size;
  }

  /** Returns the function that removes the listener. */
  add(listener: (...values: Values) => void): () => void {
    this.#listeners.add(listener);
    return () => void this.#listeners.delete(listener);
  }

  call(...values: Values): void {
    for (const listener of this.#listeners) listener(...values);
  }

  /** Calls them once the committer has seen its results. */
  callSoon(...values: Values): void {
    setImmediate(() => this.call(...values));
  }
}
