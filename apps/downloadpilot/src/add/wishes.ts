import { readFile } from "node:fs/promises";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { describeError, itemHeaders, loadList, needsFolder, plural, type UrlReader, usageError } from "@dl/cli-kit";
import { isCredentialHeader, isMagnet, originOf, redactUrl, toDownloadError } from "@dl/paths-errors";
import type { AddressOptions } from "@dl/queue-runner";
import type { NewItem } from "@dl/queue-store";
import { publishedChecksums } from "../checksums.js";
import { checksumIn, queuedOut } from "../flags.js";
import type { AddArgs } from "./flags.js";
import type { Reader } from "./reader.js";

/** What the arguments ask for, once every list and listing has been read. */
export class Wishes {
  readonly requests: NewItem[] = [];
  /** What was asked for and will be missing. */
  readonly failures: string[] = [];
  readonly notes: string[] = [];
  #headers: Record<string, string> = {};
  /** The origin that the credentials among the headers are for. */
  #home: string | undefined;

  constructor(
    private readonly args: AddArgs,
    private readonly reader: Reader,
  ) {}

  /** Throws for bad arguments, and when the only address cannot be listed. */
  async gather(): Promise<void> {
    const { args, requests } = this;
    const lists = args.from ? [args.from, ...args.list] : args.list;
    if (lists.length === 0) await this.#fromAddresses();
    for (const list of lists) await this.#fromList(list);
    const hasCredential = ({ headers }: NewItem): boolean =>
      Object.keys(this.#headers).some((name) => isCredentialHeader(name) && headers?.[name] !== undefined);
    // An address may have led to another host than the URLs beside it.
    if (Object.keys(this.#headers).length > 0)
      await itemHeaders(
        args,
        requests.filter(hasCredential).map(({ url }) => url),
      );
    if (args.checksums.length > 0) await this.#takeChecksums();
  }

  async #fromAddresses(): Promise<void> {
    const { addresses, mirror: mirrors, dir } = this.args;
    const out = queuedOut(this.args);
    const checksum = checksumIn(this.args);
    if (addresses.length === 0) throw usageError("Give a URL, or a list with --from.");
    if (addresses.length > 1 && (checksum || mirrors.length > 0))
      throw usageError("A digest or --mirror is for one file.");
    await this.#useHeaders(addresses);
    const path = out && dir && !isAbsolute(out) ? join(dir, out) : out;
    const place = addresses.length > 1 ? { dir: path ?? dir } : path ? { out: path } : { dir };
    for (const address of addresses) {
      const options = { ...this.#shared(), ...place, checksum, mirrors };
      if (!(await needsFolder(address, this.args))) this.#addPlain(address, options);
      else if (addresses.length === 1) await this.#expand(address, options);
      else await this.#expand(address, options).catch((error: unknown) => this.#fail(redactUrl(address), error));
    }
  }

  #addPlain(url: string, options: Omit<NewItem, "url">): void {
    if (!options.out && !options.dir)
      throw usageError("--out is required.", "Or give --dir, and the server names the file.");
    this.requests.push({ ...options, url });
  }

  async #fromList(source: string): Promise<void> {
    const { args } = this;
    const { dir, include, exclude } = args;
    if (args.addresses.length > 0 || args.out || checksumIn(args) || args.mirror.length > 0) {
      throw usageError(
        "A list takes no URL, --out, digest or --mirror.",
        "Those are for one file; a list has its own.",
      );
    }
    if (!dir) throw usageError("A list needs --dir.", "Give the folder that the files go in.");
    await this.#useHeaders([]);
    const { entries, sources, problems, duplicates, notes } = await loadList(source, args, this.#readList);
    await this.#useHeaders([...(this.#home ? [this.#home] : []), ...entries.map(({ url }) => url)]);
    for (const { line, message, isDownload } of problems)
      (isDownload ? this.failures : this.notes).push(`Line ${line}: ${message}`);
    for (const note of notes) this.notes.push(note);
    if (duplicates.length > 0) this.notes.push(`Left out ${plural(duplicates.length, "repeated line")}.`);

    const filter = include.length + exclude.length > 0 ? (await import("@dl/sources")).createFilter(args) : undefined;
    const { priority } = args;
    for (const { url, path, isNamed, mirrors, checksum, size, headers: own } of entries) {
      if (filter?.takes(path) === false) continue;
      const out = join(dir, path);
      const place = args.contentDisposition && !isNamed ? { dir: dirname(out), isListed: true } : { suggestedOut: out };
      const headers = own ? { ...this.#headers, ...own } : this.#headers;
      this.requests.push({ url, ...place, mirrors, checksum, expectedSize: size, priority, headers });
    }
    for (const { line, address, checksum, headers, ...place } of sources) {
      const options = { ...this.#shared(), dir: join(dir, place.dir), suggestedOut: place.out, checksum };
      await this.#expand(address, { ...options, headers: { ...this.#headers, ...headers }, isListed: true }).catch(
        (error: unknown) => this.#fail(`Line ${line}`, error),
      );
    }
    if (this.requests.length > 0 || this.failures.length > 0) return;
    throw entries.length > 0
      ? usageError("No file in the list matches --include and --exclude.")
      : usageError("The list holds no URL to add.");
  }

  async #expand(address: string, options: AddressOptions): Promise<void> {
    const { include, exclude, endpoint } = this.args;
    const { expandAddress } = await import("@dl/queue-runner");
    const isLocalTorrent = /\.torrent$/i.test(address) && !/^[a-z][a-z\d]+:/i.test(address);
    const source = isLocalTorrent ? await readFile(address) : address;
    const { requests, problems, notes } = await expandAddress(
      source,
      { ...options, include, exclude, endpoint },
      this.reader,
    );
    for (const request of requests) this.requests.push(request);
    for (const note of notes) this.notes.push(note);
    for (const problem of problems) this.#fail(redactUrl(address), problem);
  }

  async #takeChecksums(): Promise<void> {
    const requests = this.requests.filter(({ url }) => !isMagnet(url));
    const files = requests.map(({ url, out, suggestedOut, dir, checksum }) => {
      const listed =
        suggestedOut && (dir ? suggestedOut : relative(this.args.dir ?? ".", suggestedOut).replaceAll(sep, "/"));
      return { url, path: out ? basename(out) : listed, checksum };
    });
    const checksums = await publishedChecksums(files, this.args, this.#read, (note) => this.notes.push(note));
    for (const [index, request] of requests.entries()) request.checksum = checksums[index];
    const unverified = checksums.filter((checksum) => !checksum).length;
    if (unverified > 0) this.notes.push(`${plural(unverified, "file")} will be unverified.`);
  }

  async #useHeaders(urls: readonly string[]): Promise<void> {
    this.#headers = await itemHeaders(this.args, urls);
    this.#home = urls
      .slice(0, 1)
      .filter((url) => URL.canParse(url))
      .map(originOf)[0];
  }

  #shared(): Pick<NewItem, "priority" | "headers"> {
    return { priority: this.args.priority, headers: this.#headers };
  }

  readonly #read: UrlReader = (url, options) => {
    const headers = Object.entries(this.#headers).filter(
      ([name]) => originOf(url) === this.#home || !isCredentialHeader(name),
    );
    return this.reader.read(url, { ...options, headers: Object.fromEntries(headers) });
  };

  /** A public list may name private files, so its host gets a credential only if it asks for one. */
  readonly #readList: UrlReader = async (url, options) => {
    const reply = await this.#read(url, options);
    if (![401, 403].includes(reply.status) || !Object.keys(this.#headers).some(isCredentialHeader)) return reply;
    this.#home = originOf(url);
    return this.#read(url, options);
  };

  #fail(subject: string, error: unknown): void {
    this.failures.push(`${subject}: ${describeError(toDownloadError(error))}`);
  }
}
