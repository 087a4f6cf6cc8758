import { isInUse } from "@dl/file-claim";
import { fileOf, type JobFolder, readStatus, whileLocked, writePrivately } from "./folder.js";
import type { JobStatus } from "./status.js";

export interface LeaseOptions {
  ownerId: string;
  /** Default 30,000. */
  leaseMs?: number;
  now?: number;
}

/**
 * Makes `ownerId` the one watcher that acts on a job, or renews its lease. Of any number that race, one wins.
 * Undefined when another holds the lease or there is no such job.
 */
export function acquireLease<S extends JobStatus = JobStatus>(
  folder: JobFolder<S>,
  id: string,
  { ownerId, leaseMs = 30_000, now = Date.now() }: LeaseOptions,
): S | undefined {
  const ifAvailable = (): S | undefined => {
    const status = readStatus(folder, id);
    return isHeldByAnother(status, ownerId, now) ? undefined : status;
  };
  if (!ifAvailable()) return undefined;
  const take = (): S | undefined => {
    const status = ifAvailable();
    if (!status) return undefined;
    const lease = { ownerId, leaseUntil: now + leaseMs };
    writePrivately(folder.dir, fileOf(folder.dir, id, "lease"), lease);
    return { ...status, ...lease };
  };
  try {
    return whileLocked(folder.dir, id, take);
  } catch (error) {
    if (isInUse(error)) return undefined;
    throw error;
  }
}

/** Records a lease that a caller has put into a status. It may be a stale copy, so only a later expiry counts. */
export function adoptLease(dir: string, { id, ownerId, leaseUntil }: JobStatus): void {
  if (ownerId === undefined || leaseUntil === undefined) return;
  const isNews = (): boolean => {
    const status = readStatus({ dir }, id);
    return leaseUntil > (status?.leaseUntil ?? -Infinity) && !isHeldByAnother(status, ownerId, Date.now());
  };
  if (!isNews()) return;
  whileLocked(dir, id, () => {
    if (isNews()) writePrivately(dir, fileOf(dir, id, "lease"), { ownerId, leaseUntil });
  });
}

function isHeldByAnother(status: JobStatus | undefined, ownerId: string, now: number): boolean {
  return status?.ownerId !== undefined && status.ownerId !== ownerId && (status.leaseUntil ?? 0) > now;
}

/** Does nothing unless `ownerId` holds the lease. */
export function releaseLease({ dir }: { dir: string }, id: string, ownerId: string): void {
  const isOurs = (): boolean => readStatus({ dir }, id)?.ownerId === ownerId;
  if (!isOurs()) return;
  whileLocked(dir, id, () => {
    // Emptied rather than removed, so that it still overrides a lease that a caller has copied into the status.
    if (isOurs()) writePrivately(dir, fileOf(dir, id, "lease"), {});
  });
}
