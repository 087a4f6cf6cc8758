import type { Agent } from "node:https";
import type { default as Client, Torrent, Wire } from "webtorrent";
import { type Metainfo, parseInfo } from "../meta/metainfo.js";
import { bitfieldOf, sha1 } from "../meta/pieces.js";
import type { TorrentInfo, TorrentOptions, TorrentPeer } from "../types.js";

export interface SwarmOptions extends Pick<TorrentOptions, "dht" | "userAgent"> {
  trackerAgent: Agent | undefined;
  info: TorrentInfo;
  /** Without it, it is asked of peers. */
  metainfo: Metainfo | undefined;
  peers: string[];
  /** What trackers are told, in bytes. */
  figures(): { downloaded: number; uploaded: number; left: number };
  onMetadata(metainfo: Metainfo): void;
  onWarning(message: string): void;
  onError(error: unknown): void;
}

/** What trades pieces over a swarm's connections. */
export interface PieceExchange {
  addPeer(wire: Wire): void;
}

// Room for peers that call us, and for the first that a tracker names.
const SPARE_CONNECTIONS = 8;

/**
 * The peers of one torrent. webtorrent finds them, connects, shakes hands, chokes and fetches a magnet link's metadata.
 * Its own fetching is off: that never finds out who sent a bad piece, and its cost grows with files times pieces.
 */
export class Swarm {
  readonly #client: Client;
  readonly #torrent: Torrent;
  readonly #banned = new Set<string>();
  /** The bytes that each peer had traded at the last `dropIdlePeer`. */
  readonly #traded = new WeakMap<Wire, number>();
  #metainfo: Metainfo | undefined;
  #exchanges: PieceExchange[] = [];
  #offered: number[] = [];

