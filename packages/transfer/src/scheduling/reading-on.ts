import type { Ahead } from "../download/assembly.js";
import type { Request } from "../download/request.js";
import { finishMs } from "./shares.js";
import type { Survey } from "./survey.js";

/**
 * Whether a request that was shortened, and has reached its new end, should go on all the same. Stopping costs it its
 * connection, and a new one needs a handshake and slow start to be as fast. So it reads past as many of others' bytes
 * as would be missed in that time, which is none where the host's other connections could make up for it.
 */
export function shouldReadOn(request: Request, { heldBytes, rival }: Ahead, survey: Survey): boolean {
  const { bytesPerMs } = request.gauge;
  const missedBytesPerMs = Math.max(0, bytesPerMs - survey.speedBeside(request));
  if (heldBytes > missedBytesPerMs * survey.newcomer(request.mirror).delayMs) return false;
  if (!rival) return true;
  const theirs = survey.estimate(rival.request, rival.piece);
  return (heldBytes + theirs.remaining) / bytesPerMs < finishMs(theirs);
}
