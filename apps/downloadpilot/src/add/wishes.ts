import { readFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { describeError, loadList, needsFolder, plural, usageError } from "@dl/cli-kit";
import type { ListedSource } from "@dl/manifest";
import { isMagnet, redactUrl, toDownloadError } from "@dl/paths-errors";
import type { AddressOptions, Expansion } from "@dl/queue-runner";
import type { NewItem } from "@dl/queue-store";
import { publishedChecksums } from "../checksums.js";
import { downloadsFolder } from "../downloads-folder.js";
import { checksumIn, queuedOut } from "../flags.js";
import type { AddArgs } from "./flags.js";
import { GivenHeaders } from "./headers.js";
import type { Reader } from "./reader.js";

// A table may have thousands of addresses of one file each, and listing one takes a round trip or two.
const LISTED_AT_ONCE = 16;

/** What the arguments ask for, once every list and listing has been read. */
export class Wishes {
  readonly requests: NewItem[] = [];
  /** What was asked for and will be missing. */
  readonly failures: string[] = [];
  readonly notes: string[] = [];
  readonly #headers: GivenHeaders;
  readonly #isFiltered: boolean;

  constructor(
    private readonly args: AddArgs,
    private readonly reader: Reader,
  ) {
    this.#headers = new GivenHeaders(args, reader);
    this.#isFiltered = args.include.length + args.exclude.length > 0;
  }

  /** Throws for bad arguments, and when they name no file at all. */
  async gather(): Promise<void> {
    const { args, requests } = this;
    const lists = args.from ? [args.from, ...args.list] : args.list;
    if (lists.length === 0) await this.#fromAddresses();
    for (const list of lists) await this.#fromList(list);
    if (requests.length + this.failures.length === 0) {
      throw usageError(this.#isFiltered ? "No file matches --include and --exclude." : "The list holds no URL to add.");
    }
    await this.#headers.recheck(requests);
    if (args.checksums.length > 0) await this.#takeChecksums();
  }

  async #fromAddresses(): Promise<void> {
    const { addresses, mirror: mirrors, dir, priority } = this.args;
    const out = queuedOut(this.args);
    const checksum = checksumIn(this.args);
    const isAlone = addresses.length === 1;
    if (addresses.length === 0) throw usageError("Give a URL, or a list with --from.");
    if (!isAlone && (checksum || mirrors.length > 0)) throw usageError("A digest or --mirror is for one file.");
    await this.#headers.bind(addresses);
    const path = out && dir && !isAbsolute(out) ? join(dir, out) : out;
    const place = isAlone && path ? { out: path } : { dir: path ?? dir };
    const options = { ...place, checksum, mirrors, priority, headers: this.#headers.all, renews: true };
    for (const address of addresses) {
      if (await needsFolder(address, this.args)) this.#take(redactUrl(address), await this.#expand(address, options));
      else if (out || dir) this.requests.push({ ...options, url: address });
      else this.requests.push({ ...options, dir: downloadsFolder(), url: address });
    }
  }

  async #fromList(source: string): Promise<void> {
    const { args } = this;
    const { dir, priority } = args;
    if (args.addresses.length > 0 || args.out || checksumIn(args) || args.mirror.length > 0) {
      throw usageError("A list takes no URL, --out, digest or --mirror.", "Those are for one file; give it --dir.");
    }
    if (!dir) throw usageError("A list needs --dir.", "Give the folder that the files go in.");
    const { entries, sources, problems, duplicates, notes } = await loadList(source, args, this.#headers.readList);
    await this.#headers.bind(entries.map(({ url }) => url));
    for (const { line, message, isDownload } of problems) {
      (isDownload ? this.failures : this.notes).push(`Line ${line}: ${message}`);
    }
    for (const note of notes) this.notes.push(note);
    if (duplicates.length > 0) this.notes.push(`Left out ${plural(duplicates.length, "repeated line")}.`);

    const filter = this.#isFiltered ? (await import("@dl/sources")).createFilter(args) : undefined;
    const shared = this.#headers.all;
    for (const { url, path, isNamed, mirrors, checksum, size, headers: own } of entries) {
      if (filter?.takes(path) === false) continue;
      const out = join(dir, path);
      const place = args.contentDisposition && !isNamed ? { dir: dirname(out), isListed: true } : { suggestedOut: out };
      const headers = own ? { ...shared, ...own } : shared;
      this.requests.push({ url, ...place, mirrors, checksum, expectedSize: size, priority, headers });
    }
    await this.#fromSources(sources, dir);
  }

  async #fromSources(sources: readonly ListedSource[], root: string): Promise<void> {
    const { priority } = this.args;
    for (let start = 0; start < sources.length; start += LISTED_AT_ONCE) {
      const batch = sources
        .slice(start, start + LISTED_AT_ONCE)
        .map(({ line, address, dir, out, checksum, size, headers }) => {
          const own = { dir: join(root, dir), suggestedOut: out, checksum, expectedSize: size };
          const shared = { priority, isListed: true, headers: { ...this.#headers.all, ...headers } };
          return { line, expansion: this.#expand(address, { ...own, ...shared }) };
        });
      for (const { line, expansion } of batch) this.#take(`Line ${line}`, await expansion);
    }
  }

  /** Never rejects. */
  async #expand(address: string, options: AddressOptions): Promise<Expansion> {
    const { include, exclude, endpoint } = this.args;
    try {
      const { expandAddress } = await import("@dl/queue-runner");
      const isLocalTorrent = /\.torrent$/i.test(address) && !/^[a-z][a-z\d]+:/i.test(address);
      const source = isLocalTorrent ? await readFile(address) : address;
      return await expandAddress(source, { ...options, include, exclude, endpoint }, this.reader);
    } catch (error) {
      return { requests: [], problems: [toDownloadError(error)], notes: [] };
    }
  }

  #take(subject: string, { requests, problems, notes }: Expansion): void {
    for (const request of requests) this.requests.push(request);
    for (const note of notes) this.notes.push(note);
    for (const problem of problems) this.failures.push(`${subject}: ${describeError(problem)}`);
  }

  async #takeChecksums(): Promise<void> {
    const requests = this.requests.filter(({ url }) => !isMagnet(url));
    const files = requests.map(({ url, out, suggestedOut, dir, checksum }) => {
      const listed =
        suggestedOut && !dir ? relative(this.args.dir ?? ".", suggestedOut).replaceAll(sep, "/") : suggestedOut;
      return { url, path: out ? basename(out) : listed, checksum };
    });
    const checksums = await publishedChecksums(files, this.args, this.#headers.read, (note) => this.notes.push(note));
    for (const [index, request] of requests.entries()) request.checksum = checksums[index];
    const unverified = checksums.filter((checksum) => !checksum).length;
    if (unverified > 0) this.notes.push(`${plural(unverified, "file")} will be unverified.`);
  }
}
