import { DownloadError } from "@dl/paths-errors";
import type { Reply, Terms } from "../transport.js";
import { type Coding, codingsToUndo, isStoredAs } from "./content-coding.js";
import { type ContentRange, contentLength, contentRange, type Head, header, offeredFilename } from "./head.js";
import { rangesOf, versionOf } from "./judge.js";
import { isLabelledHtml, type Likeness, POINTER_BYTES } from "./stand-in.js";
import { type StatedDigest, statedDigest } from "./stated-digest.js";

/** What a response's head says about the file that a job wants. */
export class ResponseFacts {
  /** If it is well formed. Some servers send a part of the file as a 200. */
  readonly range: ContentRange | undefined;
  /** Those to undo. */
  readonly codings: Coding[];

  constructor(
    readonly head: Head,
    private readonly asked: URL,
    private readonly terms: Terms,
  ) {
    this.range = contentRange(head);
    const isEncoded = header(head, "content-encoding") !== undefined && !this.#isListedAs(this.#length);
    this.codings = isEncoded ? codingsToUndo(head, this.#names) : [];
  }

  get filename(): string {
    return this.terms.filename ?? offeredFilename(this.head, this.asked);
  }

  /** Google Cloud Storage unpacks an object that is stored with gzip, unless it is asked for gzip. */
  get isUnpacked(): boolean {
    return header(this.head, "x-goog-stored-content-encoding") === "gzip" && !header(this.head, "content-encoding");
  }

  /** Whether the job means such an object's stored bytes. */
  get wantsStoredBytes(): boolean {
    return (
      isStoredAs("gzip", this.#names) || this.#isListedAs(Number(header(this.head, "x-goog-stored-content-length")))
    );
  }

  get isWhole(): boolean {
    const { range } = this;
    return range ? range.start === 0 && range.end === range.size : this.head.status !== 206;
  }

  /** Whether the head alone gives cause to think that the body is a stand-in. */
  get isSuspect(): boolean {
    return (this.#length ?? Infinity) < POINTER_BYTES || /html|xml/i.test(header(this.head, "content-type") ?? "");
  }

  /** Whether a body of that kind is not what the job asked for. A name that a redirect gave is nobody's wish. */
  refuses(standIn: Likeness): boolean {
    const { head, terms } = this;
    const isNamed = (ending: RegExp): boolean => ending.test(terms.filename ?? "") || ending.test(this.asked.pathname);
    if (standIn === "lfs-pointer") return true;
    if (this.#length !== undefined && this.#length === terms.expectedSize) return false;
    if (standIn === "metalink") return !terms.allowMetalink && !isNamed(/\.(meta4|metalink)$/i);
    const isAttachment = /^\s*attachment/i.test(header(head, "content-disposition") ?? "");
    // Under another type of text, it is a template or a page's source, and no browser would show it.
    const isSource =
      !isLabelledHtml(head) && (standIn === "markup" || /^\s*text\//i.test(header(head, "content-type") ?? ""));
    return !isSource && !terms.allowHtml && !isAttachment && !isNamed(/\.(html?|xhtml)$/i);
  }

  /** Of the bytes as they are sent. */
  digest(hasBody: boolean): StatedDigest | undefined {
    const { isWhole, isUnpacked, terms } = this;
    return isUnpacked ? undefined : statedDigest(this.head, { isWhole, hasBody, etagIsMd5: terms.etagIsMd5 });
  }

  /** `linked` is what a redirect stated of the file. */
  reply(hasBody: boolean, linked: StatedDigest | undefined): Reply {
    const { head, range } = this;
    const isDecoded = this.codings.length > 0;
    const size = isDecoded ? undefined : this.#length;
    return {
      version: versionOf(head, size),
      end: isDecoded ? Infinity : (range?.end ?? size ?? Infinity),
      ranges: isDecoded ? "unrelated" : head.status === 206 ? "offered" : rangesOf(head),
      digest: linked ?? (isDecoded ? undefined : this.digest(hasBody)),
      name: () => offeredFilename(head, this.asked),
    };
  }

  get document(): Reply["document"] {
    const { url, status, headers: raw } = this.head;
    const headers = new Headers();
    for (const [name, values = []] of Object.entries(raw))
      for (const value of [values].flat()) headers.append(name, value);
    return { url: url.href, status, headers };
  }

  get partError(): DownloadError {
    const { url, status: httpStatus } = this.head;
    const message = `${url.host} sent part of the file (HTTP ${httpStatus}) when asked for all of it.`;
    return new DownloadError("http_client", message, { httpStatus });
  }

  get #length(): number | undefined {
    return this.range?.size ?? contentLength(this.head);
  }

  /** They tell whether a Content-Encoding is the file's own format. */
  get #names(): string[] {
    return [this.filename, this.asked.pathname];
  }

  /** A bucket lists the size and digest of what it stores, whatever encoding that is labelled with. */
  #isListedAs(storedBytes: number | undefined): boolean {
    return this.terms.etagIsMd5 || (storedBytes !== undefined && storedBytes === this.terms.expectedSize);
  }
}
