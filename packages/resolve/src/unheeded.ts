// An option is obeyed or refused. These are the ones that only some kinds of input can obey.
import { type Entry, type UnpackSettings, unpackSettingsOf } from "@dl/manifest/internal";
import { flagName, usageError } from "@dl/options/internal";
import { printable, serviceSchemeOf, transportOf } from "@dl/paths-errors/internal";
import { isHubAddress, isRemote, namesOtherServers, takesEndpoint } from "@dl/sources/internal";
import { askedUnpacking } from "./archive-choice.js";
import { isToUnpack, mayBeToUnpack, partOf } from "./archive-names.js";
import { ENTRIES } from "./inputs.js";
import { type ResolveParts, sourcesSoFar } from "./parts.js";
import type { ResolveRequest } from "./request.js";
import type { Outline } from "./resolution.js";

const COLUMNS = ["urlColumn", "nameColumn", "checksumColumn", "sizeColumn"] as const;
const OF_HTTP = ["referer", "userAgent", "cookies", "tokenCommand"] as const;

/** Call before the walk. */
export function refuseUnheeded(parts: ResolveParts, { head, isEmpty }: Outline): void {
  const { request } = parts;
  const written = parts.lists.filter(({ name, list }) => !list.isLock && name !== ENTRIES);
  // A list that is longer than its head may have anything further down.
  const mayHave = (isSeen: boolean): boolean => isSeen || (written.length > 0 && !parts.readings.isHeadWhole);
  const hasUrls = (): boolean => written.length > 0 && mayHave(head.length > 0 || isEmpty);
  function need(names: ReadonlyArray<keyof ResolveRequest>, what: string, isThere: () => boolean): void {
    const name = names.find((each) => isTyped(request, each) && request[each] !== "none");
    // A retry has the flags of its run, and only some of its files.
    if (name && !parts.isRetry && !isThere())
      throw usageError(`--${flagName(name)} is for ${what}, and this run has none.`, "Leave it out.");
  }
  need(["revision"], "an hf:// address", () =>
    mayHave(sourcesSoFar(parts).addresses.some(({ address }) => isHubAddress(address, request))),
  );
  need(
    ["keepPaths", "cutDirs"],
    "files that are named after their URLs",
    () => hasUrls() || head.some(({ isNamed }) => !isNamed),
  );
  need(["base"], "a list of paths", () => written.some(({ name }) => name !== undefined));
  need(COLUMNS, "a table", () => written.some(({ list }) => list.isTable));

  // With nothing to fetch, these mislead nobody.
  const hasAny = (isOne: (address: string) => boolean): boolean =>
    isEmpty || mayHave(addressesOf(parts, head).some(isOne));
  // A file's own URL may be at the endpoint, and gets the service's token there.
  const isAtEndpoint = (url: string): boolean =>
    URL.canParse(url) && new URL(url).origin === URL.parse(`${request.endpoint}`)?.origin;
  need(["endpoint"], "the address of a service, such as s3:// or hf://", () =>
    hasAny((address) => takesEndpoint(address, request) || isAtEndpoint(address)),
  );
  need(["profile", "noSignRequest"], "an s3:// address", () => hasAny((address) => serviceSchemeOf(address) === "s3"));
  need(["followLinks"], "an FTP or SFTP folder", () => hasAny((address) => !isOfHttp(address)));
  const mayUseHttp = (address: string): boolean => isOfHttp(address) || namesOtherServers(address, request);
  // FTP and SFTP take their login from a header, and nothing else.
  const hasLogin = (url: string): boolean => /^basic /i.test(parts.network.allHeadersFor(url).authorization ?? "");
  need(OF_HTTP, "HTTP", () => hasAny(mayUseHttp));
  need(["header"], "HTTP", () => hasAny((url) => mayUseHttp(url) || (hasLogin(url) && request.user === undefined)));
  need(["headerFor"], "HTTP", () => hasAny((url) => mayUseHttp(url) || hasLogin(url)));
  need(["cacert"], "TLS", () => hasAny((url) => mayUseHttp(url) || transportOf(url) !== "sftp"));

  for (const { list } of parts.lists)
    refuseContradiction(list.locked?.filter(({ path }) => parts.filter?.takes(path) ?? true) ?? [], request);
}

/** All that the run is known to ask before the walk, and the services that its locks were written from. */
function addressesOf(parts: ResolveParts, head: Outline["head"]): string[] {
  const { request } = parts;
  const { addresses, torrents } = sourcesSoFar(parts);
  const entries = [...head, ...parts.lists.flatMap(({ list }) => list.locked ?? [])];
  return [
    ...[...addresses, ...torrents].map(({ address }) => address),
    ...entries.flatMap(({ url, address = url, sidecar, mirrors = [] }) => [
      url,
      address,
      sidecar?.url ?? url,
      ...mirrors,
    ]),
    ...[...parts.lists.map(({ name = "" }) => name), ...request.checksums].filter(isRemote),
    ...(request.file?.mirrors ?? []),
  ];
}

/** Every service is. */
function isOfHttp(address: string): boolean {
  return (transportOf(address) ?? "http").startsWith("http");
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
      "Leave it out, or give it when you write the lock from its sources.",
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
  const value = request[name as keyof ResolveRequest] ?? false;
  return (Array.isArray(value) ? value.length > 0 : value !== false) && !request.fromDefaults?.includes(name);
}
