/** Starts the `listing` of a lock's entries. The lock's path or URL follows. */
export const LOCK_LISTING = "lock:";

export function isLockListing(listing: string | undefined): boolean {
  return listing?.startsWith(LOCK_LISTING) === true;
}
