import { isUtf8 } from "node:buffer";
import { Readable } from "node:stream";
import { buffer } from "node:stream/consumers";
import { CHUNK_BYTES } from "../byte-reader.js";
import { malformed, refused } from "../errors.js";
import { checkExpansion, LONGEST_NAME_BYTES } from "../limits.js";
import type { ArchiveBytes, Body, Member, UnpackOptions } from "../member.js";
import { nameDecoderOf } from "../names.js";
import { MemberPlacer, tidyName } from "../placer.js";
import { Contents, checkMethod, isSmall, type Stored } from "./content.js";
import { type Directory, entriesOf, readDirectory } from "./directory.js";

/** Small members that inflate side by side, ahead of their reader. */
const MEMBERS_AHEAD = 16;
const [FIFO, CHARACTER_DEVICE, FOLDER, BLOCK_DEVICE, LINK] = [1, 2, 4, 6, 10];

/** A member that is chosen. */
interface ChosenMember extends Stored {
  kind: "file" | "folder" | "link" | "device";
}

/** What some members of a zip amount to. */
export interface ZipTotals {
  /** Files and links. */
  count: number;
  /** Once unpacked. */
  bytes: number;
  /** The stretches of the zip that `members` will read, in order, each as `[start, end)`. */
  ranges: Array<[number, number]>;
}

/** A zip whose directory has been read, and is held in memory. */
export class Zip {
  private constructor(
    private readonly directory: Directory,
    readonly size: number,
  ) {}

  /**
   * Reads the last 128 KiB, and then the rest of the directory.
   * @param volumeStarts Where each file starts, if the source is several joined: `.z01`, `.z02` and last `.zip`.
   */
  static async open(source: ArchiveBytes, size: number, volumeStarts: readonly number[] = [0]): Promise<Zip> {
    return new Zip(await readDirectory(source, size, volumeStarts), size);
  }

  /** Whether a source has the directory that this was opened with. */
  async isDirectoryOf(source: ArchiveBytes): Promise<boolean> {
    const { start, bytes } = this.directory;
    for (let at = 0; ; ) {
      const chunk = await source.read(start + at, CHUNK_BYTES);
      if (chunk.length === 0) return at === bytes.length;
      if (!chunk.equals(bytes.subarray(at, at + chunk.length))) return false;
      at += chunk.length;
    }
  }

  /** The chosen files and links, from the directory alone. */
  *list(options: UnpackOptions = {}): Generator<{ name: string; path: string; size: number }> {
    const placer = new MemberPlacer(options);
    for (const { kind, name, size } of this.#chosen(placer, options)) {
      if (kind === "file" || kind === "link") yield { name, path: placer.pathOf(name), size };
    }
  }

  /** Throws all that the directory can show to be wrong. Ranges less than `gap` apart are joined. */
  survey(options: UnpackOptions = {}, gap = 0): ZipTotals {
    const placer = new MemberPlacer(options);
    // Only the next member's offset tells where one ends, since its own header may be longer than the directory's.
    const offsets = [this.directory.start];
    const chosen: number[] = [];
    let bytes = 0;
    for (const listed of this.#chosen(placer, options, (offset) => offsets.push(offset))) {
      if (listed.kind !== "file" && listed.kind !== "link") continue;
      chosen.push(listed.offset);
      bytes += listed.size;
    }
    const ranges: ZipTotals["ranges"] = [];
    const starts = Float64Array.from(offsets).sort();
    let next = 0;
    for (const start of Float64Array.from(chosen).sort()) {
      while ((starts[next] as number) <= start) next++;
      const [last, end] = [ranges.at(-1), starts[next] as number];
      if (last && start - last[1] <= gap) last[1] = end;
      else ranges.push([start, end]);
    }
    return { count: chosen.length, bytes, ranges };
  }

  /** The chosen members, in the directory's order. Each file is checked against its size and CRC-32. */
  async *members(source: ArchiveBytes, options: UnpackOptions = {}): AsyncGenerator<Member> {
    const placer = new MemberPlacer(options);
    const contents = new Contents(source);
    const ahead: Array<{ listed: ChosenMember; whole: Promise<Buffer> }> = [];
    async function* handOut(keep: number): AsyncGenerator<Member> {
      while (ahead.length > keep) {
        const { listed, whole } = ahead.shift() as (typeof ahead)[number];
        const member = await memberOf(listed, [await whole], placer, options);
        if (member) yield member;
      }
    }
    for (const listed of this.#chosen(placer, options)) {
      const { kind, name } = listed;
      if (kind === "device") placer.leaveOut(name, "a device");
      else if (kind === "folder") yield { kind, name, path: placer.pathOf(name), modified: listed.modified() };
      else if (isSmall(listed)) {
        ahead.push({ listed, ...(await contents.begin(listed)) });
        if (ahead.length > MEMBERS_AHEAD) yield* handOut(MEMBERS_AHEAD / 2);
      } else {
        yield* handOut(0);
        const member = await memberOf(listed, await contents.stream(listed), placer, options);
        if (member) yield member;
      }
    }
    yield* handOut(0);
  }

  *#chosen(
    placer: MemberPlacer,
    { nameEncoding }: UnpackOptions,
    onOffset?: (offset: number) => void,
  ): Generator<ChosenMember> {
    let bytes = 0;
    // Code page 437 is the format's own default, which the writers of UTF-8 have always ignored.
    const isForced = nameEncoding !== undefined && nameEncoding !== "cp437";
    for (const entry of entriesOf(this.directory, { decode: nameDecoderOf(nameEncoding), isForced })) {
      const { storedName, offset, packedSize, size, mode } = entry;
      const name = tidyName(storedName);
      if (offset < 0 || offset + packedSize >= this.directory.start)
        throw malformed(`${name} is not where its directory says`);
      onOffset?.(offset);
      const kind = kindOf(storedName, mode >> 12, size);
      if (!placer.takes(name) && !(kind === "file" && placer.opens(name))) continue;
      if (entry.isEncrypted) throw refused("it is encrypted");
      const listed = Object.assign(entry, { name, kind });
      if (listed.kind === "link" && size > LONGEST_NAME_BYTES) throw refused("a link's target is over 32 KiB");
      checkMethod(listed);
      bytes += size;
      checkExpansion(bytes, this.size);
      yield listed;
    }
  }
}

function kindOf(name: string, type: number, size: number): ChosenMember["kind"] {
  // Whatever else has bytes is a file: `zip` gives what it read from a pipe the mode of that.
  if (size > 0) return type === LINK ? "link" : "file";
  if (type === FOLDER || name.endsWith("/")) return "folder";
  return [FIFO, CHARACTER_DEVICE, BLOCK_DEVICE].includes(type) ? "device" : "file";
}

async function memberOf(
  listed: ChosenMember,
  body: Body,
  placer: MemberPlacer,
  { nameEncoding }: UnpackOptions,
): Promise<Member | undefined> {
  const { kind, name, size, mode } = listed;
  if (kind === "link") {
    const target = await buffer(Readable.from(body));
    return placer.link(name, isUtf8(target) ? target.toString() : nameDecoderOf(nameEncoding)(target));
  }
  const isExecutable = (mode & 0o100) !== 0;
  return { kind: "file", name, path: placer.pathOf(name), size, modified: listed.modified(), isExecutable, body };
}
