import { type SmallFileResult, type SmallFileTask, stageAll } from "./small-work.js";
import { areThreadsWanted, mostThreads, threadFor } from "./threads/pool.js";

/** Starting a thread costs about as much as this many files do. */
const TASKS_BEFORE_THREAD = 512;
/** A message costs more than a file, so tasks gather for a millisecond for each in the last batch, up to this. */
const LONGEST_GATHER_MS = 10;
const BATCH_TASKS = 256;
const BATCH_BYTES = 4 * 1024 * 1024;
/** More would only wait for one another at the folder's lock. One thread is left for connections. */
const MOST_BATCHES = 4;

interface QueuedTask {
  /** Its range counts from the start of `chunks`, until they are copied into a batch. */
  task: SmallFileTask;
  chunks: readonly Uint8Array[];
  resolve(reply: SmallFileResult): void;
}

const waiting: QueuedTask[] = [];
const spareBuffers: Buffer[] = [];
let batches = 0;
let batchesSent = 0;
let tasksTaken = 0;
let gatherMs = 0;
let isDue = false;

/** Does a task with the next batch: on this thread at first, and on others once there have been many. */
export function inBatch(task: SmallFileTask, chunks: readonly Uint8Array[]): Promise<SmallFileResult> {
  return new Promise((resolve) => {
    waiting.push({ task, chunks, resolve });
    planBatch();
  });
}

// A batch joins others only when it is well filled, so that the slower the disk, the more files share its flushes.
function planBatch(): void {
  const isFilled = waiting.length >= BATCH_TASKS / 2;
  if (isDue || waiting.length === 0) return;
  if (batches > 0 && (!isFilled || batches >= Math.min(MOST_BATCHES, mostThreads() - 1))) return;
  isDue = true;
  if (gatherMs > 1 && !isFilled) setTimeout(runBatch, gatherMs);
  else setImmediate(runBatch);
}

async function runBatch(): Promise<void> {
  const bytes = spareBuffers.pop() ?? Buffer.from(new SharedArrayBuffer(BATCH_BYTES));
  const batch = takeBatch(bytes);
  const tasks = batch.map(({ task }) => task);
  tasksTaken += batch.length;
  isDue = false;
  batches++;
  planBatch();
  const replies = await stageSomewhere(tasks, bytes);
  batches--;
  spareBuffers.push(bytes);
  for (const [index, { resolve }] of batch.entries()) resolve(replies[index] ?? { kind: "declined" });
  planBatch();
}

/** If a thread fails, its batch has no replies. */
async function stageSomewhere(tasks: SmallFileTask[], bytes: Buffer): Promise<SmallFileResult[]> {
  const thread = threadFor("files", tasksTaken >= TASKS_BEFORE_THREAD || areThreadsWanted());
  gatherMs = thread ? Math.min(tasks.length, LONGEST_GATHER_MS) : 0;
  if (!thread) return stageAll(tasks, bytes, false);
  thread.count("files", 1);
  const answer = await thread.ask({ kind: "stage", id: -++batchesSent, tasks: JSON.stringify(tasks), bytes });
  thread.count("files", -1);
  return answer && !answer.error ? JSON.parse(answer.result) : [];
}

function takeBatch(into: Buffer): QueuedTask[] {
  let count = 0;
  let used = 0;
  for (const { task, chunks } of waiting) {
    if (count === BATCH_TASKS || used + task.end > into.length) break;
    count++;
    task.start += used;
    task.end += used;
    for (const chunk of chunks) {
      // `set` copies into shared memory a word at a time, which is several times slower.
      if (chunk.length > 0) into.fill(chunk, used, used + chunk.length);
      used += chunk.length;
    }
  }
  return waiting.splice(0, count);
}
