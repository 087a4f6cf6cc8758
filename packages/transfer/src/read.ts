import { DownloadError, parseHttpUrl, redactUrl } from "@dl/paths-errors";
import { Exchange } from "./http/exchange.js";
import type { Head } from "./http/head.js";
import type { Network } from "./http/network.js";

export interface ReadOptions {
  headers?: Readonly<Record<string, string>>;
  method?: "GET" | "HEAD";
  /** A longer body is a `validation` error. */
  maxBytes: number;
  /** In place of the downloader's. */
  followRedirects?: boolean;
  /** When it returns false, the body is dropped and comes back empty. */
  wantsBody?: (status: number, headers: Headers) => boolean;
  signal?: AbortSignal;
}

export interface ReadResult {
  /** After redirects. */
  url: string;
  status: number;
  headers: Headers;
  body: Buffer;
}

export function read(network: Network, text: string, options: ReadOptions): Promise<ReadResult> {
  return new Promise((resolve, reject) => {
    const url = parseHttpUrl(text);
    const chunks: Buffer[] = [];
    let length = 0;
    let head: Head;
    const request = { jobUrl: url, jobHeaders: options.headers, jobBucket: undefined, mayShare: false };
    const exchange: Exchange = new Exchange(
      network,
      { ...request, method: options.method ?? "GET", url, listedHost: network.hosts.of(url) },
      {
        onSent() {},
        onResponse(received) {
          head = received;
        },
        onData(chunk) {
          chunks.push(chunk);
          length += chunk.length;
          if (length <= options.maxBytes) return;
          exchange.stop();
          reject(new DownloadError("validation", `${redactUrl(text)} is larger than ${options.maxBytes} bytes.`));
        },
        onEnd() {
          const headers = new Headers();
          for (const [name, values = []] of Object.entries(head.headers))
            for (const value of [values].flat()) headers.append(name, value);
          resolve({ url: head.url.href, status: head.status, headers, body: Buffer.concat(chunks) });
        },
        onFault({ error, url: { href } }) {
          const status = error.httpStatus ?? 500;
          if (status < 500) resolve({ url: href, status, headers: new Headers(), body: Buffer.alloc(0) });
          else reject(error);
        },
      },
    );
  });
}
