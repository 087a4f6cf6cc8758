import type { DownloadError } from "@dl/paths-errors";
import type { Fault, Reply } from "../transport.js";
import type { Answer } from "./control.js";
import type { DataStream, Extent } from "./data-stream.js";
import type { FtpSession } from "./session.js";

/** What a request has while it holds a session. Its calls throw if the connection ends. */
export interface Conversation {
  readonly session: FtpSession;
  readonly url: URL;
  /** The URL's path, as the server is to be given it. */
  readonly path: string;
  /** Sends commands together. */
  ask(...commands: string[]): Promise<Answer[]>;
  /** Sends commands whose last is a transfer, and opens its data connection. There is no stream if it is refused. */
  begin(...commands: string[]): Promise<{ answers: Answer[]; stream: DataStream | undefined }>;
  /** Reads a stream within the rates. */
  receive(stream: DataStream, extent: Extent, onData: (chunk: Buffer) => void): Promise<void>;
}

/** How a conversation came out, with its session left fit for the next. */
export type FtpResult =
  | { reply: Reply; body?: { stream: DataStream; extent: Extent } }
  | ({ error: DownloadError } & Pick<Fault, "mismatch" | "mayRejectRanges">);
