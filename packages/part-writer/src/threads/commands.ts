import type { MessagePort } from "node:worker_threads";
import type { ChecksumAlgorithm } from "@dl/paths-errors";

/** What a thread can be told to do. One with an `id` is answered once, unless it is stopped. */
export type ThreadCommand =
  /** Begins a hash of an open file. The thread keeps `hashed[0]` at the number of bytes that it has taken in. */
  | { kind: "hash"; id: number; descriptor: number; algorithm: ChecksumAlgorithm; size?: number; hashed: Float64Array }
  /** The first `length` bytes of that file are written. The last such command is answered with the digest. */
  | { kind: "follow"; id: number; length: number; isLast: boolean }
  | { kind: "stop"; id: number }
  /** Small files, as JSON both ways: that is several times cheaper than a structured clone of so many objects. */
  | { kind: "stage"; id: number; tasks: string; bytes: Uint8Array }
  /** Runs another package's built module, which exports `serve(port, data)`. */
  | { kind: "serve"; code: string; port: MessagePort; data: unknown };

export type Answer = { id: number; result: string; error?: undefined } | { id: number; error: Error };
