import type { WantedEntry } from "../draft.js";
import type { ListEntry } from "../entry.js";
import { Remarks } from "../remarks.js";
import { FingerprintMap } from "./fingerprint-map.js";
import { Namer } from "./namer.js";

/** A path of the entry's own, or the line that the entry only repeats. */
type NameChoice = string | number;

interface WantedEntries {
  estimatedLength: number;
  /** Starts from the top at each call. */
  read(remarks: Remarks): Iterable<WantedEntry>;
  mayName(): boolean;
  mayBeExact?: boolean;
}

/**
 * Turns each wanted path into one of the entry's own, and leaves out repeats and faulty entries. A faulty one takes
 * a name all the same, so that mending it shifts no other.
 *
 * Names that the list chose come before names from URLs. So before the first entry that has no name, the rest of the
 * list is searched for names, unless it can hold none. A list of one kind or the other is read once.
 */
export function* nameEntries(wanted: WantedEntries, remarks: Remarks): Generator<ListEntry> {
  const namer = new Namer({ expected: wanted.estimatedLength });
  /** The position of the last entry of each kind that has its path. */
  const judged = { named: 0, unnamed: 0 };
  /** A repeat wants a path that is taken, so until one is, no entry needs to be remembered. */
  let lineByIdentity: FingerprintMap | undefined;

  for (const { entry, draft } of wanted.mayBeExact ? wanted.read(new Remarks()) : []) {
    if (draft.isExact) namer.claimExactly(entry.path);
  }

  function judge({ entry, draft }: WantedEntry, position: number): NameChoice {
    if (draft.isExact) return entry.path;
    if (!lineByIdentity && namer.claimExactly(entry.path)) {
      if (entry.isNamed) judged.named = position;
      else judged.unnamed = position;
      return entry.path;
    }
    lineByIdentity ??= recallJudged();
    if (draft.fault === undefined) {
      const identity = identityOf(entry);
      const firstLine = lineByIdentity.get(identity);
      if (firstLine !== undefined) return firstLine;
      lineByIdentity.add(identity, entry.line);
    }
    return namer.claim(entry.path);
  }

  function recallJudged(): FingerprintMap {
    const lines = new FingerprintMap(wanted.estimatedLength);
    let position = 0;
    for (const { entry, draft } of wanted.read(new Remarks())) {
      if (++position > Math.max(judged.named, judged.unnamed)) break;
      const isJudged = position <= (entry.isNamed ? judged.named : judged.unnamed);
      if (isJudged && draft.fault === undefined) lines.add(identityOf(entry), entry.line);
    }
    return lines;
  }

  /** By position, for the named entries from `start` on that do not get the path they want. */
  function judgeNamed(start: number): Map<number, NameChoice> {
    const exceptions = new Map<number, NameChoice>();
    let position = 0;
    for (const each of wanted.mayName() ? wanted.read(new Remarks()) : []) {
      if (++position < start || !each.entry.isNamed) continue;
      const verdict = judge(each, position);
      if (verdict !== each.entry.path) exceptions.set(position, verdict);
    }
    return exceptions;
  }

  let judgedAhead: Map<number, NameChoice> | undefined;
  let position = 0;
  for (const each of wanted.read(remarks)) {
    const { entry } = each;
    const { fault } = each.draft;
    position++;
    if (!entry.isNamed) judgedAhead ??= judgeNamed(position);
    const verdict = judgedAhead && entry.isNamed ? (judgedAhead.get(position) ?? entry.path) : judge(each, position);
    if (typeof verdict === "number") {
      remarks.duplicates.push({ line: entry.line, firstLine: verdict });
      continue;
    }
    if (verdict !== entry.path) {
      entry.takenPath = entry.path;
      entry.path = verdict;
      if (entry.isNamed) remarks.noteName("taken", entry.line, verdict);
    }
    if (fault === undefined) yield entry;
    else remarks.reject(entry.line, fault, { ...entry, out: verdict, fault });
  }
}

function identityOf({ url, path, mirrors, checksum, size, headers, unpack, executable, sidecar }: ListEntry): string {
  const rest =
    mirrors || headers || unpack || executable || sidecar
      ? JSON.stringify([mirrors, headers, unpack, executable, sidecar])
      : "";
  return `${url}\n${path}\n${checksum?.hex ?? ""}\n${size ?? ""}${rest}`;
}
