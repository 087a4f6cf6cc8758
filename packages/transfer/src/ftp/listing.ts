import { DownloadError } from "@dl/paths-errors";
import { type FileInfo, parseList } from "basic-ftp";
import type { FolderEntry } from "../transport.js";
import { admitsOmission, folderIn, isPositive, refusal } from "./answers.js";
import type { Answer } from "./control.js";
import type { Conversation, FtpResult } from "./conversation.js";
import type { DataStream } from "./data-stream.js";
import { segmentOf } from "./path.js";
import { replyOf } from "./retrieve.js";

const MAX_LISTING_BYTES = 256 * 1024 * 1024;
/** Not all servers know `-a`. MLSD comes last because it often shows a link as what it leads to. */
const COMMANDS = ["LIST -a", "LIST", "MLSD"];

/** A folder's entries. That of `.` has as its target where the server says that the folder really is. */
export async function list(conversation: Conversation): Promise<FtpResult> {
  const { path, url, ask, begin } = conversation;
  // LIST would take a path for a pattern or for options.
  const [entered, where] = (await ask(`CWD ${path || "."}`, "PWD")) as [Answer, Answer];
  if (!isPositive(entered)) return { error: refusal(entered, { host: url.host, step: "path" }) };
  conversation.session.hasMoved = true;
  let entries: FolderEntry[] | undefined;
  let refused: Answer | undefined;
  for (const command of COMMANDS) {
    const { answers, stream } = await begin(command);
    const answer = answers[0] as Answer;
    if (!stream && !/no files/i.test(answer.text)) {
      refused ??= answer;
      if (answer.code < 450) break;
      continue;
    }
    const text = stream ? await gather(conversation, stream) : "";
    const lastWord = await stream?.final;
    if (lastWord && admitsOmission(lastWord)) return { error: incomplete(lastWord, url) };
    // A server that has nothing to show may have looked for a file named "-a".
    if (!text && command === "LIST -a") continue;
    entries = readListing(text);
    if (entries.length === 0 || entries.some(({ kind }) => kind !== "unknown")) break;
  }
  if (!entries) return { error: refusal(refused as Answer, { host: url.host, step: "path", exists: true }) };
  const folder = folderIn(where);
  if (folder) entries.push({ ...entry(".", "folder"), target: pathIn(folder) });
  return { reply: { ...replyOf(conversation, {}, 0), entries } };
}

function incomplete(lastWord: Answer, { host, pathname }: URL): DownloadError {
  return new DownloadError(
    "forbidden",
    `${pathname} was not listed in full: ${refusal(lastWord, { host, step: "other" }).message}`,
    {
      hint: "Leave the folder out with --exclude, or give its files' own URLs.",
    },
  );
}

async function gather({ receive }: Conversation, stream: DataStream): Promise<string> {
  let text = "";
  await receive(stream, { length: Infinity, isAll: true }, (chunk) => {
    text += chunk.toString("latin1");
    if (text.length > MAX_LISTING_BYTES) stream.socket.destroy(new RangeError("the listing is over 256 MiB"));
  });
  return text;
}

/** Reads the lines of LIST or MLSD. One that cannot be read is an `unknown` entry, since it may be a file. */
function readListing(text: string): FolderEntry[] {
  return text.split(/\r?\n/).flatMap((line) => {
    if (!line.trim() || /^total \d|^[bcps][r-][w-]|\btype=[cp]dir;|^d.* [\d:]{4,} \.\.?$|<DIR> +\.\.?$/i.test(line))
      return [];
    const info = parseLine(line);
    if (!info || info.name.includes("/")) return [entry(line.slice(0, 200), "unknown")];
    const kind = info.isFile ? "file" : info.isDirectory ? "folder" : info.isSymbolicLink ? "link" : "unknown";
    const target = info.link && pathIn(info.link);
    return [{ ...entry(info.name, kind), size: info.size, modified: info.rawModifiedAt || undefined, target }];
  });
}

const pathIn = (bytes: string): string => bytes.split("/").map(segmentOf).join("/");

function entry(name: string, kind: FolderEntry["kind"]): FolderEntry {
  return { name: Buffer.from(name, "latin1").toString(), segment: segmentOf(name), kind };
}

// Alone, because the library drops in silence any line of a listing that it cannot read.
function parseLine(line: string): FileInfo | undefined {
  try {
    // The mark of an SELinux context or of extended attributes.
    return line.length > 8192 ? undefined : parseList(line.replace(/^([\w-]{10})[.@]/, "$1"))[0];
  } catch {
    return undefined;
  }
}
