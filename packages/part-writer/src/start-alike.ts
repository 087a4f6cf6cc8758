import { closeSync, openSync, readSync } from "node:fs";
import { setImmediate } from "node:timers/promises";

const STEP_BYTES = 1024 * 1024;

/**
 * Whether two files have the same first `length` bytes. It compares a MiB at each turn of the event loop, so any number
 * of calls about small files hold two descriptors between them.
 */
export async function startAlike(one: string, other: string, length: number, signal?: AbortSignal): Promise<boolean> {
  const sides: Array<{ descriptor: number; buffer: Buffer }> = [];
  try {
    for (const path of [one, other]) {
      sides.push({ descriptor: openSync(path, "r"), buffer: Buffer.allocUnsafe(Math.min(length, STEP_BYTES)) });
    }
    for (let at = 0; at < length; ) {
      if (at > 0) await setImmediate();
      signal?.throwIfAborted();
      const [left, right] = sides.map(({ descriptor, buffer }) =>
        buffer.subarray(0, readSync(descriptor, buffer, 0, Math.min(buffer.length, length - at), at)),
      ) as [Buffer, Buffer];
      if (left.length === 0 || !left.equals(right)) return false;
      at += left.length;
    }
    return true;
  } finally {
    for (const { descriptor } of sides) closeSync(descriptor);
  }
}
