// Small archives of any shape, hostile ones included, with no program needed.
import { crc32, deflateRawSync } from "node:zlib";

/** A file's contents, or something else under its name. */
export type Packed = string | Buffer | { link: string } | { hardLink: string } | { type: string; size?: number };
type Members = Record<string, Packed> | Array<[string, Packed]>;

/** The time of every member. */
export const PACKED_AT = new Date("2021-03-04T05:06:08Z");

const listed = (members: Members): Array<[string, Packed]> =>
  Array.isArray(members) ? members : Object.entries(members);
const isFile = (packed: Packed): packed is string | Buffer => typeof packed === "string" || Buffer.isBuffer(packed);

/** Names are of up to 100 bytes. */
export function tarOf(members: Members): Buffer {
  const blocks = listed(members).flatMap(([name, packed]) => {
    const body = isFile(packed) ? Buffer.from(packed) : Buffer.alloc(0);
    const other: { link?: string; hardLink?: string; type?: string; size?: number } = isFile(packed) ? {} : packed;
    const { link, hardLink, type = link ? "2" : hardLink ? "1" : "0", size = body.length } = other;
    const header = Buffer.alloc(512);
    header.write(name, 0, 100);
    header.write("0000644", 100);
    header.write(size.toString(8).padStart(12, "0"), 124);
    header.write((PACKED_AT.getTime() / 1000).toString(8), 136);
    header.write(`        ${type}${link ?? hardLink ?? ""}`, 148);
    header.write(`${header.reduce((sum, byte) => sum + byte, 0).toString(8)}\0`, 148);
    return [header, body, Buffer.alloc(-body.length & 511)];
  });
  return Buffer.concat([...blocks, Buffer.alloc(1024)]);
}

/** Takes files and links. `flags` are every member's, such as 1 for encryption. In `latin1`, names can be any bytes. */
export function zipOf(members: Members, { method = 8, flags = 0, names = "utf8" as BufferEncoding } = {}): Buffer {
  const [contents, directory]: [Buffer[], Buffer[]] = [[], []];
  let offset = 0;
  for (const [text, packed] of listed(members)) {
    const [name, body] = [
      Buffer.from(text, names),
      Buffer.from(isFile(packed) ? packed : (packed as { link: string }).link),
    ];
    const stored = method === 8 ? deflateRawSync(body, { level: 1 }) : body;
    const time = Buffer.concat([fields([2, 0x5455], [2, 5], [1, 1]), fields([4, PACKED_AT.getTime() / 1000])]);
    const shared = Buffer.concat([
      fields([2, 20], [2, flags], [2, method], [4, 0], [4, crc32(body)]),
      fields([4, stored.length], [4, body.length], [2, name.length], [2, time.length]),
    ]);
    const mode = isFile(packed) ? 0o100644 : 0o120777;
    contents.push(fields([4, 0x04034b50]), shared, name, time, stored);
    directory.push(
      fields([4, 0x02014b50], [2, 0x314]),
      shared,
      fields([6, 0], [2, 0], [2, mode], [4, offset]),
      name,
      time,
    );
    offset += 30 + name.length + time.length + stored.length;
  }
  const [whole, count] = [Buffer.concat(directory), listed(members).length];
  const end = fields([4, 0x06054b50], [4, 0], [2, count], [2, count], [4, whole.length], [4, offset], [2, 0]);
  return Buffer.concat([...contents, whole, end]);
}

function fields(...values: Array<[bytes: number, value: number]>): Buffer {
  return Buffer.concat(
    values.map(([length, value]) => {
      const field = Buffer.alloc(length);
      field.writeUIntLE(value, 0, length);
      return field;
    }),
  );
}
