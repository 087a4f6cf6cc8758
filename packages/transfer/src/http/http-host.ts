import type { BulkSocket } from "../access/bulk-socket.js";
import type { DigestChallenge } from "../access/digest-auth.js";
import type { Route } from "../access/route.js";
import { Addresses, Approach } from "../budget/addresses.js";
import type { Carrier, Line, Waiter } from "../budget/line.js";
import type { TransportContext } from "../transport.js";
import type { Channel } from "./channel.js";
import { Connection, type ConnectionOwner } from "./connection.js";
import { HeadSupport } from "./head-support.js";
import { Multiplexer, type MultiplexerOwner } from "./multiplexer.js";
import { Pipeline } from "./pipeline.js";
import { Multiplexing, Pipelining } from "./sharing.js";
import { SpareConnection } from "./spare-connection.js";
import { RemoteConnection, type RemoteOwner } from "./threads/remote-connection.js";
import { whenClosed } from "./threads/remote-thread.js";
import type { Spreading } from "./threads/spreading.js";

/** One full frame of HTTP/2. */
const SMALLEST_WINDOW_BYTES = 16 * 1024;
/** For a reply that proves large: 80 MiB a second on each, from 100 ms away. */
const LARGEST_WINDOW_BYTES = 8 * 1024 * 1024;
/** So many responses in a row within so long show that messages between threads are the greater cost. */
const QUICK = { responses: 32, ms: 20 };
/** The requests that a host's bursts hold in all, and one burst at most. */
const BURSTS = { requests: 192, longest: 32 };

/** An HTTP request that waits in a host's line. */
export interface WaitingRequest extends Waiter {
  readonly url: URL;
  readonly mayShare: boolean;
  /** Whether any of the host's addresses may serve it. */
  readonly mayRoam: boolean;
  readonly isDocument: boolean;
  /** Whether a rate applies to it. */
  readonly isMetered: boolean;
  /** Must send or release the channel before it returns. */
  grant(channel: Channel): void;
}

/** What HTTP knows of one host, and so which kind of channel each request to it gets. */
export class HttpHost implements MultiplexerOwner, ConnectionOwner, RemoteOwner {
  readonly pipelining = new Pipelining();
  readonly multiplexing = new Multiplexing();
  readonly heads = new HeadSupport();
  readonly addresses: Addresses;
  /** The last demand for Digest authentication. */
  challenge: DigestChallenge | undefined;
  /** A login that one of its URLs was redirected to. Resolves, when that is over, with whether it led back here. */
  login: Promise<boolean> | undefined;
  #quickResponses = 0;

  constructor(
    readonly line: Line,
    private readonly network: TransportContext,
    private readonly spreading: Spreading,
  ) {
    this.addresses = new Addresses(line.host.path, network.clock);
  }

  /** The requests that one connection may carry at once. */
  get depth(): number {
    return this.#usesStreams ? this.streamDepth : Math.max(this.#batchDepth, this.burstLength);
  }

