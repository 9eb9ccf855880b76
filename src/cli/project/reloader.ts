// Loads an agent file afresh, and notices when it or anything of the user's that it imports is saved.

import { type FSWatcher, readdirSync, realpathSync, watch } from "node:fs";
import { createRequire, register } from "node:module";
import { dirname, join } from "node:path";
import { MessageChannel, receiveMessageOnPort } from "node:worker_threads";
import { type AgentFile, loadAgentFile } from "./agent-file.ts";
import { isUsersFile, type Shared } from "./reload-hooks.ts";

/** An editor saves in several steps, and a formatter may follow. */
const SETTLE_MS = 80;
const MAX_FOLDERS = 200;
/** A module, or a folder that may hold one. */
const IMPORTABLE = /(?:\.(?:[cm]?[jt]sx?|json)|[/\\][^./\\]+)$/;

/** jiti keeps the TypeScript that it has run here too. */
const { cache } = createRequire(import.meta.url);

/** A folder and the nearest of those below it that may hold the user's modules. */
function foldersUnder(root: string): string[] {
  const folders = [root];
  for (const folder of folders) {
    try {
      for (const entry of readdirSync(folder, { withFileTypes: true }))
        if (entry.isDirectory() && !/^(?:\.|node_modules$)/.test(entry.name) && folders.length < MAX_FOLDERS)
          folders.push(join(folder, entry.name));
    } catch {
      // A folder that cannot be read holds nothing to import.
    }
  }
  return folders;
}

/** One agent file, under `parley dev`. */
export class Reloader {
  readonly #file: string;
  readonly #reload = new Int32Array(new SharedArrayBuffer(4));
  readonly #channel = new MessageChannel();
  readonly #files: Set<string>;
  readonly #folders = new Map<string, FSWatcher>();
  readonly #onSave: () => void;
  #failed = false;
  #timer: NodeJS.Timeout | undefined;

  constructor(file: string, onSave: () => void) {
    this.#file = file;
    this.#onSave = onSave;
    this.#files = new Set([realpathSync(file)]);
    const data: Shared = { reload: this.#reload, port: this.#channel.port2 };
    register("./reload-hooks.js", { parentURL: import.meta.url, data, transferList: [data.port] });
    this.#watch();
  }

  /** Runs the file and the user's modules again. Dependencies are loaded only once. */
  async load(): Promise<AgentFile> {
    for (const path of Object.keys(cache)) if (isUsersFile(path)) delete cache[path];
    Atomics.add(this.#reload, 0, 1);
    this.#failed = false;
    try {
      return await loadAgentFile(this.#file);
    } catch (error) {
      this.#failed = true;
      throw error;
    } finally {
      this.#watch();
    }
  }

  close(): void {
    clearTimeout(this.#timer);
    for (const watcher of this.#folders.values()) watcher.close();
  }

  /** Folders are watched, since many editors save by replacing a file. What broke a load may be in any nearby. */
  #watch(): void {
    const { port1 } = this.#channel;
    for (let told = receiveMessageOnPort(port1); told; told = receiveMessageOnPort(port1))
      this.#files.add(told.message);
    for (const path of Object.keys(cache)) if (isUsersFile(path)) this.#files.add(path);
    const known = [...this.#files].map(dirname);
    for (const folder of new Set([...known, ...(this.#failed ? foldersUnder(known[0] ?? ".") : [])])) {
      this.#folders.get(folder)?.close();
      try {
        const watcher = watch(folder, (_event, name) => this.#changed(join(folder, name ?? "")));
        this.#folders.set(
          folder,
          watcher.on("error", () => watcher.close()),
        );
      } catch (error) {
        // An import's folder may have gone since. Without the agent's own, there is no reloading.
        if (folder === known[0]) throw error;
      }
    }
  }

  #changed(path: string): void {
    if (!this.#files.has(path) && !(this.#failed && IMPORTABLE.test(path))) return;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.#onSave, SETTLE_MS);
  }
}
