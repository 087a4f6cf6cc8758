import type { Host } from "../budget/host.js";
import type { Version } from "../job.js";
import type { Ask, Terms } from "../transport.js";
import { validatorOf } from "./judge.js";
import { MAX_SHARED_BYTES } from "./sharing.js";

/** Hugging Face refuses a GET with no Range for its largest files. This much it is known to serve. */
const CAPPED_RANGE_BYTES = 64 * 1024 * 1024;

/**
 * One URL, and the way that it has to be asked. Each lesson is learned once, so asking
 * again after one cannot loop.
 */
export class UrlQuirks {
  /** Where its redirects ended last time. Ranges go straight there, though it may have expired. */
  #shortcut: URL | undefined;
  /** The URLs that led there. They get no Range, since a link may be signed for the one range that it was asked with. */
  #redirectors: readonly string[] | undefined;
  #takesIfRange = true;
  #needsGzip = false;
  /** How a whole file has to be asked for. */
  #wholeAs: "plain" | "range" | "capped ranges" = "plain";
  #mayShare = true;
  #cache: "unseen" | "seen" | "bypassed" = "unseen";
  #size: number | undefined;
  /** What the usual address has served in this run. A partial's version will not do: a stale machine may share it. */
  #usualVersion: Version | undefined;
  #keepsToUsualAddress = false;
  #servedElsewhere: WeakSet<Ask> | undefined;

  constructor(
    readonly url: URL,
    readonly host: Host,
    readonly terms: Terms,
  ) {
    this.#size = terms.expectedSize;
  }

  get shortcut(): URL | undefined {
    return this.#shortcut;
  }

  /** What a range from another of the host's addresses has to match. Without it, none is asked there. */
  get provingVersion(): Version | undefined {
    const version = this.#usualVersion;
    return version && validatorOf(version) && !this.#keepsToUsualAddress ? version : undefined;
  }

  sawVersion(version: Version): void {
    this.#usualVersion = version;
  }

  sawServedElsewhere(ask: Ask): void {
    this.#servedElsewhere ??= new WeakSet();
    this.#servedElsewhere.add(ask);
  }

  wasServedElsewhere(ask: Ask): boolean {
    return this.#servedElsewhere?.has(ask) === true;
  }

  blameAddress(ask: Ask): boolean {
    if (!this.wasServedElsewhere(ask)) return false;
    this.#keepsToUsualAddress = true;
    return true;
  }

  /** Whether `url` only redirected, the last time that the file was reached through it. */
  isRedirector(url: URL): boolean {
    return this.#redirectors?.includes(url.href) === true;
  }

  /** The headers that put `ask` to it, or without `withRange`, that only find out where the file is. */
  headersFor(ask: Ask, withRange: boolean): Record<string, string> {
    const headers: Record<string, string> = this.#needsGzip ? { "accept-encoding": "gzip" } : {};
    if (this.#cache === "bypassed") headers["cache-control"] = "no-cache";
    if (!withRange) return headers;
    if (ask.kind === "range") {
      const validator = !ask.bySizeOnly && this.#takesIfRange && validatorOf(ask.version);
      if (validator) headers["if-range"] = validator;
      headers.range = this.#rangeHeader(ask.start, ask.end);
    } else if (ask.kind === "file" && this.#wholeAs !== "plain") {
      headers.range = this.#rangeHeader(0, this.#size ?? Infinity);
    }
    return headers;
  }

  /** Whether `ask` may go on a shared connection, as a small response may. */
  mayShare(ask: Ask): boolean {
    if (ask.kind !== "file") return this.#mayShare && ask.kind !== "range";
    return this.#mayShare && !ask.isRepeat && (this.#size ?? 0) <= MAX_SHARED_BYTES;
  }

  /** For a URL that is about to be asked again, if sharing may be what spoiled the last try. */
  stopSharing(): void {
    this.#mayShare = false;
  }

  servedFrom(url: URL): void {
    this.#shortcut = url === this.url || url.href === this.url.href ? undefined : url;
  }

  /** A request for the link's own URL was redirected by each of `through`, and answered by `end`. */
  sawWay(through: readonly string[] | undefined, end: URL): void {
    this.#redirectors = through?.filter((href) => href !== end.href);
  }

  sawLinkedSize(size: number): void {
    if (Number.isSafeInteger(size)) this.#size ??= size;
  }

  sawCache(): void {
    if (this.#cache === "unseen") this.#cache = "seen";
  }

  bypassCaches(): boolean {
    if (this.#cache !== "seen") return false;
    this.#cache = "bypassed";
    return true;
  }

  dropIfRange(): void {
    this.#takesIfRange = false;
  }

  askForGzip(): boolean {
    if (this.#needsGzip) return false;
    this.#needsGzip = true;
    return true;
  }

  /** For a 400 to a request for all of a file. Returns whether there is another way to ask for one that is not small. */
  askForLess(): boolean {
    if (this.#wholeAs === "capped ranges" || (this.#size ?? 0) <= MAX_SHARED_BYTES) return false;
    this.#wholeAs = this.#wholeAs === "plain" ? "range" : "capped ranges";
    return true;
  }

  #rangeHeader(start: number, end: number): string {
    const last = Math.min(end, this.#wholeAs === "capped ranges" ? start + CAPPED_RANGE_BYTES : Infinity) - 1;
    return `bytes=${start}-${last === Infinity ? "" : last}`;
  }
}
