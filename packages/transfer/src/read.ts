import { DownloadError, parseDownloadUrl } from "@dl/paths-errors";
import type { Host } from "./budget/host.js";
import { readHeaders } from "./check-job.js";
import { MemoryRead, type ReadRequest } from "./download/memory-read.js";
import type { Engine } from "./download/task.js";
import { isProvable, versionText } from "./download/version.js";
import type { Authorize, Version } from "./job.js";
import type { Pace } from "./pace.js";
import type { Scheduler } from "./scheduling/scheduler.js";
import type { FolderEntry, Reply } from "./transport.js";

const SPARE_CONNECTIONS = 3;
const RANGE_SLACK_BYTES = 1024 * 1024;

export interface ListOptions {
  headers?: Readonly<Record<string, string>> | Headers;
  authorize?: Authorize;
  signal?: AbortSignal;
  /** As for a job. */
  pace?: Pace;
}

export interface ReadOptions extends ListOptions {
  method?: "GET" | "HEAD";
  /** A longer body is a `validation` error. */
  maxBytes: number;
  /** In place of the downloader's. */
  followRedirects?: boolean;
  /** When it returns false, the body is dropped and comes back empty. */
  wantsBody?: (status: number, headers: Headers) => boolean;
}

export interface ReadResult {
  /** After redirects. */
  url: string;
  status: number;
  headers: Headers;
  body: Buffer;
  /** The safe name that the server gives it. */
  filename: string;
  /** For a refusal, the server's own words, with no secret of the request's in them. */
  reason?: string;
  /** For a 401, what is known to be wrong with the login. */
  loginAdvice?: string;
}

export interface RangeOptions extends ListOptions {
  start: number;
  /** The first byte that is not wanted. It may lie beyond the file. */
  end: number;
  /** From an earlier result. The bytes must then be proved to be of that same version. */
  version?: Version;
  /** The caller checks the bytes against digests of its own, so the server need not tell its versions apart. */
  isChecked?: boolean;
}

export interface RangeResult {
  body: Buffer;
  /** The whole file's. */
  size: number;
  version: Version;
  /** The same in the form of a job's `version` and `knownVersion`. */
  versionText: string;
}

export const cancellation = (): DownloadError => new DownloadError("cancelled", "The download was cancelled.");

/** A downloader's reads of listings and checksum files. */
export class Reads {
  readonly #underWay = new Set<MemoryRead>();

  constructor(
    private readonly engine: Engine,
    private readonly scheduler: Scheduler,
  ) {}

  async read(url: string, options: ReadOptions): Promise<ReadResult> {
    const { method = "GET", followRedirects = this.engine.settings.followRedirects, maxBytes, wantsBody } = options;
    if (!(maxBytes >= 0)) throw new DownloadError("validation", "A read needs maxBytes, a number of bytes.");
    // Node takes 20 ms to load `Headers`, which is better spent while the reply is on its way.
    const { clock } = this.engine;
    clock.alarm(clock.now(), () => new Headers());
    const documentOf = (reply: Reply) => reply.document ?? { url, status: 200, headers: new Headers() };
    const { reply, body } = await this.#run(url, options, {
      ask: { kind: "document", method, followRedirects },
      maxBytes,
      wantsBody: (reply) => wantsBody?.(documentOf(reply).status, documentOf(reply).headers) ?? true,
    });
    const reason = reply.reasonIn?.(body);
    return { ...documentOf(reply), body, filename: reply.name(), reason, loginAdvice: reply.loginAdvice };
  }

  async readRange(url: string, options: RangeOptions): Promise<RangeResult> {
    const chunks: Buffer[] = [];
    const { isChecked = false } = options;
    let { start, end, version } = options;
    // A server may send less than was asked for, or more.
    do {
      const ask = { kind: "range", start, end, version: version ?? {}, bySizeOnly: isChecked || !version } as const;
      const asked = { ask, maxBytes: end - start + RANGE_SLACK_BYTES, wantsBody: () => true };
      const { reply, body } = await this.#run(url, options, asked);
      version ??= reply.version;
      if (body.length === 0 || version.size === undefined || !(isChecked || isProvable(version))) {
        throw new DownloadError("integrity", "The server cannot show that its ranges are of one version of the file.");
      }
      chunks.push(body.subarray(0, end - start));
      [start, end] = [start + body.length, Math.min(end, version.size)];
    } while (start < end);
    const size = version.size as number;
    return { body: Buffer.concat(chunks), size, version, versionText: versionText(version, size) as string };
  }

  async list(url: string, options: ListOptions): Promise<FolderEntry[]> {
    const { reply } = await this.#run(url, options, { ask: { kind: "listing" }, maxBytes: 0, wantsBody: () => true });
    return reply.entries ?? [];
  }

  abortAll(error: DownloadError): void {
    for (const reading of this.#underWay) reading.fail(error);
  }

  /** Files follow a bulk service's listing, and so the handshakes of the first few are made meanwhile. */
  #openSpares(url: URL, host: Host): (() => void) | undefined {
    const { settings, transports } = this.engine;
    if ((settings.pipeline ?? 1) > 1 || settings.requestsPerSecond > 0) return undefined;
    const room = Math.min(host.limit.value, settings.maxConnections) - 1;
    return transports.for(url.protocol).openSpares?.(url, Math.min(SPARE_CONNECTIONS, room));
  }

  async #run(
    text: string,
    { headers, authorize, signal, pace }: ListOptions,
    asked: Omit<ReadRequest, "url" | "headers">,
  ) {
    if (signal?.aborted) throw cancellation();
    const url = parseDownloadUrl(text);
    const host = this.engine.hosts.of(url);
    const isFirstContact = !host.pace && !host.reach.hasAnswered;
    this.engine.hosts.setPace(host, pace);
    // A crawl's reads come a few at a time, however many there are.
    host.reach.sawNewUrl(Infinity, this.engine.clock.now());
    const stopSpares = isFirstContact && pace === "bulk" ? this.#openSpares(url, host) : undefined;
    let reading!: MemoryRead;
    const cancel = (): void => reading.fail(cancellation());
    try {
      return await new Promise<{ reply: Reply; body: Buffer }>((resolve, reject) => {
        const queue = (): void => this.scheduler.queueRead(reading, host);
        const owner = { queue, emit() {}, resolve, reject };
        reading = new MemoryRead({ ...asked, url, authorize, headers: readHeaders(headers) }, this.engine, owner);
        this.#underWay.add(reading);
        signal?.addEventListener("abort", cancel);
        queue();
      });
    } finally {
      stopSpares?.();
      this.#underWay.delete(reading);
      signal?.removeEventListener("abort", cancel);
    }
  }
}
