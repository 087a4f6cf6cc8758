import { DownloadError, type TransportScheme } from "@dl/paths-errors/internal";
import { createFtpTransport } from "./ftp/transport.js";
import { createHttpTransport } from "./http/transport.js";
import { createSftpTransport } from "./sftp/transport.js";
import type { Transport, TransportContext } from "./transport.js";

type Factory = (context: TransportContext) => Transport;

/** Schemes with the same factory share one transport. */
const FACTORIES: Readonly<Record<`${TransportScheme}:`, Factory>> = {
  "http:": createHttpTransport,
  "https:": createHttpTransport,
  "ftp:": createFtpTransport,
  "ftps:": createFtpTransport,
  "sftp:": createSftpTransport,
};

/** A downloader's transports, each made when it is first needed. */
export class Transports {
  readonly #made = new Map<Factory, Transport>();

  constructor(private readonly context: TransportContext) {}

  /** Takes a URL's `protocol`. */
  for(protocol: string): Transport {
    const create: Factory | undefined = FACTORIES[protocol as keyof typeof FACTORIES];
    if (!create) throw new DownloadError("validation", `${protocol.slice(0, -1)} is not supported.`);
    let transport = this.#made.get(create);
    if (!transport) {
      transport = create(this.context);
      this.#made.set(create, transport);
    }
    return transport;
  }
}
