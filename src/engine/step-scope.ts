// Tells which step wrote an artifact, also when steps run side by side.

import { AsyncLocalStorage } from "node:async_hooks";

/** A task's events from `first` to `last`, and whether the handler meant the first to append. It is stored. */
export type Span = [first: number, last: number, append: boolean];

const current = new AsyncLocalStorage<StepScope>();

/** What one step has written. */
export class StepScope {
  readonly spans: Span[] = [];
  readonly #turn: symbol;
  readonly #name: string;
  readonly #outer: StepScope | undefined;
  #count = 0;

  /** The step of `turn` whose work is running. That work may have called another agent of this process. */
  static of(turn: symbol): StepScope | undefined {
    const scope = current.getStore();
    return scope && scope.#turn === turn ? scope : undefined;
  }

  constructor(turn: symbol, name: string) {
    this.#turn = turn;
    this.#name = name;
    this.#outer = StepScope.of(turn);
  }

  /** Runs one try. Its artifacts get the names of the last try's, and so replace them. */
  run<T>(work: () => T): T {
    this.#count = 0;
    return current.run(this, work);
  }

  /** The end of the next artifact's id. */
  nextName(): string {
    return `${this.#name}.${++this.#count}`;
  }

  /** Notes events as this step's, and as those of the steps around it. */
  add([first, last, append]: Span, continues = false): void {
    const latest = this.spans.at(-1);
    if (continues && latest?.[1] === first - 1) latest[1] = last;
    else this.spans.push([first, last, append]);
    this.#outer?.add([first, last, append], continues);
  }
}
