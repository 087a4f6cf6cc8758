import type { Shard } from "@dl/manifest";
import { type AuthorizerOptions, isRemote, type ListingOptions, serviceOf } from "@dl/sources";
import type {
  ConnectionAdvice,
  Downloader,
  PipelineAdvice,
  ReadOptions,
  ReadResult,
  TransferEvent,
  Wait,
} from "@dl/transfer";
import type { SortedInputs } from "../inputs.js";
import type { Notices } from "../notices.js";
import type { ResolveRequest } from "../request.js";
import { type EngineOptions, type TransferSettings, transferSettings } from "./settings.js";

type Headers = Record<string, string>;

const USUAL_CONNECTIONS = 2;

/** Stands for the server of an address such as `doi:`, which only its listing can name. */
const UNKNOWN_SERVER = "https://the-service.invalid";

/** Credentials that name no host, and the one service that they are for. */
interface Unbound {
  service: string | undefined;
  headers: Headers | undefined;
}

export async function openNetwork(
  request: ResolveRequest,
  given: SortedInputs,
  { shard, signal, notices }: { shard: Shard | undefined; signal: AbortSignal | undefined; notices: Notices },
): Promise<Network> {
  const { endpoint, usualConnections = USUAL_CONNECTIONS } = request;
  const addresses = [
    ...given.urls.keys(),
    ...[...given.addresses, ...given.torrents].map(({ address }) => address),
    ...given.lists.map(({ name }) => name).filter(isRemote),
  ];
  function* urls(): Iterable<string> {
    for (const address of addresses) yield serviceOf(address) ? (endpoint ?? UNKNOWN_SERVER) : address;
    for (const { list } of given.lists) yield* list?.urls() ?? [];
  }
  const warn = (message: string): void => notices.addWarning(message);
  const { options, headers, tokens } = await transferSettings(request, { usualConnections, urls: urls(), warn });
  const { [UNKNOWN_SERVER]: unbound, ...hostHeaders } = options.hostHeaders ?? {};
  return new Network(
    { options: { ...options, hostHeaders, shards: shard?.count }, headers, tokens },
    { service: addresses.map(serviceOf).find(Boolean), headers: unbound },
    { ...request, signal, notices },
  );
}

/** A run's one downloader, made when it is first needed, with the budgets and credentials of the run's hosts. */
export class Network {
  onEvent: ((event: TransferEvent) => void) | undefined;
  onAdvice: ((advice: PipelineAdvice | ConnectionAdvice) => void) | undefined;
  onWait: ((wait: Wait) => void) | undefined;
  readonly options: EngineOptions;
  /** For finding a service's server and token. */
  readonly serviceOptions: AuthorizerOptions;
  #own: Downloader | undefined;
  #serviceOrigin: string | undefined;

  constructor(
    private readonly settings: TransferSettings,
    private readonly unbound: Unbound,
    private readonly run: ResolveRequest & { signal: AbortSignal | undefined; notices: Notices },
  ) {
    const { endpoint, profile, noSignRequest } = run;
    this.options = settings.options;
    const onNote = (note: string): void => run.notices.addNote(note);
    this.serviceOptions = { endpoint, profile, noSignRequest, fetch: this.read, onNote };
  }

  async downloader(): Promise<Downloader> {
    if (this.run.downloader) return this.run.downloader;
    const { createDownloader } = await import("@dl/transfer");
    this.#own ??= createDownloader({
      ...this.options,
      signal: this.run.signal,
      stopsOnFullDisk: true,
      onEvent: (event) => this.onEvent?.(event),
      onPipelineAdvice: (advice) => this.onAdvice?.(advice),
      onConnectionAdvice: (advice) => this.onAdvice?.(advice),
      onWait: (wait) => this.onWait?.(wait),
    });
    return this.#own;
  }

  readonly read = async (url: string, options: ReadOptions): Promise<ReadResult> => {
    const headers = this.#headersToRead(url, options.headers as Headers | undefined);
    return (await this.downloader()).read(url, { signal: this.run.signal, ...options, headers });
  };

  readonly list: ListingOptions["list"] = async (url, options) =>
    (await this.downloader()).list(url, { ...options, headers: this.#headersToRead(url) });

  /** The run's headers, overridden by an entry's own. Those that are bound to a host are in `options`. */
  headersFor(url: string, own?: Readonly<Headers>): Headers {
    const isService = this.#serviceOrigin !== undefined && url.startsWith(`${this.#serviceOrigin}/`);
    if (!own && !isService) return this.settings.headers;
    const lowerCase = Object.entries(own ?? {}).map(([name, value]) => [name.toLowerCase(), value]);
    return { ...this.settings.headers, ...Object.fromEntries(lowerCase), ...(isService && this.unbound.headers) };
  }

  /** The same with those that are bound to the URL's host, for a request that another downloader makes. */
  allHeadersFor(url: string, own?: Readonly<Headers>): Headers {
    const { protocol, host = "" } = URL.parse(url) ?? {};
    const { [host]: ofHost, [`${protocol}//${host}`]: ofOrigin } = this.options.hostHeaders ?? {};
    return { ...ofHost, ...ofOrigin, ...this.headersFor(url, own) };
  }

  /** Credentials that name no host are for the first address's service, even if that one fails or answers last. */
  credentialsFor(address: string): Headers | undefined {
    const { service, headers } = this.unbound;
    return serviceOf(address) === service ? headers : undefined;
  }

  /** Call before a listing's files are fetched, with the server that it turned out to have. */
  meet(address: string, origin: string | undefined): void {
    if (this.credentialsFor(address)) this.#serviceOrigin ??= origin;
  }

  /** The same before its first request. A token command that names no host is for the first address's service too. */
  approach(address: string, origin: string): void {
    if (serviceOf(address) === this.unbound.service) this.settings.tokens?.rebind(UNKNOWN_SERVER, origin);
  }

  async close(): Promise<void> {
    await this.#own?.close();
  }

  #headersToRead(url: string, own?: Headers): Headers {
    return this.run.downloader ? this.allHeadersFor(url, own) : this.headersFor(url, own);
  }
}