  /** A burst holds on to its connection, and its requests go out at the thread's pace, so no limit may be near. */
  get burstLength(): number {
    if (this.#quickResponses < QUICK.responses) return 1;
    const { settings, hosts } = this.network;
    const { limit, quota } = this.line.host;
    const isLimited = settings.requestsPerSecond > 0 || this.#rate < Infinity || quota.refillsAtMs > 0;
    if (
      isLimited ||
      (settings.pipeline ?? 1) > 1 ||
      this.#usesStreams ||
      hosts.busyConnections >= settings.maxConnections
    )
      return 1;
    return Math.min(BURSTS.longest, Math.ceil(BURSTS.requests / limit.value));
  }

  /** Under a rate, the windows of a connection's streams together hold about a second's bytes. */
  get streamDepth(): number {
    const underRate = Math.ceil(this.#rate / SMALLEST_WINDOW_BYTES);
    const { pipeline = this.#mayUseStreams ? this.multiplexing.usefulStreams : 1 } = this.network.settings;
    return this.line.host.limit.isDownToOne ? 1 : Math.min(pipeline, this.multiplexing.streams, underRate);
  }

  get windowBytes(): number {
    const share = Math.floor(this.#rate / (this.network.settings.pipeline ?? 1)) || 0;
    return Math.min(LARGEST_WINDOW_BYTES, Math.max(SMALLEST_WINDOW_BYTES, share));
  }

  mayMultiplex(waitingRequest: WaitingRequest): boolean {
    const { mayShare, isDocument, url } = waitingRequest;
    if (url.protocol !== "https:") return false;
    const { isOnly, isOffered, allowed } = this.multiplexing;
    if (isOnly || !(mayShare && allowed && this.#mayUseStreams)) return isOnly;
    const isAskedFor = this.network.settings.pipeline !== undefined;
    if (waitingRequest.isMetered && !isAskedFor) return false;
    // A lone file gains nothing from HTTP/2, and a large one costs less without it. A web folder's index has company soon.
    const { waitingTasks, pace } = this.line.host;
    return isOffered || pace === "gentle" || (!isDocument && (waitingTasks > 0 || isAskedFor));
  }

  /** Whether room on a busy connection would do. */
  mayJoin(waitingRequest: WaitingRequest): boolean {
    if (this.mayMultiplex(waitingRequest)) return true;
    return mayQueue(waitingRequest) && this.burstLength > 1 && this.#roomiestBurst(waitingRequest) !== undefined;
  }

  sawTurnaround(ms: number): void {
    this.#quickResponses = ms <= QUICK.ms ? this.#quickResponses + 1 : 0;
  }

  /** A rate is kept, and a pipeline is checked, on the thread that decides. */
  prefersThread(waitingRequest: WaitingRequest): boolean {
    return this.spreading.isOn && !waitingRequest.isMetered && !(mayQueue(waitingRequest) && this.#batchDepth > 1);
  }

  giveBack(connection: Connection): void {
    this.line.giveBack(connection);
  }

  drop(connection: Connection): void {
    this.line.drop(connection);
  }

  sawBytes(bytes: number): void {
    this.spreading.sawBytes(bytes);
  }

  adopt(route: Route, approach: Approach, socket: BulkSocket): void {
    this.line.keep(new Connection(route, this, approach, socket));
  }

  /** Returns a function that gives up those which are not open yet. */
  openSpares(url: URL, count: number): () => void {
    const spares = Array.from({ length: count }, () => {
      const { route, approach } = this.#wayTo(url);
      return new SpareConnection(this.line, route, (socket) => this.adopt(route, approach, socket));
    });
    return () => {
      for (const spare of spares) spare.close();
    };
  }

  sawFile(length = 0): void {
    this.pipelining.sawFile(length);
    this.multiplexing.sawFile(length);
  }

  /** Serves a request whose turn it is. */
  assign(waitingRequest: WaitingRequest, free: number): void {
    if (this.mayMultiplex(waitingRequest)) {
      const roomiest = this.#roomiest();
      // A handshake would take longer than a place beside others, but a connection that is open should not stay idle.
      const joins = roomiest && (free === 0 || this.line.host.idleConnections === 0);
      waitingRequest.grant((joins ? roomiest : this.#takeMultiplexer(waitingRequest.url)).open());
    } else if (free > 0) this.#assignConnection(waitingRequest, free);
    else waitingRequest.grant((this.#roomiestBurst(waitingRequest) as RemoteConnection).open());
  }

  #roomiestBurst({ url: { protocol } }: WaitingRequest): RemoteConnection | undefined {
    let best: RemoteConnection | undefined;
    let least = this.burstLength;
    for (const each of this.line.shared) {
      if (!(each instanceof RemoteConnection) || each.protocol !== protocol || each.load >= least) continue;
      best = each;
      least = each.load;
    }
    return best;
  }

  #takeMultiplexer(url: URL): Multiplexer {
    return this.line.take(
      (idle) => idle instanceof Multiplexer,
      () => {
        const { route, approach } = this.#wayTo(url);
        return new Multiplexer(route, this, approach, this.network.clock);
      },
    );
  }

  #roomiest(): Multiplexer | undefined {
    let best: Multiplexer | undefined;
    for (const each of this.line.shared) if (each instanceof Multiplexer && each.room > (best?.room ?? 0)) best = each;
    return best;
  }

  #assignConnection(first: WaitingRequest, free: number): void {
    const { line, network } = this;
    const { url, mayRoam } = first;
    const isRemote = this.prefersThread(first);
    const suits = (idle: Carrier): idle is Connection | RemoteConnection =>
      (isRemote
        ? idle instanceof RemoteConnection &&
          idle.isWanted &&
          (idle.connectionThread.isAmongFirst || this.burstLength === 1)
        : idle instanceof Connection && idle.isPlacedFor(mayRoam)) && (idle as Connection).protocol === url.protocol;
    const open = (): Connection | RemoteConnection =>
      (isRemote && this.spreading.open(url, this)) || this.#openConnection(url, mayRoam);
    const connection = line.take(suits, open);
    if (connection instanceof RemoteConnection) return first.grant(connection.open());
    if (this.#batchDepth === 1) return first.grant(connection);
    const size = mayQueue(first) ? Math.min(this.#batchDepth, Math.ceil((line.waiters.length + 1) / free)) : 1;
    const fits = (each: Partial<WaitingRequest>): each is WaitingRequest =>
      mayQueue(each) && each.url?.protocol === url.protocol;
    const others = size > 1 ? line.waiters.filter(fits).slice(0, size - 1) : [];
    if (others.length === 0) return first.grant(connection);
    const batch = new Pipeline(connection, this.pipelining, line.host.path, network.clock, network.settings.timeoutMs);
    for (const member of [first, ...others]) {
      line.leave(member);
      member.grant(batch.place());
    }
  }

  #openConnection(url: URL, roams: boolean): Connection {
    const { route, approach } = this.#wayTo(url, roams);
    return new Connection(route, this, approach);
  }

  /** For one connection. */
  #wayTo(url: URL, roams = false): { route: Route; approach: Approach } {
    const approach = new Approach(this.addresses, roams);
    const route = this.network.access.route(url, approach);
    const closed = whenClosed();
    if (!closed) return { route, approach };
    const afterwards =
      <T>(open: (signal: AbortSignal) => Promise<T>) =>
      (signal: AbortSignal): Promise<T> =>
        closed.then(() => (signal.aborted ? Promise.reject(signal.reason) : open(signal)));
    return {
      route: { ...route, connect: afterwards(route.connect), negotiate: afterwards(route.negotiate) },
      approach,
    };
  }

  /** A limit that the user gives means one request on each connection, unless they say otherwise. */
  get #mayUseStreams(): boolean {
    const { pipeline } = this.network.settings;
    return pipeline === undefined ? !this.line.host.hasGivenLimit : pipeline > 1;
  }

  get #usesStreams(): boolean {
    const { isOnly, isOffered, allowed } = this.multiplexing;
    return isOnly || (isOffered && allowed && this.#mayUseStreams);
  }

  /** A batch arrives in one burst, which no rate allows. */
  get #batchDepth(): number {
    const { pipeline = 1, requestsPerSecond } = this.network.settings;
    return this.pipelining.allowed && requestsPerSecond === 0 && this.#rate === Infinity ? pipeline : 1;
  }

  get #rate(): number {
    const { bytesPerSecond } = this.line.host.bucket;
    return Math.min(bytesPerSecond || Infinity, this.network.hosts.totalBucket.bytesPerSecond || Infinity);
  }
}

/** Whether a request may wait behind others on an HTTP/1.1 connection. Whoever reads a document is in a hurry. */
function mayQueue({ mayShare, isDocument }: Partial<WaitingRequest>): boolean {
  return mayShare === true && !isDocument;
}
