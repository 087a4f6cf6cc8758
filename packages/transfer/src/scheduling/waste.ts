import { OVERLAP_BYTES } from "@dl/part-writer";
import type { Request } from "../download/request.js";

/** Of a host's bytes. The promise is 5%, and what is on the wire can only be estimated. */
const MOST_WASTE = 0.03;

/**
 * The bytes that splitting makes a host send twice, which users may pay for.
 *
 * A server cannot be told that a piece has been shortened, so it sends on for a round trip after we hang up, and
 * what waits in the link's queue is lost too.
 */
export class Waste {
  #settledBytes = 0;
  /** The requests that have been shortened, and what each was expected to waste. */
  readonly #open = new Map<Request, number>();

  /** Whether bytes have been taken from it already, so that taking more wastes nothing more. */
  isCut(victim: Request): boolean {
    return this.#open.has(victim);
  }

  /** What it would cost to take bytes from `victim`, which goes at about `bytesPerMs`. */
  costOf(victim: Request, bytesPerMs: number): number {
    return OVERLAP_BYTES + (this.#open.has(victim) ? 0 : inFlight(victim, bytesPerMs));
  }

  charge(victim: Request, bytesPerMs: number): void {
    this.#settledBytes += OVERLAP_BYTES;
    if (!this.#open.has(victim)) this.#open.set(victim, inFlight(victim, bytesPerMs));
  }

  /** What may still be wasted, where `bytes` have come or are known to be coming. */
  allowanceOf(bytes: number): number {
    let openBytes = 0;
    for (const [request, expected] of this.#open) {
      const wasted = request.gauge.ageMs > 0 ? inFlight(request, request.gauge.bytesPerMs) : expected;
      if (!request.isStopped) openBytes += Math.max(wasted, expected);
      else {
        this.#settledBytes += wasted;
        this.#open.delete(request);
      }
    }
    return MOST_WASTE * bytes - this.#settledBytes - openBytes;
  }
}

function inFlight({ mirror }: Request, bytesPerMs: number): number {
  const { shortestRoundTripMs, queueMs } = mirror.servingHost.path;
  return bytesPerMs * (shortestRoundTripMs + queueMs);
}