  constructor(WebTorrent: typeof Client, options: SwarmOptions) {
    const { info, metainfo, dht, trackerAgent, userAgent } = options;
    this.#metainfo = metainfo;
    const client = new WebTorrent({
      dht: dht !== false && !info.content?.isPrivate && { bootstrap: dht ?? true },
      lsd: false,
      natUpnp: false,
      natPmp: false,
      utp: false,
      // Ours go through a downloader, within the hosts' budgets.
      webSeeds: false,
      userAgent,
      // The UDP tracker throws if `socksProxy` is undefined.
      tracker: { proxyOpts: { httpsAgent: trackerAgent, socksProxy: null } },
    });
    client.maxConns = 0;
    client.on("error", options.onError);
    client._connPool.tcpServer.prependListener("connection", (socket) => {
      if (this.connections >= client.maxConns) socket.destroy();
    });
    const torrent = client.add(
      { infoHash: info.infoHash, ...(metainfo && outlineOf(metainfo)) },
      {
        announce: info.trackers,
        getAnnounceOpts: options.figures,
        deselect: true,
        storeCacheSlots: 0,
        preloadedStore: {
          get: (_piece: number, _range: object, done: (error: Error) => void) => torrent.ready || done(NOT_STORED),
          put() {},
          close: (done: () => void) => done(),
        },
      },
    );
    torrent._update = () => {};
    torrent._updateWireInterest = () => {};
    torrent.on("error", options.onError).on("warning", (error: Error) => options.onWarning(error.message));
    torrent.once("infoHash", () => {
      for (const address of options.peers) torrent.addPeer(address);
    });
    torrent.once("ready", () => {
      for (const piece of this.#offered.splice(0)) torrent.bitfield.set(piece);
      // After webtorrent has greeted the peers that are there.
      if (!metainfo) queueMicrotask(() => options.onMetadata(this.#metainfo as Metainfo));
    });
    torrent.on("wire", (wire: Wire) => {
      if (this.#metainfo) offerMetadata(wire, this.#metainfo.rawInfo);
      else wire.ut_metadata.setMetadata = (rawInfo) => this.#takeMetadata(rawInfo, options);
      const isUnwanted = wire.peerId === client.peerId || namesOf(wire).some((name) => this.#banned.has(name));
      if (isUnwanted) wire.socket.destroy();
      // After webtorrent's handshake and bitfield.
      else setImmediate(() => this.#introduce(wire));
    });
    this.#client = client;
    this.#torrent = torrent;
  }

  /** Open or being opened. */
  get connections(): number {
    if (this.#torrent.destroyed) return 0;
    return this.#torrent._numConns + this.#torrent._numPending + this.#client._connPool._pendingConns.size;
  }

  get wantedConnections(): number {
    return this.#torrent.destroyed ? 0 : this.connections + this.#torrent._queue.length + SPARE_CONNECTIONS;
  }

  get wires(): readonly Wire[] {
    return this.#torrent.wires;
  }

  /** The peers that we called, and could call again. */
  get addresses(): string[] {
    return this.wires.filter(({ type }) => type === "tcpOutgoing").map(addressOf);
  }

  /** If there are too many, drops those that have not shaken hands, and then the slowest. */
  setConnectionLimit(limit: number): void {
    if (this.#torrent.destroyed) return;
    this.#client.maxConns = limit;
    const excess = this.connections - limit;
    if (excess > 0) {
      const unshaken = [...this.#torrent._peers.values()].filter(
        ({ conn, wire }) => conn && !this.wires.includes(wire),
      );
      const slowestFirst = this.wires.toSorted((a, b) => a.downloadSpeed() - b.downloadSpeed());
      const all = [...this.#client._connPool._pendingConns, ...unshaken, ...slowestFirst.map(({ socket }) => socket)];
      for (const connection of all.slice(0, excess)) connection.destroy();
    }
    for (let free = Math.min(-excess, this.#torrent._queue.length); free > 0; free--) this.#torrent._drain();
  }

  /** Makes room for a peer that is waiting, at the cost of one that has traded nothing since the last call. */
  dropIdlePeer(): void {
    const traded = (wire: Wire): number => wire.downloaded + wire.uploaded;
    const idle = this.wires.find((wire) => this.#traded.get(wire) === traded(wire));
    if (idle && this.#torrent._queue.length > 0) idle.socket.destroy();
    for (const wire of this.wires) this.#traded.set(wire, traded(wire));
  }

  /** Gives them every peer, present and future. */
  trade(...exchanges: PieceExchange[]): void {
    this.#exchanges = exchanges;
    for (const wire of this.wires) this.#introduce(wire);
  }

  /** Tells peers, present and future, that they can have a piece. */
  offer(piece: number): void {
    if (!this.#torrent.ready) return void this.#offered.push(piece);
    this.#torrent.bitfield.set(piece);
    for (const wire of this.wires) wire.have(piece);
  }

  ban(wire: Wire): void {
    for (const name of namesOf(wire)) this.#banned.add(name);
    for (const each of this.wires) if (each.peerId === wire.peerId) each.socket.destroy();
  }

  /** Asks the trackers and the DHT for peers before their time. */
  seekPeers(): void {
    const { discovery } = this.#torrent;
    discovery?.tracker?.update();
    if (discovery?.dht) discovery._dhtAnnounce();
  }

  announceCompletion(): void {
    this.#torrent.discovery?.complete();
  }

  describePeers(pieceCount: number): TorrentPeer[] {
    const everything = bitfieldOf(pieceCount, () => true);
    return this.wires.map((wire) => {
      const { peerId: id, remoteAddress: ip, remotePort: port, amChoking, peerChoking } = wire;
      const bitfield = bitfieldOf(pieceCount, (piece) => wire.peerPieces.get(piece));
      const speeds = { downloadSpeed: Math.round(wire.downloadSpeed()), uploadSpeed: Math.round(wire.uploadSpeed()) };
      return {
        id,
        ip,
        port,
        bitfield,
        amChoking,
        peerChoking,
        isSeeder: pieceCount > 0 && bitfield === everything,
        ...speeds,
      };
    });
  }

  /** Drops the peers at once, and gives the trackers up to a second to hear that we have left. */
  close(): Promise<void> {
    return new Promise((resolve) => (this.#client.destroyed ? resolve() : this.#client.destroy(resolve)));
  }

  /**
   * Returns whether a peer's metadata is the torrent's. webtorrent would decode it several times for each peer, and
   * encode it again, which can change its hash.
   */
  #takeMetadata(rawInfo: Uint8Array, { info: { infoHash }, onError }: SwarmOptions): boolean {
    if (this.#metainfo) return true;
    if (sha1(rawInfo).toString("hex") !== infoHash) return false;
    try {
      this.#metainfo = parseInfo(rawInfo);
      for (const wire of this.wires) offerMetadata(wire, this.#metainfo.rawInfo);
      this.#torrent._onMetadata({ infoHash, announce: [], urlList: [], ...outlineOf(this.#metainfo) }).catch(onError);
    } catch (error) {
      onError(error);
    }
    return true;
  }

  #introduce(wire: Wire): void {
    if (!wire.socket.destroyed) for (const exchange of this.#exchanges) exchange.addPeer(wire);
  }
}

/** A torrent as one nameless file. webtorrent would otherwise decode and encode the whole list again for each peer. */
function outlineOf({ info: { content }, length }: Metainfo): object {
  const { pieceLength, pieceCount } = content;
  const files = [{ name: "", path: "", offset: 0, length }];
  return { info: {}, private: content.isPrivate, files, length, pieceLength, pieces: new Array(pieceCount).fill("") };
}

function offerMetadata(wire: Wire, metadata: Uint8Array): void {
  wire.ut_metadata.cancel();
  Object.assign(wire.ut_metadata, { metadata, _metadataSize: metadata.length, _metadataComplete: true });
  wire.extendedHandshake.metadata_size = metadata.length;
}

const NOT_STORED = new Error("Pieces are not kept by webtorrent.");

export function addressOf({ remoteAddress, remotePort }: Wire): string {
  return `${remoteAddress.includes(":") ? `[${remoteAddress}]` : remoteAddress}:${remotePort}`;
}

// Not its IP address alone, which honest peers may share.
const namesOf = (wire: Wire): string[] => [wire.peerId, addressOf(wire)];
