import type { Writable } from "node:stream";
import type { Entry } from "@dl/manifest";
import { asksToUnpack, usageError } from "@dl/options/internal";
import { type Input, resolve } from "@dl/resolve";
import { seriesPaths } from "@dl/sources/internal";
import type { RunRequest } from "./context.js";
import type { RunEvent } from "./events.js";
import { prepareJob, statedChecksumOf } from "./prepare-job.js";

/** Writes the one file that the inputs name, or a series' files in turn, to a stream as they arrive. Says whether it was whole. */
export async function streamFile(
  inputs: readonly Input[],
  to: Writable,
  request: RunRequest,
  onEvent: (event: RunEvent) => void,
): Promise<boolean> {
  if ((request.exec ?? request.writeLock) !== undefined || request.hfCache || asksToUnpack(request)) throw notOneFile();
  const resolution = await resolve(inputs, request);
  try {
    const series = inputs.length === 1 && typeof inputs[0] === "string" ? seriesPaths(inputs[0]) : undefined;
    if (!(resolution.request.file || series)) throw notOneFile();
    const entries: Entry[] = [];
    const walk = await resolution.walk((entry) => void entries.push(entry));
    const [fault] = resolution.notices.faults;
    if (fault || entries.length === 0) throw fault?.error ?? notOneFile();
    const ordered = series && !resolution.request.file ? inOrderOf(series, entries) : entries;
    walk.checkChecksumsUsed();
    for (const notice of resolution.notices.take()) onEvent({ type: "note", ...notice });

    resolution.network.onEvent = (event) => event.type !== "end" && onEvent({ type: "transfer", event });
    onEvent({ type: "expected", count: entries.length });
    for (const entry of ordered) {
      const { url, mirrors, size, pace } = entry;
      const checksum = await statedChecksumOf(entry, resolution, (message) => onEvent({ type: "note", message }));
      const etagIsMd5 = entry.etagIsMd5 && !request.noEtagCheck;
      const job = { url, to, mirrors, checksum, size, pace, etagIsMd5, ...prepareJob(entry, resolution, request) };
      const transfer = (await resolution.network.downloader()).add(job);
      const outcome = await transfer.outcome;
      onEvent({ type: "file", outcome, url, line: undefined, entry, transfer });
      if ("error" in outcome) return false;
    }
    return true;
  } finally {
    await resolution.close();
  }
}

function notOneFile(): Error {
  return usageError(
    "--out - takes one file or one series of files, and no --exec, --extract, --write-lock or --hf-cache.",
  );
}

/** A service lists them in an order of its own. */
function inOrderOf(series: readonly string[], entries: Entry[]): Entry[] {
  const places = new Map(series.map((path, place) => [path, place]));
  const placeOf = ({ path, listedAs = path }: Entry): number => places.get(listedAs) ?? Number.NaN;
  if (entries.some((entry) => Number.isNaN(placeOf(entry)))) throw notOneFile();
  return entries.sort((a, b) => placeOf(a) - placeOf(b));
}
