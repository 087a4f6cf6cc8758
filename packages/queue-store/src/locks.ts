import { type Claim, claimPath, liveOwner, waitForClaim } from "@dl/file-claim";
import type { QueueView } from "./queue.js";
import { companionsOf } from "./queue-file.js";

/** Waits for the right to read, change and rewrite the file. */
export function lockForWriting(file: string): Promise<Claim> {
  return waitForClaim(companionsOf(file).lock);
}

/** Becomes the one process that works a queue, or throws a `conflict` that says who does. Others may still edit it. */
export function claimQueue({ file }: QueueView): { release(): void } {
  return claimPath(companionsOf(file).owner, { subject: `The queue ${file}`, label: "another run" });
}

/** The process that is working the queue, if there is one. */
export function ownerOf(file: string): { pid: number; hostname: string } | undefined {
  return liveOwner(companionsOf(file).owner);
}
