import { dirname, join } from "node:path";
import { type Entry, isLockListing, Namer, type Shard } from "@dl/manifest/internal";
import { DownloadError, printable } from "@dl/paths-errors";
import { authorizerFor, isRemote, type ServiceOptions, serviceOf } from "@dl/sources";
import type { Authorize } from "@dl/transfer";
import { diskNamesOf } from "../disk-names.js";
import type { Notices } from "../notices.js";
import { type Address, TORRENT_HOST } from "../request.js";
import { groupsOf, shareOfLock, topOf } from "./share.js";

interface LocksOptions {
  out: string;
  mayWrite: boolean;
  shard: Shard | undefined;
  serviceOptions: ServiceOptions;
  notices: Notices;
}

/** What a run does with the locks among its lists. A lock is a listing that needs no request. */
export class Locks {
  /** Those of this shard, each with the files that are pinned. */
  readonly torrents: Address[] = [];
  readonly #authorizers = new Map<string, Promise<Authorize>>();

  constructor(private readonly options: LocksOptions) {}

  /** This shard's entries, but for those of torrents. One that cannot have its very path is a fault. */
  share(name: string, entries: readonly Entry[], claim: (path: string) => boolean): Entry[] {
    const { out, mayWrite, shard, notices } = this.options;
    const disk = diskNamesOf(out, mayWrite);
    const namer = disk.isExact ? undefined : new Namer({ hasSidecars: false });
    const misfits = new Set(
      entries.filter(
        ({ path }) => disk.legalPath(path) !== path || namer?.claimExactly(path) === false || !claim(path),
      ),
    );
    const files: Entry[] = [];
    for (const group of groupsOf(shareOfLock(entries, shard))) {
      const [first] = group;
      const misfit = group.find((entry) => misfits.has(entry));
      if (misfit)
        notices.faults.push({
          error: cannotPlace(misfit),
          from: { address: misfit.path, dir: "", line: misfit.line, input: misfit.input },
        });
      else if (first.listedAs === undefined) files.push(first);
      else {
        const pinned = new Map(group.map((entry) => [entry.listedAs as string, { ...entry, host: TORRENT_HOST }]));
        const top = topOf(first);
        const slash = top.lastIndexOf("/");
        const place = { dir: top.slice(0, Math.max(0, slash)), out: top.slice(slash + 1) };
        const beside = isRemote(name) ? undefined : URL.parse(first.url)?.searchParams.get("xs");
        const nearby = beside ? join(dirname(name), beside) : undefined;
        this.torrents.push({ address: first.url, line: first.line, input: first.input, ...place, pinned, nearby });
      }
    }
    return files;
  }

  /** Finds again the token or the keys of a locked file's service. */
  authorizerOf(entry: Entry): Promise<Authorize> | undefined {
    const { address } = entry;
    const service = address !== undefined && isLockListing(entry.listing) ? (serviceOf(address) ?? address) : undefined;
    if (address === undefined || service === undefined) return undefined;
    const authorizer =
      this.#authorizers.get(service) ?? authorizerFor(address, { ...this.options.serviceOptions, isFromLock: true });
    // It is not awaited if every file is in place.
    authorizer.catch(() => {});
    this.#authorizers.set(service, authorizer);
    return authorizer;
  }
}

function cannotPlace({ path }: Entry): DownloadError {
  return new DownloadError("conflict", printable(`The lock's ${path} cannot have that path here.`), {
    hint: "This disk does not allow the name, or another file has it. Use another folder, or --exclude.",
  });
}
