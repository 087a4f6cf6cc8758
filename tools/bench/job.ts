import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { MiB, sha256At, type TestFile, testFile } from "@dl/test-origin";

export interface Item {
  /** The first is the listed one, and the rest are mirrors. Each ends in `name`. */
  urls: [string, ...string[]];
  name: string;
  file: TestFile;
}

/** What every downloader in a race is asked to do. */
export interface Job {
  items: Item[];
  /** The budget for each host. */
  connections: number;
  /** Each file's SHA-256 must be checked. */
  checksums?: boolean;
  /** Requests in flight on each connection, for whoever can pipeline or multiplex them. */
  pipeline?: number;
  /** For ours, in place of the default. */
  threads?: number;
  /** For a crowd of hosts, some of which never deliver. Every client is then expected to end with a failure. */
  crowd?: { deadUrls: string[]; maxConnections: number; timeoutSeconds: number };
  /** The path of the CA that signed the server. */
  ca?: string;
  /** The files may be there already, and only changed ones are wanted. */
  update?: boolean;
}

/** A run's own folders: `out` for the downloads, and `scratch` for lists and queues. */
export interface Workspace {
  out: string;
  scratch: string;
}

export interface Contender {
  name: string;
  /** `library` is a peer that is only raced where start-up and throughput are the question. */
  kind: "ours" | "peer" | "library";
  /** Commands to run one after another, or nothing when the contender cannot do such a job. */
  commands(job: Job, workspace: Workspace): string[][] | undefined;
}

/** Distinct files of the given sizes, by name. */
export function filesOf(sizes: number[], seed: number): Map<string, TestFile> {
  return new Map(sizes.map((size, index) => [`f${index}.bin`, testFile(size, { seed: seed * 1_000_000 + index })]));
}

export function repeat<T>(count: number, value: T): T[] {
  return new Array(count).fill(value);
}

export function itemsAt(base: string, files: Map<string, TestFile>): Item[] {
  return [...files].map(([name, file]) => ({ urls: [`${base}/${name}`], name, file }));
}

export function hostCount({ items }: Job): number {
  return new Set(items.flatMap(({ urls }) => urls.map((url) => new URL(url).host))).size;
}

/** What a client is given: the items, with any dead URLs spread evenly among them. */
export function listedItems({ items, crowd }: Job): Item[] {
  if (!crowd) return items;
  const file = testFile(0);
  const dead = crowd.deadUrls.map((url): Item => ({ urls: [url], name: basename(url), file }));
  const placed = [items, dead].flatMap((group) => group.map((item, index) => ({ item, place: index / group.length })));
  return placed.sort((a, b) => a.place - b.place).map(({ item }) => item);
}

/** The job as a list in aria2's syntax, which dropdeck reads too. */
export function aria2List(job: Job): string {
  const entries = listedItems(job).map(({ urls, name, file }) => {
    const checksum = job.checksums ? ` checksum=sha-256=${file.sha256()}\n` : "";
    return `${urls.join("\t")}\n out=${name}\n${checksum}`;
  });
  return entries.join("");
}

/** Whether every file is in the folder, byte for byte. */
export async function hasArrived(items: Item[], folder: string): Promise<boolean> {
  try {
    for (const { name, file } of items) {
      const path = join(folder, name);
      const isRight =
        file.size < MiB ? readFileSync(path).equals(file.bytes()) : (await sha256At(path)) === file.sha256();
      if (!isRight) return false;
    }
    return true;
  } catch {
    return false;
  }
}
