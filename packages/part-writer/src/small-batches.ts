import type { Worker } from "node:worker_threads";
import { markOf } from "./part-file.js";
import { briefName } from "./partials.js";
import { doSmallWork, type Reply, type Task } from "./small-work.js";

/** Starting a thread costs about as much as this many files do. */
const TASKS_BEFORE_THREAD = 512;
/** A message costs more than a file, so tasks gather for a millisecond for each in the last batch, up to this. */
const LONGEST_GATHER_MS = 10;
const BATCH_TASKS = 256;
const BATCH_BYTES = 4 * 1024 * 1024;

const THREAD_SOURCE = `
const { parentPort, workerData } = require("node:worker_threads");
const work = (tasks) => (${doSmallWork})(tasks, workerData, true, ${markOf}, ${briefName});
parentPort.on("message", async (tasks) => parentPort.postMessage(JSON.stringify(await work(JSON.parse(tasks)))));
work([]).then(() => parentPort.postMessage("[]"));
`;

interface Request {
  /** A stage task's range counts from the start of `chunks`, until they are copied into a batch. */
  task: Task;
  chunks: readonly Uint8Array[];
  resolve(reply: Reply): void;
}

const waiting: Request[] = [];
let bytes: Buffer | undefined;
let tasksDone = 0;
let lastBatchLength = 0;
let isWorking = false;
let hasStartedThread = false;
/** Set while a thread is ready for work. */
let thread: Worker | undefined;
let onReplies: ((replies: Reply[]) => void) | undefined;

/** Does a task with the next batch: on this thread at first, and on another once there have been many. */
export function inBatch(task: Task, chunks: readonly Uint8Array[] = []): Promise<Reply> {
  return new Promise((resolve) => {
    waiting.push({ task, chunks, resolve });
    if (!isWorking) void work();
  });
}

// One batch at a time, so that the slower the disk, the more files share its flushes.
async function work(): Promise<void> {
  isWorking = true;
  bytes ??= Buffer.from(new SharedArrayBuffer(BATCH_BYTES));
  while (waiting.length > 0) {
    const gathers = thread !== undefined && lastBatchLength > 1 && waiting.length < BATCH_TASKS / 2;
    const gatherMs = Math.min(lastBatchLength, LONGEST_GATHER_MS);
    await new Promise((resolve) => (gathers ? setTimeout(resolve, gatherMs) : setImmediate(resolve)));
    if (!hasStartedThread && tasksDone + waiting.length >= TASKS_BEFORE_THREAD) startThread(bytes);
    const batch = takeBatch(bytes);
    const tasks = batch.map(({ task }) => task);
    const replies = await (thread ? sendTo(thread, tasks) : doSmallWork(tasks, bytes, false, markOf, briefName));
    tasksDone += batch.length;
    lastBatchLength = batch.length;
    for (const [index, { resolve }] of batch.entries()) resolve(replies[index] ?? ["declined"]);
  }
  isWorking = false;
}

function takeBatch(into: Buffer): Request[] {
  let count = 0;
  let used = 0;
  for (const { task, chunks } of waiting) {
    if (count === BATCH_TASKS || (task[0] === "stage" && used + task[4] > into.length)) break;
    count++;
    if (task[0] !== "stage") continue;
    task[3] += used;
    task[4] += used;
    for (const chunk of chunks) {
      // `set` copies into shared memory a word at a time, which is several times slower.
      if (chunk.length > 0) into.fill(chunk, used, used + chunk.length);
      used += chunk.length;
    }
  }
  return waiting.splice(0, count);
}

// As JSON, which is several times cheaper than a structured clone of so many small arrays.
async function sendTo(worker: Worker, tasks: Task[]): Promise<Reply[]> {
  worker.ref();
  worker.postMessage(JSON.stringify(tasks));
  const replies = await new Promise<Reply[]>((resolve) => {
    onReplies = resolve;
  });
  worker.unref();
  return replies;
}

// If the thread fails, its batch counts as declined and the rest are done here.
function startThread(workerData: Uint8Array): void {
  hasStartedThread = true;
  const { Worker } = process.getBuiltinModule("node:worker_threads");
  const worker = new Worker(THREAD_SOURCE, { eval: true, execArgv: [], workerData });
  worker.on("message", (replies: string) => {
    thread = worker;
    onReplies?.(JSON.parse(replies));
  });
  worker.on("error", () => {
    thread = undefined;
    onReplies?.([]);
  });
  worker.unref();
}
