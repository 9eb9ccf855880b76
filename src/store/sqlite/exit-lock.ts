// `process.exit` ends a thread wherever it is, and libsql prints a panic if that is inside one of its calls. So the
// writer's thread works under a lock, which the main thread takes for good as the process exits.

const [FREE, WORKING, EXITING] = [0, 1, 2];

/** A thread that waits for another process's write is not waited for longer than this. */
const MAX_WAIT_MS = 500;

const locks = new Set<Int32Array>();

function takeAll(): void {
  for (const lock of locks) {
    if (Atomics.exchange(lock, 0, EXITING) === WORKING) Atomics.wait(lock, 0, EXITING, MAX_WAIT_MS);
  }
}

/** Makes a thread's lock. Call `drop` once the thread has ended. */
export function exitLock(): { lock: Int32Array; drop(): void } {
  const lock = new Int32Array(new SharedArrayBuffer(4));
  if (locks.size === 0) process.on("exit", takeAll);
  locks.add(lock);
  return {
    lock,
    drop() {
      locks.delete(lock);
      if (locks.size === 0) process.off("exit", takeAll);
    },
  };
}

/** Runs `work` on the writer's thread, unless the process is exiting. */
export function unlessExiting(lock: Int32Array, work: () => void): void {
  if (Atomics.compareExchange(lock, 0, FREE, WORKING) !== FREE) return;
  try {
    work();
  } finally {
    // Any other value tells the main thread that the work is over, and still keeps the next from starting.
    if (Atomics.compareExchange(lock, 0, WORKING, FREE) === EXITING) {
      Atomics.add(lock, 0, 1);
      Atomics.notify(lock, 0);
    }
  }
}
