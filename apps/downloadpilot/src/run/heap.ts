import { statSync } from "node:fs";

const MiB = 1024 * 1024;

/**
 * Call before working a queue. V8 lets the heap grow to as much as four times what is live before it collects, and a
 * long queue's items all stay live, so that slack is costly: 500,000 items take over 1 GiB with it, and 590 MiB without.
 */
export function fitHeapTo(queueFile: string): void {
  const size = statSync(queueFile, { throwIfNoEntry: false })?.size ?? 0;
  if (size < 4 * MiB) return;
  process.getBuiltinModule("node:v8").setFlagsFromString(`--heap-growing-percent=${size < 16 * MiB ? 75 : 25}`);
}
