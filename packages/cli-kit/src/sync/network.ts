import type { Shard } from "@dl/manifest";
import { isSourceAddress } from "@dl/paths-errors";
import type { Listing, ListingOptions } from "@dl/sources";
import type { Downloader, HostLimit, ReadOptions, ReadResult, TransferEvent } from "@dl/transfer";
import { limitsOfHost, shareLimits } from "../transfer/limits.js";
import { type EngineOptions, type TransferSettings, transferSettings } from "../transfer/settings.js";
import type { SelectionArgs } from "./request.js";

type Headers = Record<string, string>;

interface NetworkOptions {
  connectionsPerHost: number;
  addresses: readonly string[];
  /** The URLs of the lists that are on disk. */
  listedUrls: Iterable<string>;
  shard: Shard | undefined;
  signal: AbortSignal | undefined;
}

/** Crawling is hard on a web server, whatever number the command has for single files. */
const WEB_FOLDER_CONNECTIONS = 2;

/** Stands for the server of an address such as `doi:`, which only its listing can name. */
const UNKNOWN_SERVER = "https://the-service.invalid";

/** For an address that names no server, a text that is the same for addresses that are sure to share one. */
function serviceOf(address: string): string | undefined {
  if (/^(doi:|https?:\/\/(\w+\.)?doi\.org\/)/i.test(address)) return address;
  return isSourceAddress(address) ? address.slice(0, address.indexOf(":")).toLowerCase() : undefined;
}

/** Credentials that name no host, and the one service that they are for. */
interface Unbound {
  service: string | undefined;
  headers: Headers | undefined;
}

export async function openNetwork(args: SelectionArgs, options: NetworkOptions): Promise<Network> {
  const { connectionsPerHost, addresses, listedUrls, shard } = options;
  function* urls(): Iterable<string> {
    for (const address of addresses) yield serviceOf(address) ? (args.endpoint ?? UNKNOWN_SERVER) : address;
    yield* listedUrls;
  }
  const whole = await transferSettings(args, { connectionsPerHost, urls: urls() });
  const { [UNKNOWN_SERVER]: headers, ...hostHeaders } = whole.options.hostHeaders ?? {};
  const unbound = { service: addresses.map(serviceOf).find(Boolean), headers };
  const engine = { ...whole.options, hostHeaders };
  const settings = { ...whole, options: shard ? shareLimits(engine, shard.count) : engine };
  return new Network(settings, { ...options, unbound, usesDefaults: args.perHostConcurrency === undefined });
}

/** A run's one downloader, made when it is first needed, with the budgets and credentials of the run's hosts. */
export class Network {
  onEvent: ((event: TransferEvent) => void) | undefined;
  #downloader: Downloader | undefined;
  readonly #politeHosts = new Set<string>();
  readonly #folderHosts = new Set<string>();
  #wideConnections: number | undefined;
  #serviceOrigin: string | undefined;

  constructor(
    private readonly settings: TransferSettings,
    private readonly run: Pick<NetworkOptions, "shard" | "signal"> & { unbound: Unbound; usesDefaults: boolean },
  ) {}

  /**
   * The limits as they stand. A bulk service's larger number becomes the default, because its files are behind
   * redirects to hosts that nobody can name beforehand. Every other host that the run names is held to the old one.
   */
  get options(): EngineOptions {
    const { options } = this.settings;
    if (this.#wideConnections === undefined && this.#folderHosts.size === 0) return options;
    const hostLimits: Record<string, HostLimit> = { ...options.hostLimits };
    for (const host of this.#politeHosts) {
      const usual = this.#folderHosts.has(host) ? this.#shareOf(WEB_FOLDER_CONNECTIONS) : options.connectionsPerHost;
      hostLimits[host] = limitsOfHost({ ...options, connectionsPerHost: usual }, host);
    }
    return { ...options, connectionsPerHost: this.#wideConnections ?? options.connectionsPerHost, hostLimits };
  }

  async downloader(): Promise<Downloader> {
    const { createDownloader } = await import("@dl/transfer");
    this.#downloader ??= createDownloader({
      ...this.options,
      signal: this.run.signal,
      stopsOnFullDisk: true,
      onEvent: (event) => this.onEvent?.(event),
    });
    return this.#downloader;
  }

  readonly read = async (url: string, options: ReadOptions): Promise<ReadResult> => {
    const headers = this.headersFor(url, options.headers as Headers | undefined);
    return (await this.downloader()).read(url, { signal: this.run.signal, ...options, headers });
  };

  readonly list: ListingOptions["list"] = async (url, options) => (await this.downloader()).list(url, options);

  /** The run's headers, overridden by an entry's own. */
  headersFor(url: string, own?: Readonly<Headers>): Headers {
    const isService = this.#serviceOrigin !== undefined && url.startsWith(`${this.#serviceOrigin}/`);
    if (!own && !isService) return this.settings.headers;
    const lowerCase = Object.entries(own ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    return { ...this.settings.headers, ...Object.fromEntries(lowerCase), ...(isService && this.run.unbound.headers) };
  }

  /** Credentials that name no host are for the first address's service, even if that one fails or answers last. */
  credentialsFor(address: string): Headers | undefined {
    const { service, headers } = this.run.unbound;
    return serviceOf(address) === service ? headers : undefined;
  }

  /** Call before a listing's files are fetched. */
  meet(address: string, { origin, connections, isSingleFile }: Listing): void {
    if (this.credentialsFor(address)) this.#serviceOrigin ??= origin;
    const host = URL.parse(origin ?? "")?.host ?? "";
    if (!connections && host) this.keepPolite(host);
    if (!this.run.usesDefaults) return;
    if (connections) {
      if (!this.#politeHosts.delete(host) && this.#wideConnections) return;
      this.#wideConnections = this.#shareOf(connections);
    } else {
      const isFolder = !isSingleFile && /^https?:[^?#]*\/([?#]|$)/i.test(address);
      if (!isFolder || this.#shareOf(WEB_FOLDER_CONNECTIONS) >= this.settings.options.connectionsPerHost) return;
      this.#folderHosts.add(host);
    }
    this.#applyLimits();
  }

  /** Call for the host of each file that is not a bulk service's. */
  keepPolite(host: string): void {
    if (this.#politeHosts.has(host)) return;
    this.#politeHosts.add(host);
    if (this.#wideConnections !== undefined) this.#applyLimits();
  }

  async close(): Promise<void> {
    await this.#downloader?.close();
  }

  #shareOf(connections: number): number {
    return Math.max(1, Math.floor(connections / (this.run.shard?.count ?? 1)));
  }

  #applyLimits(): void {
    const { connectionsPerHost, hostLimits } = this.options;
    this.#downloader?.setLimits({ connectionsPerHost, hostLimits });
  }
}
