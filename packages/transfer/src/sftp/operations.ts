// What a request asks of a session: a file's facts, its bytes, or a folder's entries.
import { setTimeout as sleep } from "node:timers/promises";
import { DownloadError, printable } from "@dl/paths-errors";
import type { Clock } from "../clock.js";
import { bytesIn, segmentOf } from "../ftp/path.js";
import type { Version } from "../job.js";
import type { FolderEntry } from "../transport.js";
import {
  type Attributes,
  END_OF_FILE,
  NO_SUCH_FILE,
  notSftp,
  OPEN_TO_READ,
  type Packet,
  PERMISSION_DENIED,
} from "./packets.js";
import type { SftpSession } from "./session.js";

const MAX_ENTRIES = 2_000_000;
const MAX_PAGES_AT_ONCE = 64;

/** The path is absolute, but `/~/` is the login's folder, where a relative one starts. A `?` is part of the name. */
function pathOf({ pathname, search }: URL): Buffer {
  const path = Buffer.from(bytesIn((pathname + search).replace(/^\/~(\/+|$)/, "./") || "/"), "latin1");
  if (path.includes(0)) throw new DownloadError("validation", "The URL holds a null, which no path can.");
  return path;
}

/** Throws if it is a refusal. */
function granted(packet: Packet, { host }: URL): Packet {
  const { status } = packet;
  if (status === undefined) return packet;
  const reason = printable(`${packet.hasMore ? packet.bytes().subarray(0, 200) : ""}` || `status ${status}`);
  const message = `${host} answered "${reason}".`;
  if (status === PERMISSION_DENIED)
    throw new DownloadError("forbidden", message, { hint: "Check that this user may read it." });
  if (status !== NO_SUCH_FILE) throw new DownloadError("http_server", message);
  throw new DownloadError("not_found", message, {
    hint: "Check the path. It starts at the server's root, and /~/ is the login's folder.",
  });
}

function versionOf({ size, modified, kind = "file" }: Attributes, { host }: URL): Version {
  if (kind === "file") return { size, modified };
  throw new DownloadError("not_found", `That is not a file on ${host}.`, {
    hint: "For a folder, end the URL with a slash.",
  });
}

function checkUnchanged(before: Version, after: Version, { host }: URL): void {
  if (before.size !== after.size || before.modified !== after.modified)
    throw new DownloadError("network", `The file changed on ${host} while it was being read.`);
}

export async function describe(session: SftpSession, url: URL): Promise<Version> {
  return versionOf(granted(await session.ask("stat", pathOf(url)), url).attributes(), url);
}

/** Where a file's bytes go. */
export interface ByteSink {
  push(chunk: Buffer): void;
  /** Resolves once it takes more, with how many bytes may be on their way: none if it has been stopped. */
  room(): Promise<number>;
}

export class OpenFile {
  private constructor(
    private readonly session: SftpSession,
    private readonly url: URL,
    private readonly handle: Buffer,
    readonly version: Version,
  ) {}

  /**
   * A time is given to the second, so a file could change again unseen until the second of its last change is over.
   * One that is as fresh as that is read only afterwards.
   */
  static async open(session: SftpSession, url: URL, clock: Clock): Promise<OpenFile> {
    const file = await OpenFile.#openNow(session, url, clock);
    const ageMs = Date.now() - Date.parse(file.version.modified ?? "");
    if (!(ageMs >= 0 && ageMs < 1000)) return file;
    file.close();
    await sleep(1000 - ageMs);
    return OpenFile.#openNow(session, url, clock);
  }

