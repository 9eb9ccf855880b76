/** A map that forgets its oldest entries, once it holds `limit` of them. */
export class BoundedMap<Value> {
  readonly #half: number;
  // Two generations, since V8 makes finding the first key of a map slow after many deletions.
  #young = new Map<string, Value>();
  #old = new Map<string, Value>();

  constructor(limit: number) {
    this.#half = limit / 2;
  }

  get(key: string): Value | undefined {
    return this.#young.get(key) ?? this.#old.get(key);
  }

  set(key: string, value: Value): void {
    if (this.#young.size >= this.#half && !this.#young.has(key)) {
      this.#old = this.#young;
      this.#young = new Map();
    }
    this.#young.set(key, value);
  }
}
