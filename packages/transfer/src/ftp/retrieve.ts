import { DownloadError, filenameFromUrl } from "@dl/paths-errors";
import { mismatchOf } from "../download/version.js";
import type { Version } from "../job.js";
import type { RangeAsk, Reply } from "../transport.js";
import { announcedSizeIn, refusal, sizeIn, timeIn } from "./answers.js";
import type { Answer } from "./control.js";
import type { Conversation, FtpResult } from "./conversation.js";
import { withoutType } from "./path.js";

/** A file's size and time. */
export async function describe(conversation: Conversation): Promise<FtpResult> {
  const { path, url, ask } = conversation;
  const [size, time] = (await ask(`SIZE ${path}`, `MDTM ${path}`)) as [Answer, Answer];
  const version = { size: sizeIn(size), modified: timeIn(time) };
  if (version.size !== undefined) return { reply: replyOf(conversation, version, 0) };
  // Some servers refuse SIZE for files that they do give.
  return { error: refusal(size, { host: url.host, step: "path" }), mismatch: "unserved" };
}

export async function retrieve(conversation: Conversation, range: RangeAsk | undefined): Promise<FtpResult> {
  const { path, url, begin } = conversation;
  const start = range?.start ?? 0;
  // The size and time are asked just ahead of RETR, so that they are of the very file that it opens. All go out
  // together while the data connection opens, so a small file takes three round trips.
  const { answers, stream } = await begin(
    `SIZE ${path}`,
    `MDTM ${path}`,
    ...(start > 0 ? [`REST ${start}`] : []),
    `RETR ${path}`,
  );
  const [size, time, rest] = answers as [Answer, Answer, Answer];
  const version = { size: sizeIn(size), modified: timeIn(time) };
  // The server might keep the offset for the next file.
  if (!stream && start > 0) conversation.session.close();
  const exists = stream !== undefined || version.size !== undefined;
  const unserved = start === 0 || rest.code === 350 ? undefined : "unserved";
  const mismatch = range && exists ? (mismatchOf(range, version) ?? unserved) : undefined;
  if (mismatch) {
    const problem = mismatch === "changed" ? "The file has changed on" : "Part of a file cannot be had from";
    return { error: new DownloadError("network", `${problem} ${url.host}.`), mismatch };
  }
  if (!stream) {
    const error = refusal(answers.at(-1) as Answer, { host: url.host, step: "path", exists });
    return { error, mayRejectRanges: exists && start > 0 && !error.retryable };
  }
  const end = Math.min(range?.end ?? Infinity, version.size ?? Infinity);
  const least = announcedSizeIn(answers.at(-1) as Answer) - start;
  const extent = { length: end - start, isAll: end === version.size, least };
  return { reply: replyOf(conversation, version, end), body: { stream, extent } };
}

export function replyOf({ url, session }: Conversation, version: Version, end: number): Reply {
  const name = (): string => filenameFromUrl({ pathname: withoutType(url.pathname) });
  // The size is half of what shows that later bytes are of the same file.
  const ranges = version.size === undefined ? "refused" : session.features.takesRest ? "offered" : "unknown";
  return { version, end, ranges, name };
}
