// Version 3 of SFTP (draft-ietf-secsh-filexfer-02), which every server speaks. Only what reading needs is here.
import { DownloadError } from "@dl/paths-errors";

export const REQUESTS = {
  init: 1,
  open: 3,
  close: 4,
  read: 5,
  fstat: 8,
  opendir: 11,
  readdir: 12,
  realpath: 16,
  stat: 17,
  readlink: 19,
} as const;
export const VERSION = 3;
export const [END_OF_FILE, NO_SUCH_FILE, PERMISSION_DENIED] = [1, 2, 3];
export const OPEN_TO_READ = 1;

const [VERSION_REPLY, STATUS_REPLY] = [2, 101];
const [HAS_SIZE, HAS_OWNER, HAS_MODE, HAS_TIMES, HAS_MORE] = [1, 2, 4, 8, 0x80000000];
const KINDS: Readonly<Record<number, Attributes["kind"]>> = { 0: undefined, 4: "folder", 8: "file", 10: "link" };
/** Four times what OpenSSH allows. Text that is taken for a length is always more. */
const MAX_PACKET_BYTES = 1024 * 1024;

/** A number takes 32 bits, a bigint 64, and bytes follow their length. */
export type Field = number | bigint | Buffer;

export interface Attributes {
  size?: number;
  /** In ISO form, to the second. */
  modified?: string;
  kind?: "file" | "folder" | "link" | "special";
}

export function packetOf(type: number, fields: readonly Field[]): Buffer {
  const lengthOf = (field: Field): number =>
    typeof field === "number" ? 4 : typeof field === "bigint" ? 8 : 4 + field.length;
  const packet = Buffer.allocUnsafe(fields.reduce<number>((sum, field) => sum + lengthOf(field), 5));
  let at = packet.writeUInt8(type, packet.writeUInt32BE(packet.length - 4));
  for (const field of fields) {
    if (typeof field === "number") packet.writeUInt32BE(field, at);
    else if (typeof field === "bigint") packet.writeBigUInt64BE(field, at);
    else field.copy(packet, packet.writeUInt32BE(field.length, at));
    at += lengthOf(field);
  }
  return packet;
}

/** A server's reply, read from left to right. Reading past its end throws. */
export class Packet {
  /** Of the request that it answers. Undefined for the server's greeting. */
  readonly id: number | undefined;
  /** Set if it is a status, in place of what was asked for. */
  readonly status: number | undefined;
  #at = 1;

  constructor(private readonly body: Buffer) {
    const number = this.number();
    this.id = body[0] === VERSION_REPLY ? undefined : number;
    this.status = body[0] === STATUS_REPLY ? this.number() : undefined;
  }

  get hasMore(): boolean {
    return this.#at < this.body.length;
  }

  number(): number {
    return this.#take(4).readUInt32BE();
  }

  bytes(): Buffer {
    return this.#take(this.number());
  }

  attributes(): Attributes {
    const flags = this.number();
    const attributes: Attributes = {};
    if (flags & HAS_SIZE) attributes.size = Number(this.#take(8).readBigUInt64BE());
    if (flags & HAS_OWNER) this.#take(8);
    const kind = flags & HAS_MODE ? (this.number() >> 12) & 15 : 0;
    attributes.kind = kind in KINDS ? KINDS[kind] : "special";
    const seconds = flags & HAS_TIMES ? this.#take(8).readUInt32BE(4) : 0;
    if (seconds > 0) attributes.modified = new Date(seconds * 1000).toISOString();
    for (let left = flags & HAS_MORE ? 2 * this.number() : 0; left > 0; left--) this.bytes();
    return attributes;
  }

  names(): Array<Attributes & { name: Buffer }> {
    const names = [];
    for (let left = this.number(); left > 0; left--) {
      const name = this.bytes();
      // The line that `ls -l` would print.
      this.bytes();
      names.push({ name, ...this.attributes() });
    }
    return names;
  }

  #take(length: number): Buffer {
    if (this.#at + length > this.body.length) throw notSftp();
    this.#at += length;
    return this.body.subarray(this.#at - length, this.#at);
  }
}

/** Cuts a stream into packets. */
export class PacketReader {
  #chunks: Buffer[] = [];
  #length = 0;
  #needed = 4;

  *read(chunk: Buffer): Generator<Packet> {
    this.#chunks.push(chunk);
    this.#length += chunk.length;
    if (this.#length < this.#needed) return;
    let rest = this.#chunks.length === 1 ? chunk : Buffer.concat(this.#chunks);
    for (;;) {
      this.#needed = 4 + (rest.length < 4 ? 0 : rest.readUInt32BE());
      if (this.#needed > MAX_PACKET_BYTES) throw notSftp();
      if (rest.length < this.#needed) break;
      yield new Packet(rest.subarray(4, this.#needed));
      rest = rest.subarray(this.#needed);
    }
    [this.#chunks, this.#length] = [rest.length > 0 ? [rest] : [], rest.length];
  }
}

export function notSftp(): DownloadError {
  return new DownloadError("http_client", "The server's answer is not SFTP.", {
    hint: "Check that the login's start-up files on the server, such as .bashrc, print nothing.",
  });
}
