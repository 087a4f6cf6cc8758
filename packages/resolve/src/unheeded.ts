// An option is obeyed or refused. These are the ones that only some kinds of input can obey.
import { type Entry, type UnpackSettings, unpackSettingsOf } from "@dl/manifest";
import { flagName, usageError } from "@dl/options";
import { printable } from "@dl/paths-errors";
import { isHubAddress } from "@dl/sources";
import { askedUnpacking } from "./archive-choice.js";
import { isToUnpack, mayBeToUnpack, partOf } from "./archive-names.js";
import { ENTRIES } from "./inputs.js";
import { type ResolveParts, sourcesSoFar } from "./parts.js";
import type { ResolveRequest } from "./request.js";
import type { Outline } from "./resolution.js";

const COLUMNS = ["urlColumn", "nameColumn", "checksumColumn", "sizeColumn"] as const;

/** Call before the walk. */
export function refuseUnheeded(parts: ResolveParts, { head, isEmpty }: Outline): void {
  const { request } = parts;
  const written = parts.lists.filter(({ name, list }) => !list.isLock && name !== ENTRIES);
  // A list that is longer than its head may have anything further down.
  const mayHave = (isSeen: boolean): boolean => isSeen || (written.length > 0 && !parts.readings.isHeadWhole);
  const hasUrls = (): boolean => written.length > 0 && mayHave(head.length > 0 || isEmpty);
  function need(names: ReadonlyArray<keyof ResolveRequest>, what: string, isThere: () => boolean): void {
    const name = names.find((each) => isTyped(request, each) && request[each] !== "none");
    if (name && !isThere())
      throw usageError(`--${flagName(name)} is for ${what}, and this run has none.`, "Leave it out.");
  }
  need(["revision"], "an hf:// address", () =>
    mayHave(sourcesSoFar(parts).addresses.some(({ address }) => isHubAddress(address, request))),
  );
  need(["keepPaths", "cutDirs"], "files that are named after their URLs", hasUrls);
  need(["base"], "a list of paths", () => written.some(({ name }) => name !== undefined));
  need(COLUMNS, "a table", () => written.some(({ list }) => list.isTable));

  for (const { list } of parts.lists)
    refuseContradiction(list.locked?.filter(({ path }) => parts.filter?.takes(path) ?? true) ?? [], request);
}

function refuseContradiction(locked: readonly Entry[], request: ResolveRequest): void {
  const unpacksAny = locked.some(({ unpack }) => unpack);
  for (const entry of locked) {
    const flag = contradiction(entry, request, unpacksAny);
    if (flag === undefined) continue;
    throw usageError(
      printable(
        `The lock has ${entry.path} without this --${flagName(flag)}, and a lock decides how its archives are unpacked.`,
      ),
      "Leave the flag out, or give it when you write the lock from its sources.",
    );
  }
}

/** The flag, if any, that would unpack a locked file otherwise than its lock says. */
function contradiction({ path, unpack }: Entry, request: ResolveRequest, unpacksAny: boolean): string | undefined {
  const settings = askedUnpacking(request);
  // A lock of version 2 names an encoding only where some name needs one.
  const isMoot = (name: string): boolean => name === "nameEncoding" && !!unpack?.pinnedLinks && !unpack.nameEncoding;
  const asked = Object.entries(settings ?? {}).filter(([name]) => isTyped(request, name) && !isMoot(name));
  if (!unpack) {
    const flag = ["extract", "strip"].find((name) => isTyped(request, name)) ?? asked[0]?.[0];
    // Only its bytes can tell what a file with no extension is. A lock that unpacks others has seen those.
    const isArchive = (unpacksAny ? isToUnpack : mayBeToUnpack)({ path, unpack: settings }) || partOf(path);
    return isArchive ? flag : undefined;
  }
  if (isTyped(request, "keepArchives") && !unpack.keepArchive) return "keepArchives";
  if (request.strip === 0 && unpack.strip) return "strip";
  const locked = unpackSettingsOf(unpack);
  return asked.find(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(locked[name as keyof UnpackSettings]),
  )?.[0];
}

function isTyped(request: ResolveRequest, name: string): boolean {
  return (request[name as keyof ResolveRequest] ?? false) !== false && !request.fromDefaults?.includes(name);
}
