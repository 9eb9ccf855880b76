// Stops a process's servers gracefully on SIGTERM and SIGINT.

import { constants } from "node:os";

const SIGNALS = ["SIGTERM", "SIGINT"] as const;
const closers = new Set<() => Promise<void>>();
let stopping = false;

function onSignal(signal: NodeJS.Signals): void {
  // A program that listens for the signal too decides for itself when to exit.
  const isOurs = process.listenerCount(signal) === 1;
  if (stopping) {
    if (isOurs) process.exit(128 + constants.signals[signal]);
    return;
  }
  stopping = true;
  void Promise.allSettled([...closers].map((close) => close())).then((results) => {
    stopping = false;
    // A handler that ignores its abort signal would keep the process alive.
    if (isOurs) process.exit(results.some(({ status }) => status === "rejected") ? 1 : 0);
  });
}

/** Calls `close` on a signal, and exits once it is done. A second signal exits at once. Returns the undoing. */
export function closeOnSignal(close: () => Promise<void>): () => void {
  if (closers.size === 0) for (const signal of SIGNALS) process.on(signal, onSignal);
  closers.add(close);
  return () => {
    closers.delete(close);
    if (closers.size === 0) for (const signal of SIGNALS) process.off(signal, onSignal);
  };
}
