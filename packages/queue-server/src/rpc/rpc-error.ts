import { toDownloadError } from "@dl/paths-errors";

/** aria2 gives every failure of a well-formed call the code 1. */
const CALL_FAILED = 1;

export interface RpcFault {
  code: number;
  message: string;
}

/** A refusal whose message goes to the caller word for word: clients match on aria2's wording. */
export class RpcError extends Error {
  constructor(
    message: string,
    readonly code: number = CALL_FAILED,
  ) {
    super(message);
  }
}

export function toFault(error: unknown): RpcFault {
  if (error instanceof RpcError) return { code: error.code, message: error.message };
  return { code: CALL_FAILED, message: explain(toDownloadError(error)) };
}

/** A failure and what to do about it, for a protocol that has room for one text. */
export function explain({ message, hint }: { message: string; hint?: string | undefined }): string {
  return hint ? `${message} ${hint}` : message;
}
