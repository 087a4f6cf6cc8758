import { lstatOf, markReserved, releaseReservation as releaseMarked, sidecarsOf } from "@dl/paths-errors";

/** Less the 2 s by which a disk may round a time down. */
const COMMAND_BEGAN_MS = Date.now() - 2000;

/**
 * Some extensions reserve a name by creating its empty `.part` file themselves. One that appeared while this command
 * ran, at a path that it then names, is taken for that. Firefox's is not: it puts an empty file under the name too.
 */
export function adoptReservation(outputPath: string): void {
  const { part } = sidecarsOf(outputPath);
  const stats = lstatOf(part);
  const isNewAndEmpty = stats?.isFile() && stats.size === 0 && stats.mtimeMs >= COMMAND_BEGAN_MS;
  if (isNewAndEmpty && lstatOf(outputPath)?.size !== 0) markReserved(part);
}

/** Gives back a name that you reserved. A partial that holds bytes, or is being written, stays. Never throws. */
export function releaseReservation(outputPath: string): void {
  adoptReservation(outputPath);
  releaseMarked(outputPath);
}
