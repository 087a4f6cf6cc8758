import { join } from "node:path";
import { type Checksum, statOf } from "@dl/paths-errors";
import type { Success } from "@dl/transfer";
import { hubCacheFolder } from "../hf-cache/layout.js";
import { hasStamp } from "../judge.js";
import { listFolder } from "../paths.js";
import type { FileRecord, Stamp } from "../record/lines.js";
import { digestText, PlaceIndex } from "./user-index.js";

/** A smaller file is fetched about as soon as it could be looked for. */
export const REUSED_FROM_BYTES = 8 * 1024 * 1024;

/** Whether a file with this digest may be worth looking for. Many files share each CRC. */
export function isReusable(checksum: Checksum | undefined, size = REUSED_FROM_BYTES): checksum is Checksum {
  return checksum !== undefined && size >= REUSED_FROM_BYTES && !checksum.algorithm.startsWith("crc");
}

/** What of a folder's record says where its files lie. */
interface Recorded {
  absolute(path: string): string;
  record: { files(): Iterable<FileRecord> };
}

/** Where this machine may already hold a file's bytes. Each answer is a guess until a copy of it has been hashed. */
export class Copies {
  readonly #index = new PlaceIndex();
  #inFolder: Map<string, Array<Partial<Stamp> & { path: string }>> | undefined;
  #blobs: Map<string, string[]> | undefined;

  constructor(private readonly folder?: Recorded) {}

  /** Absolute paths, the nearest first. */
  of(checksum: Checksum | undefined, size?: number): string[] {
    if (!isReusable(checksum, size)) return [];
    const digest = digestText(checksum);
    const stamped = [...(this.#folderPlaces().get(digest) ?? []), ...this.#index.find(digest, size !== undefined)];
    const blobs = this.#hubBlobs().get(checksum.hex) ?? [];
    if (stamped.length + blobs.length === 0) return [];
    const fits = (path: string, stamp?: Partial<Stamp>): boolean => {
      const stats = statOf(path);
      if (!stats?.isFile() || stats.size < REUSED_FROM_BYTES || stats.size !== (size ?? stats.size)) return false;
      return !stamp || hasStamp(stats, stamp);
    };
    const paths = stamped.filter((place) => fits(place.path, place)).map(({ path }) => path);
    return [...new Set([...paths, ...blobs.filter((path) => fits(path))])];
  }

  /** Call for each file that is in place, with the checksum that it was held to. */
  remember(
    { path, written, sha256, verified }: Pick<Success, "path" | "written" | "sha256" | "verified">,
    checksum?: Checksum,
  ): void {
    if (!path || !written || written.size < REUSED_FROM_BYTES) return;
    for (const digest of digestsOf({ sha256, checksum: verified && checksum ? digestText(checksum) : undefined })) {
      const place = { digest, path, size: written.size, mtimeMs: written.mtimeMs };
      if (this.#inFolder) append(this.#inFolder, digest, place);
      this.#index.add(place);
    }
  }

  #folderPlaces(): ReadonlyMap<string, Array<Partial<Stamp> & { path: string }>> {
    if (this.#inFolder) return this.#inFolder;
    const { folder } = this;
    this.#inFolder = new Map();
    if (!folder) return this.#inFolder;
    for (const file of folder.record.files()) {
      if ((file.size ?? 0) < REUSED_FROM_BYTES) continue;
      for (const digest of digestsOf(file))
        append(this.#inFolder, digest, { ...file, path: folder.absolute(file.path) });
    }
    return this.#inFolder;
  }

  /** Hugging Face's cache names each file by its digest. */
  #hubBlobs(): ReadonlyMap<string, string[]> {
    if (this.#blobs) return this.#blobs;
    this.#blobs = new Map();
    const cache = hubCacheFolder();
    for (const repository of namesIn(cache)) {
      const blobs = join(cache, repository, "blobs");
      for (const name of namesIn(blobs)) append(this.#blobs, name, join(blobs, name));
    }
    return this.#blobs;
  }
}

function digestsOf({ sha256, checksum }: Pick<FileRecord, "sha256" | "checksum">): string[] {
  return [sha256 && `sha256:${sha256}`, checksum].filter(
    (digest): digest is string => !!digest && !digest.startsWith("crc"),
  );
}

function append<T>(map: Map<string, T[]>, key: string, value: T): void {
  if (!map.get(key)?.push(value)) map.set(key, [value]);
}

/** A shared cache may have folders that are not this user's to read. */
function namesIn(folder: string): string[] {
  try {
    return listFolder(folder);
  } catch {
    return [];
  }
}
