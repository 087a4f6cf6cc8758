import type { Download } from "../download/download.js";

/** With less left, a piece is finished sooner where it is. */
const WORTH_MOVING_BYTES = 64 * 1024 * 1024;

/** Takes one piece off a main thread that has become too busy. A socket cannot change threads, so it is asked for again. */
export function moveToThread(download: Download): void {
  const { assembly } = download;
  const request = assembly && download.requests.find((each) => each.isBetterMoved && assembly.hasDelivered(each));
  const piece = request && assembly.pieceOf(request);
  if (!piece || piece.end - piece.position < WORTH_MOVING_BYTES) return;
  if (!request.mirror.canBeAskedAgain || !assembly.canJoin(request.mirror)) return;
  download.close(request);
  download.fetchPiece(request.mirror, piece.position, piece.end);
}
