import type { Worker } from "node:worker_threads";
import type { Recipe } from "./digests.js";

// Source text rather than a file, so that it survives any bundler. Files take turns, a few MiB each.
const THREAD_SOURCE = `
const { createHash } = require("node:crypto");
const { readSync } = require("node:fs");
const { parentPort } = require("node:worker_threads");
const buffer = Buffer.allocUnsafeSlow(256 * 1024);
const files = new Map();
let scheduled = false;

function advance(file) {
  for (let reads = 0; reads < 16 && file.position < file.length; reads++) {
    const count = readSync(file.descriptor, buffer, 0, Math.min(buffer.length, file.length - file.position), file.position);
    if (count === 0) throw new Error("The file was cut short while it was being hashed.");
    file.hash.update(buffer.subarray(0, count));
    file.position += count;
  }
}

function work() {
  scheduled = false;
  for (const [id, file] of files) {
    try {
      advance(file);
      if (file.position < file.length) schedule();
      else if (file.last) end(id, { digest: file.hash.digest("hex") });
    } catch (error) {
      end(id, { error });
    }
  }
}

function schedule() {
  if (!scheduled) setImmediate(work);
  scheduled = true;
}

function end(id, result) {
  files.delete(id);
  parentPort.postMessage({ id, ...result });
}

parentPort.on("message", ({ id, recipe, stop, ...progress }) => {
  if (stop) return files.delete(id);
  try {
    if (recipe) files.set(id, { position: 0, length: 0, hash: createHash(recipe[0]).update(recipe[1]) });
  } catch (error) {
    end(id, { error });
  }
  Object.assign(files.get(id) ?? {}, progress);
  schedule();
});
`;

type Result = { digest: string; error?: undefined } | { error: Error };

interface Thread {
  worker: Worker;
  listeners: Map<number, (result: Result) => void>;
  awaited: number;
}

/** One for each hash, so that a file's digests are made side by side. */
const threads = new Map<string, Thread>();
let nextId = 0;

function startThread(name: string): Thread {
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const worker = new Worker(THREAD_SOURCE, { eval: true, execArgv: [] });
  const thread: Thread = { worker, listeners: new Map(), awaited: 0 };
  worker.on("message", (result: Result & { id: number }) => thread.listeners.get(result.id)?.(result));
  worker.on("error", (error: Error) => {
    threads.delete(name);
    for (const listener of thread.listeners.values()) listener({ error });
  });
  worker.unref();
  threads.set(name, thread);
  return thread;
}

/** A `HashFollower` on a thread that all files share. */
export class ThreadFollower {
  readonly #id = nextId++;
  readonly #thread: Thread;
  readonly #result: Promise<Result>;

  constructor(descriptor: number, recipe: Recipe) {
    this.#thread = threads.get(recipe[0]) ?? startThread(recipe[0]);
    this.#result = new Promise((resolve) => this.#thread.listeners.set(this.#id, resolve));
    this.#thread.worker.postMessage({ id: this.#id, descriptor, recipe });
  }

  follow(length: number): void {
    this.#thread.worker.postMessage({ id: this.#id, length });
  }

  async finish(length: number): Promise<string> {
    const thread = this.#thread;
    thread.worker.postMessage({ id: this.#id, length, last: true });
    thread.awaited++;
    thread.worker.ref();
    const result = await this.#result;
    thread.listeners.delete(this.#id);
    if (--thread.awaited === 0) thread.worker.unref();
    if (result.error) throw result.error;
    return result.digest;
  }

  stop(): void {
    const { listeners, worker } = this.#thread;
    listeners.get(this.#id)?.({ error: new Error("Hashing was stopped.") });
    if (listeners.delete(this.#id)) worker.postMessage({ id: this.#id, stop: true });
  }
}
