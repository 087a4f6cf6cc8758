// Which sources want a file. That alone decides what may replace or delete it.
import type { Entry } from "@dl/manifest";
import { digestOf, keyOf } from "./keys.js";
import type { FileRecord, Holder } from "./lines.js";

/** A licence may be in thousands of archives, and its line must stay short. */
const MOST_OTHERS = 64;
const REMEMBERED_IDS = 1024;

/** An entry that may be a member, or stand for one of an earlier run. `holder` then says what its own fields cannot. */
export interface HeldEntry extends Entry {
  holder?: Holder;
  /** The target of a member that is a link. */
  link?: string;
}

const digests = new Map<string, string>();

/** Most entries have the ids of the one before. */
function digestOfId(id: string | undefined): string | undefined {
  if (!id) return undefined;
  if (digests.size === REMEMBERED_IDS) digests.clear();
  if (!digests.has(id)) digests.set(id, digestOf(id));
  return digests.get(id);
}

export function holderOf(entry: HeldEntry): Holder & { key: string } {
  const key = entry.holder?.key ?? keyOf(entry);
  if (entry.holder) return { ...entry.holder, key };
  const listing = digestOfId(entry.listing);
  const source = entry.source === undefined ? (listing ?? key) : digestOfId(entry.source);
  return { key, source, listing, listedAs: entry.listedAs };
}

/** @param name The member's in its archive, if that is not its path. */
export function memberHolderOf({ key, source, listing, listedAs }: Holder, archive: string, name?: string): Holder {
  return {
    key,
    source,
    listing,
    listedAs: listing === undefined ? undefined : (listedAs ?? archive),
    archive,
    member: name,
  };
}

/** Those that can drop the file. One from standard input, or from an older record, counts only if it is alone. */
export function holdersOf(line: FileRecord): Holder[] {
  const others = Array.isArray(line.others) ? line.others : [];
  return others.length > 0 && !isNamed(line) ? others : [fieldsOf(line), ...others];
}

/** Whether both ask the same URL, or the same listing. */
export function isSameAddress(one: Holder, other: Holder): boolean {
  return one.key === other.key || (one.listing !== undefined && one.listing === other.listing);
}

/** A line's fields for these holders. */
export function heldBy([first = {}, ...others]: readonly Holder[]): Holder & Pick<FileRecord, "others"> {
  return Object.assign(fieldsOf(first), { others: others.length > 0 ? others.slice(0, MOST_OTHERS) : undefined });
}

/** A line's holders, with this one first and in place of its source's. */
export function withHolder(line: FileRecord, holder: Holder): Holder[] {
  return [holder, ...holdersOf(line).filter((each) => isNamed(each) && !standsFor(holder, each))];
}

/** Whether a line that `holder` also finds its bytes in has to say that an archive shares them. */
export function isSharedWith(line: FileRecord, holder: Holder): true | undefined {
  const hasMember = (line.archive ?? holder.archive) !== undefined;
  return line.isShared ?? ((hasMember && !!line.key && line.key !== holder.key) || undefined);
}

/** What a line lacks for another holder of its bytes, which leaves its validators to the one that it has. */
export function joinedBy(line: FileRecord, holder: Holder): Partial<FileRecord> | undefined {
  const [isShared, holders] = [isSharedWith(line, holder), holdersOf(line)];
  const isKnown = (each: Holder): boolean =>
    each.source === holder.source && (each.listing === holder.listing || each.key !== holder.key);
  if (!isNamed(holder) || holders.some(isKnown)) return isShared === line.isShared ? undefined : { isShared };
  if (line.key === holder.key) return { ...heldBy(withHolder(line, holder)), isShared };
  return { ...heldBy([line, ...withHolder({ path: line.path, at: line.at, others: line.others }, holder)]), isShared };
}

function isNamed({ source, listing }: Holder): boolean {
  return (source ?? listing) !== undefined;
}

/** An older record knows only a file's listing. */
function standsFor(holder: Holder, earlier: Holder): boolean {
  return earlier.source === undefined ? earlier.listing === holder.listing : earlier.source === holder.source;
}

function fieldsOf({ key, source, listing, listedAs, archive, member }: Holder): Holder {
  return { key, source, listing, listedAs, archive, member };
}
