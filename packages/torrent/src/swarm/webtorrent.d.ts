// The parts that we use of packages that have no types. Names with an underscore are why webtorrent is pinned.

declare module "webtorrent" {
  import type { EventEmitter } from "node:events";
  import type { Server, Socket } from "node:net";

  export interface Wire extends EventEmitter {
    readonly type: string;
    readonly peerId: string;
    readonly remoteAddress: string;
    readonly remotePort: number;
    readonly amChoking: boolean;
    readonly peerChoking: boolean;
    readonly peerPieces: { get(piece: number): boolean };
    readonly peerExtendedHandshake: { reqq?: unknown };
    /** What the peer has asked for, and has neither had nor cancelled. */
    readonly peerRequests: Array<{ callback: Respond }>;
    readonly downloaded: number;
    readonly uploaded: number;
    readonly extendedHandshake: { metadata_size?: number };
    readonly ut_metadata: {
      metadata?: Uint8Array;
      _metadataSize: number;
      _metadataComplete: boolean;
      /** Gets what the peer has sent, and says whether it is right. */
      setMetadata(rawInfo: Uint8Array): boolean;
      /** Stops fetching it. */
      cancel(): void;
    };
    readonly _bufferSize: number;
    readonly _parserSize: number;
    /** Ours: see `connection.ts`. */
    socket: Socket;
    downloadSpeed(): number;
    uploadSpeed(): number;
    have(piece: number): void;
    interested(): void;
    uninterested(): void;
    request(piece: number, offset: number, length: number, respond: Respond): void;
    cancel(piece: number, offset: number, length: number): void;
    _write(bytes: Buffer, done: () => void): void;
  }

  export type Respond = (error: Error | null, bytes?: Uint8Array | null) => void;

  export interface Torrent extends EventEmitter {
    readonly ready: boolean;
    readonly destroyed: boolean;
    readonly wires: Wire[];
    readonly bitfield: { set(piece: number): void };
    readonly discovery: {
      tracker: { update(): void } | null;
      dht: object | null;
      complete(): void;
      _dhtAnnounce(): void;
    } | null;
    readonly _peers: Map<string, { conn: Socket | null; wire: Wire; destroy(): void }>;
    readonly _queue: unknown[];
    readonly _numConns: number;
    readonly _numPending: number;
    _drain(): void;
    _onMetadata(torrent: object): Promise<void>;
    _update(): void;
    _updateWireInterest(wire: Wire): void;
    addPeer(address: string): void;
  }

  export default class WebTorrent extends EventEmitter {
    constructor(options: object);
    readonly peerId: string;
    readonly destroyed: boolean;
    readonly _connPool: { tcpServer: Server; _pendingConns: Set<Socket> };
    maxConns: number;
    add(torrent: object, options: object): Torrent;
    destroy(done: () => void): void;
  }
}

declare module "webtorrent/lib/peer.js" {
  import type { Socket } from "node:net";
  import type { Wire } from "webtorrent";

  export default class Peer {
    readonly type: string;
    readonly retries: number;
    readonly conn: Socket;
    readonly wire: Wire;
    /** 0 is plain. 1 is encrypted when it calls, and either when it answers. */
    secure: number;
    onConnect(): void;
    setThrottlePipes(): void;
  }
}
