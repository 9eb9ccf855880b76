// Work that a handler starts and may forget to await. Left alone, it would be cut off by the end of the turn,
// and its failure would end the process.

/** A promise that knows whether anyone has asked for its result. `await` calls `then` on any subclass. */
class Watched<T> extends Promise<T> {
  watched = false;

  static override get [Symbol.species](): PromiseConstructor {
    return Promise;
  }

  // biome-ignore lint/suspicious/noThenProperty: it is a promise
  override then<Value = T, Failure = never>(
    onValue?: ((value: T) => Value | PromiseLike<Value>) | null,
    onFailure?: ((reason: unknown) => Failure | PromiseLike<Failure>) | null,
  ): Promise<Value | Failure> {
    this.watched = true;
    return super.then(onValue, onFailure);
  }
}

/** The streams and steps of one turn. */
export class LooseEnds {
  readonly #open = new Set<Watched<unknown>>();

  track<T>(work: Promise<T>): Promise<T> {
    const promise = new Watched<T>((resolve) => resolve(work));
    promise.then(
      () => this.#open.delete(promise),
      () => {},
    );
    promise.watched = false;
    this.#open.add(promise);
    return promise;
  }

  /** Waits for the work that the handler never looked at, and rejects if any of it failed. */
  async settle(): Promise<void> {
    for (const promise of this.#open) if (!promise.watched) await promise;
  }
}