  /** It is described just before and just after it is opened, which shows in one round trip what the handle is of. */
  static async #openNow(session: SftpSession, url: URL, clock: Clock): Promise<OpenFile> {
    const askedAtMs = clock.now();
    const before = describe(session, url);
    const opening = session.ask("open", pathOf(url), OPEN_TO_READ, 0);
    const described = Promise.all([before, describe(session, url)]);
    described.catch(() => {});
    const handle = granted(await opening, url).bytes();
    session.window.sawAnswer(clock.now() - askedAtMs);
    try {
      const [version, after] = await described;
      checkUnchanged(version, after, url);
      return new OpenFile(session, url, handle, version);
    } catch (error) {
      void session.ask("close", handle);
      throw error;
    }
  }

  /** Gives the bytes up to `end` in order, with many reads under way. Infinity is wherever the file ends. */
  async read(start: number, end: number, outlet: ByteSink, clock: Clock): Promise<void> {
    const { session, url, handle } = this;
    const readAt = (from: number, length: number) => ({
      length,
      askedAtMs: clock.now(),
      answer: session.ask("read", handle, BigInt(from), length),
    });
    const reads: Array<ReturnType<typeof readAt>> = [];
    let described: Promise<Packet> | undefined;
    for (let [at, askedTo] = [start, start]; at < end; ) {
      const room = Math.min(await outlet.room(), session.window.bytes);
      if (room === 0) return;
      while (askedTo < end && askedTo - at < room) {
        const length = Math.min(session.window.readBytes, Math.ceil(room), end - askedTo);
        reads.push(readAt(askedTo, length));
        askedTo += length;
        if (askedTo === end) described = session.ask("fstat", handle);
      }
      const { length, askedAtMs, answer } = reads.shift() as (typeof reads)[number];
      const packet = await answer;
      if (packet.status === END_OF_FILE && end === Infinity) return;
      if (packet.status === END_OF_FILE) return checkUnchanged(this.version, { size: at }, url);
      const chunk = granted(packet, url).bytes();
      if (chunk.length === 0 || chunk.length > length) throw notSftp();
      at += chunk.length;
      session.window.sawAnswer(clock.now() - askedAtMs, chunk.length);
      if (chunk.length < length) reads.unshift(readAt(at, length - chunk.length));
      // A file that was written to meanwhile must not end as if it were whole. Some servers cannot say.
      const after = at === end ? await described : undefined;
      if (after && after.status === undefined)
        checkUnchanged(this.version, { ...this.version, ...after.attributes() }, url);
      outlet.push(chunk);
    }
  }

  close(): void {
    void this.session.ask("close", this.handle);
  }
}

/** With the entry `.`, whose target says where the folder really is. */
export async function list(session: SftpSession, url: URL): Promise<FolderEntry[]> {
  const path = pathOf(url);
  const inside = (name: Buffer): Buffer => Buffer.concat([path, Buffer.from(path.at(-1) === 0x2f ? "" : "/"), name]);
  const [real, entered] = [session.ask("realpath", path), session.ask("stat", inside(Buffer.from(".")))];
  const handle = granted(await session.ask("opendir", path), url).bytes();
  const names = await namesIn(session, handle, url).finally(() => void session.ask("close", handle));
  // OpenSSH leaves out what it cannot look at, so a folder that may be read but not entered would seem empty.
  if ((await entered).status === PERMISSION_DENIED) granted(await entered, url);

  const targetIn = (packet: Packet): string | undefined =>
    packet.status === undefined
      ? packet.names()[0]?.name.toString("latin1").split("/").map(segmentOf).join("/")
      : undefined;
  const entries: FolderEntry[] = [{ name: ".", segment: ".", kind: "folder", target: targetIn(await real) }];
  const links: Array<[FolderEntry, Promise<Packet>]> = [];
  for (const { name, kind = "unknown", size, modified } of names) {
    if (kind === "special" || /^\.\.?$/.test(`${name}`)) continue;
    const entry: FolderEntry = {
      name: `${name}`,
      segment: segmentOf(name.toString("latin1")),
      kind: name.includes("/") || name.length === 0 ? "unknown" : kind,
      size,
      modified: modified?.replace("T", " ").slice(0, 19),
    };
    entries.push(entry);
    if (entry.kind === "link") links.push([entry, session.ask("readlink", inside(name))]);
  }
  for (const [entry, answer] of links) entry.target = targetIn(await answer);
  return entries;
}

async function namesIn(session: SftpSession, handle: Buffer, url: URL): Promise<ReturnType<Packet["names"]>> {
  const names: ReturnType<Packet["names"]> = [];
  for (let atOnce = 4; ; atOnce = Math.min(4 * atOnce, MAX_PAGES_AT_ONCE)) {
    const pages = await Promise.all(Array.from({ length: atOnce }, () => session.ask("readdir", handle)));
    const isLast = pages.some(({ status }) => status === END_OF_FILE);
    for (const page of pages.slice(0, isLast ? pages.findIndex(({ status }) => status === END_OF_FILE) : undefined))
      for (const name of granted(page, url).names()) names.push(name);
    if (isLast) return names;
    if (names.length === 0) throw notSftp();
    if (names.length > MAX_ENTRIES) throw new DownloadError("validation", "The folder has over 2 million entries.");
  }
}
