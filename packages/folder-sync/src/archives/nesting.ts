import { posix } from "node:path";
import { removeFile } from "@dl/file-claim";
import type { UnpackSettings } from "@dl/manifest";
import { DownloadError, isDownloadError, printable } from "@dl/paths-errors";
import { archiveFormatOf, memberFilterOf, partOf, stemOf } from "@dl/resolve/internal";
import {
  chunksOf,
  decompress,
  type FileMember,
  type Format,
  formatOf,
  type Member,
  readTar,
  type TarOptions,
} from "@dl/unpack/internal";
import { folderOf } from "../paths.js";
import { Arrival } from "./arrival.js";
import { PassingBody } from "./passing-body.js";
import { membersIn } from "./readers.js";
import type { Stage } from "./stage.js";

/** Datasets go two or three deep, and a zip can hold itself. */
const MOST_DEPTH = 4;

/** Puts in place of each archive among some members its own members. Their names go on from its name: `a.tar/b.jpg`. */
export class Nesting {
  readonly #filter: ReturnType<typeof memberFilterOf>;

  /** @param holdsTars Inner tars go to disk first, as zips do. Otherwise they are read as they pass, and may throw `READ_TWICE`. */
  constructor(
    settings: UnpackSettings,
    private readonly stage: Stage,
    private readonly holdsTars: boolean,
  ) {
    this.#filter = memberFilterOf(settings);
  }

  /** @param prefix The names of the archives that this one is in, each with its slash. */
  async *membersOf(
    read: (options: TarOptions) => AsyncIterable<Member>,
    options: TarOptions,
    prefix = "",
    depth = 0,
  ): AsyncGenerator<Member> {
    const takes = prefix ? (name: string): boolean => this.#filter.takes(prefix + name) : options.takes;
    const opens = (name: string): boolean => this.#filter.opens(prefix + name);
    for await (const member of read({ ...options, takes, opens })) {
      const named = { ...member, name: prefix + member.name };
      if (named.kind === "copy") named.of = prefix + named.of;
      if (named.kind === "file" && opens(member.name)) yield* this.#open(named, member.name, options, depth + 1);
      else if (named.kind === "copy" && opens(member.name))
        options.onNote?.(`${member.name} is left out: it is a hard link.`);
      else {
        if (named.kind === "file" && partOf(member.name)?.isDoubtful === false)
          options.onNote?.(`${member.name} is not unpacked: parts inside an archive are not joined.`);
        yield named;
      }
    }
  }

  /** @param ownName In the archive that holds it, which was read with `outer`. */
  async *#open(member: FileMember, ownName: string, outer: TarOptions, depth: number): AsyncGenerator<Member> {
    const { name, path } = member;
    const isArchive = archiveFormatOf(name) !== undefined;
    if (!isArchive && !path) return;
    const body = new PassingBody(member.body);
    const format = await formatOf(body);
    if (isArchive && format) {
      if (depth > MOST_DEPTH) throw tooDeep();
      const read = (options: TarOptions): AsyncIterable<Member> =>
        namingEach(name, body, this.#membersIn(member, body, format, options));
      yield* this.membersOf(read, optionsWithin(ownName, outer), `${name}/`, depth);
    } else if (format === "compressed") {
      const stem = stemOf(posix.basename(path)) || "_";
      const content = naming(name, body, decompress(body, outer.size));
      yield {
        ...member,
        path: folderOf(path) + (outer.legalPath?.(stem) ?? stem),
        size: 0,
        holeBytes: 0,
        body: content,
      };
    } else {
      // macOS puts a `._a.zip` beside `a.zip`.
      if (!posix.basename(name).startsWith("._"))
        outer.onNote?.(`${ownName} is not unpacked: it does not begin as its name says.`);
      if (path) yield { ...member, body: chunksOf(body) };
    }
    await body.finish();
  }

  async *#membersIn(
    member: FileMember,
    body: PassingBody,
    format: Format,
    options: TarOptions,
  ): AsyncGenerator<Member> {
    if (!this.holdsTars && (format === "tar" || format === "compressed")) {
      this.stage.countPassing(member.size);
      return yield* readTar(body, options);
    }
    const file = await this.stage.hold({ ...member, body: chunksOf(body) });
    try {
      yield* membersIn({ name: member.name, source: Arrival.of([file]), file: async () => file }, options);
    } finally {
      removeFile(file);
    }
  }
}

/** Its members go in a folder named after it, which `strip` counts like any other. */
function optionsWithin(ownName: string, outer: TarOptions): TarOptions {
  const { strip = 0, into = "", legalPath = (path: string): string => path } = outer;
  const folders = stemOf(ownName).split("/");
  const kept = folders.slice(strip).join("/");
  return {
    ...outer,
    strip: Math.max(0, strip - folders.length),
    into: kept ? `${into}${legalPath(kept)}/` : into,
    onNote: (note) => outer.onNote?.(`${printable(ownName)}/${note}`),
  };
}

async function* namingEach(archive: string, body: PassingBody, members: AsyncIterable<Member>): AsyncGenerator<Member> {
  for await (const member of naming(archive, body, members)) {
    yield member.kind === "file" ? { ...member, body: naming(archive, body, member.body) } : member;
  }
}

/** An inner archive's damage is the download's only if the member that holds it fails its own check. */
async function* naming<T>(
  archive: string,
  body: PassingBody,
  items: Iterable<T> | AsyncIterable<T>,
): AsyncGenerator<T> {
  try {
    yield* items;
  } catch (error) {
    if (!isDownloadError(error) || !["integrity", "validation"].includes(error.code)) throw body.failure ?? error;
    await body.finish();
    const hint = error.code === "integrity" ? "Leave it out with --members '!NAME'." : error.hint;
    throw new DownloadError("validation", `In ${printable(archive)}: ${error.message}`, { hint });
  }
}

function tooDeep(): DownloadError {
  const message = `The archive cannot be unpacked: it has archives nested over ${MOST_DEPTH} deep.`;
  return new DownloadError("validation", message, { hint: "Unpack it without --nested." });
}
