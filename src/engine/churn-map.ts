/**
 * A map whose entries come and go at a high rate. V8 links each outgrown table of a `Map` to the next, so one table in
 * the old generation keeps all later ones, and all that they ever held, from dying young. Here they hold only
 * cells, which are emptied.
 */
export class ChurnMap<Key, Value> {
  readonly #cells = new Map<Key, { value: Value | undefined }>();

  get size(): number {
    return this.#cells.size;
  }

  get(key: Key): Value | undefined {
    return this.#cells.get(key)?.value;
  }

  has(key: Key): boolean {
    return this.#cells.has(key);
  }

  set(key: Key, value: Value): void {
    this.#cells.set(key, { value });
  }

  delete(key: Key): void {
    const cell = this.#cells.get(key);
    if (!cell) return;
    cell.value = undefined;
    this.#cells.delete(key);
  }

  keys(): Iterable<Key> {
    return this.#cells.keys();
  }

  *values(): Iterable<Value> {
    for (const { value } of this.#cells.values()) if (value !== undefined) yield value;
  }
}
