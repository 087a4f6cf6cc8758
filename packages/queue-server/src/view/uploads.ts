import { randomUUID } from "node:crypto";
import { statfsSync } from "node:fs";
import { dirname, posix } from "node:path";
import { DownloadError, expandHome, printable, statOf } from "@dl/paths-errors";
import {
  type AddressOptions,
  type Listed,
  type QueueRunner,
  type Review,
  unlistedFolderOf,
} from "@dl/queue-runner/internal";
import type { GlobalOptions } from "../aria2/global-options.js";
import type { DownloadFolder } from "../folder.js";
import { explain, RpcError } from "../rpc/rpc-error.js";
import { withoutFlags } from "./advice.js";
import { reportOf } from "./report.js";
import { addOptionsSchema, checksumIn, headersOf, unpackingOf } from "./typed-options.js";
import type { AddOptions, AddReport, Choice, OfferedFile } from "./types.js";

/** A listing's links may expire, and a page that was closed never answers. */
const CHOICE_MS = 3600_000;

export interface Uploads {
  /**
   * Takes a line of `AddOptions` as JSON, and then pasted text or a file. What names one file is added, and what names
   * many becomes a choice.
   */
  add(body: Buffer, signal: AbortSignal): Promise<AddReport>;
  /** `picks` has a 1 for each file that is wanted, and a 0 for each other. */
  choose(token: string, picks: string): Promise<AddReport>;
}

export function createUploads(runner: QueueRunner, global: GlobalOptions, folder: DownloadFolder): Uploads {
  const undecided = new Map<string, Listed>();

  async function fieldsOf(typed: AddOptions): Promise<AddressOptions> {
    const { subfolder = "", name = "", checksum = "" } = typed;
    const common = global.fieldsFor([], { dir: expandHome(subfolder.trim()), out: expandHome(name.trim()) });
    return {
      ...common,
      headers: { ...common.headers, ...headersOf(typed) },
      checksum: await checksumIn(checksum),
      unpack: unpackingOf(typed),
      renews: true,
    };
  }

  function offer(listed: Listed & { line: number }): Choice {
    const token = randomUUID();
    undecided.set(token, listed);
    setTimeout(() => undecided.delete(token), CHOICE_MS).unref();
    return {
      token,
      name: printable(listed.name),
      line: listed.line,
      files: offeredFiles(listed, runner.review(listed)),
      freeBytes: freeBytesAt(listed.requests[0]?.dir ?? folder.root),
    };
  }

  return {
    async add(body, signal) {
      const end = body.indexOf("\n");
      const fields = await fieldsOf(addOptionsSchema.parse(JSON.parse(body.toString("utf8", 0, end))));
      const document = await runner.listDocument(body.subarray(end + 1), { ...fields, signal }).catch(withoutFlagHint);
      signal.throwIfAborted();
      const choices = document.parts.filter(hasChoice).map(offer);
      const lone = document.parts.filter((part) => !hasChoice(part));
      const requests = lone.flatMap(({ requests }) => requests);
      const { additions } = await runner.addListed({ name: "", files: [], problems: [], notes: [], requests });
      const outcomes = additions.values();
      const added = lone.map((part) => ({
        ...part,
        additions: part.requests.flatMap(() => outcomes.next().value ?? []),
      }));
      return { ...reportOf(added, document), choices };
    },
    async choose(token, picks) {
      const listed = undecided.get(token);
      undecided.delete(token);
      if (!picks.includes("1")) return reportOf([]);
      if (!listed) throw new RpcError("That listing has expired. Add the address again.");
      const indexes = [...Array(listed.files.length + listed.problems.length).keys()].filter(
        (index) => picks[index] === "1",
      );
      return reportOf([{ ...(await runner.addListed(listed, indexes)), line: 0 }]);
    },
  };
}

function hasChoice({ files, problems }: Listed): boolean {
  return files.length > 0 && files.length + problems.length > 1;
}

/** In the order that `addListed` counts in, and then those that have gone. */
function offeredFiles({ files, problems }: Listed, { files: states, gone }: Review): OfferedFile[] {
  const isAll = states.every(({ isChosen }) => isChosen);
  const offered: OfferedFile[] = [
    ...files.map(({ path, size }, index) => {
      const { mark, isChosen } = states[index] ?? {};
      return { path, size, mark, wasLeftOut: !isChosen || undefined };
    }),
    ...problems.map((error) => ({
      path: posix.join(unlistedFolderOf(error), "…"),
      mark: "unlisted" as const,
      wasLeftOut: !isAll || undefined,
    })),
    ...gone.map((path) => ({ path, mark: "gone" as const })),
  ];
  for (const file of offered) file.path = printable(file.path);
  return offered;
}

/** Of the disk that holds the folder, or will. */
function freeBytesAt(folder: string): number | undefined {
  if (!statOf(folder)) return folder === dirname(folder) ? undefined : freeBytesAt(dirname(folder));
  const { bavail, bsize, blocks } = statfsSync(folder);
  // Some network disks report no size at all.
  return blocks > 0 ? bavail * bsize : undefined;
}

function withoutFlagHint(error: unknown): never {
  if (!(error instanceof DownloadError)) throw error;
  const isOfTable = / --(\w+-column|base)\b/.test(error.hint ?? "");
  const hint = 'Add this list with "downloadpilot add --from", which has flags to settle that.';
  throw new RpcError(isOfTable ? `${error.message} ${hint}` : withoutFlags(explain(error)));
}
