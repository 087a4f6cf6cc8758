import type { Socket } from "node:net";
import { DownloadError, printable } from "@dl/paths-errors";
import type { MeteredBody } from "../budget/metered-body.js";
import { isPositive } from "./answers.js";
import type { Answer } from "./control.js";

/** A transfer that the server has begun. */
export interface DataStream {
  socket: Socket;
  /** The server's last word on it. */
  final: Promise<Answer>;
  /** To call when the server has closed it after the last byte. */
  sawEnd(): void;
}

export interface Extent {
  /** Infinity when it is not known. */
  length: number;
  /** Whether the file should end there. */
  isAll: boolean;
  /** Where the length is not known: it is not all there with fewer bytes. */
  least?: number;
}

/**
 * Passes a transfer on. FTP cannot ask for less than the rest of a file, so a range is cut off here. The last bytes of
 * a file are held back until it has been seen to end with them, since a stated size can be wrong.
 */
export function pipeData(
  { socket, final, sawEnd }: DataStream,
  { length, isAll, least = 0 }: Extent,
  body: MeteredBody,
  host: string,
): void {
  let missing = length;
  let received = 0;
  let last: Buffer | undefined;
  let isOver = false;

  function end(problem?: string): void {
    if (last && !problem) body.push(last);
    body.end(problem ? new DownloadError("network", `The transfer from ${host} ${problem}.`) : undefined);
  }

  function onData(chunk: Buffer): void {
    if (isOver) return;
    const wanted = chunk.subarray(0, missing);
    missing -= wanted.length;
    received += wanted.length;
    isOver = isAll ? wanted.length < chunk.length : missing === 0;
    if (!isAll || missing > 0) body.push(wanted);
    else last = wanted;
    if (isOver) end(isAll ? "went on past the size that was stated" : undefined);
  }

  function onClose(error?: Error | null): void {
    if (isOver) return;
    isOver = true;
    if (missing === 0) {
      sawEnd();
      end();
    } else if (error) end(`broke off (${printable(error.message)})`);
    else if (missing < Infinity || received < least) end("ended before the file was complete");
    // With no size, only the server can say that this was all.
    else void final.then((answer) => end(isPositive(answer) ? undefined : "ended before it was complete"));
  }

  socket.on("data", onData).on("end", onClose).on("error", onClose).resume();
  // An empty transfer can be over before its reply has been heard.
  if (socket.destroyed || socket.readableEnded) onClose(socket.errored);
}
