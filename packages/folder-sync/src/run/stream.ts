import type { Writable } from "node:stream";
import type { Entry } from "@dl/manifest";
import { usageError } from "@dl/options";
import { type Input, resolve } from "@dl/resolve";
import type { RunEvent } from "./events.js";
import { prepareJob } from "./run.js";
import type { RunRequest } from "./site.js";

/** Writes the one file that the inputs name to a stream, as it arrives. Says whether it was whole. */
export async function streamFile(
  inputs: readonly Input[],
  to: Writable,
  request: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<boolean> {
  const notOneFile = usageError("--out - takes one file, and no --exec.");
  if (request.exec !== undefined) throw notOneFile;
  const resolution = await resolve(inputs, request);
  try {
    if (!resolution.request.file || resolution.torrents().length > 0) throw notOneFile;
    const entries: Entry[] = [];
    await resolution.walk((entry) => void entries.push(entry));
    const [entry] = entries;
    const [fault] = resolution.notices.faults;
    if (fault || !entry) throw fault?.error ?? notOneFile;
    for (const notice of resolution.notices.take()) onEvent({ type: "note", ...notice });

    resolution.network.onEvent = (event) => event.type !== "end" && onEvent({ type: "transfer", event });
    onEvent({ type: "expected", count: 1 });
    const { url, mirrors, checksum, size, pace, etagIsMd5 } = entry;
    const job = { url, to, mirrors, checksum, size, pace, etagIsMd5, ...prepareJob(entry, resolution, request) };
    const transfer = (await resolution.network.downloader()).add(job);
    const outcome = await transfer.outcome;
    onEvent({ type: "file", outcome, url, line: undefined, entry, transfer });
    return !("error" in outcome);
  } finally {
    await resolution.close();
  }
}
