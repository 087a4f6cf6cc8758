// The files of --signed-by, as keyrings for gpgv.
import { readFile } from "node:fs/promises";
import { decodeText } from "@dl/manifest";
import { usageError } from "@dl/options/internal";
import { errnoOf, printable } from "@dl/paths-errors";

const ARMOURED_KEY = /^-----BEGIN PGP PUBLIC KEY BLOCK-----\s(.*?)^-----END PGP/gms;
/** The first byte of a public key's packet, in the old format and the new. */
const KEY_TAGS = [0x98, 0x99, 0x9a, 0xc6];
const SIGNATURE_TAGS = [0x88, 0x89, 0x8a, 0xc2];

const startsAsKey = (bytes: Buffer): boolean => KEY_TAGS.includes(bytes[0] ?? 0);
const isKeybox = (bytes: Buffer): boolean => bytes.toString("latin1", 8, 12) === "KBXf";

/**
 * gpgv sees only a keyring's first copy of a key, though a later one may renew or revoke it. So the first keyring has
 * each key's first copy, the next has any second ones, and so on. A keybox of GnuPG's is a keyring by itself.
 */
export async function readKeyrings(files: readonly string[]): Promise<Buffer[]> {
  const blocks = (await Promise.all(files.map(readKeys))).flat();
  const copies = new Map<string, number>();
  const keyrings: Buffer[][] = [];
  for (const block of blocks.filter(startsAsKey)) {
    let keyring: Buffer[] = [];
    for (const { packet, body } of packetsOf(block)) {
      if (startsAsKey(packet)) {
        const id = body.toString("base64");
        const count = copies.get(id) ?? 0;
        copies.set(id, count + 1);
        keyring = keyrings[count] ??= [];
      }
      keyring.push(packet);
    }
  }
  return [...keyrings.map((packets) => Buffer.concat(packets)), ...blocks.filter(isKeybox)];
}

/** As in RFC 9580, section 4.2. What is damaged is left for gpgv to refuse. */
function* packetsOf(bytes: Buffer): Generator<{ packet: Buffer; body: Buffer }> {
  for (let rest = bytes; rest.length > 0; ) {
    const head = Buffer.concat([rest.subarray(0, 6)], 6);
    const [tag = 0, first = 0, second = 0] = head;
    const digits = 1 << Math.min(tag & 3, 2);
    let [start, length] = [1 + digits, head.readUIntBE(1, digits)];
    if (tag & 0x40) {
      if (first < 192) [start, length] = [2, first];
      else [start, length] = first < 224 ? [3, (first - 192) * 256 + second + 192] : [6, head.readUInt32BE(2)];
    }
    yield { packet: rest.subarray(0, start + length), body: rest.subarray(start, start + length) };
    rest = rest.subarray(start + length);
  }
}

/** The keys of a file as gpgv needs them, which is without armour. */
async function readKeys(file: string): Promise<Buffer[]> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw usageError(
      printable(`--signed-by: Cannot read ${file} (${errnoOf(error)}).`),
      "Give the path of a public key.",
    );
  });
  if (startsAsKey(bytes) || isKeybox(bytes)) return [bytes];
  const text = decodeText(bytes).replace(/^[ \t]+/gm, "");
  // Headers have a colon, and the line of the armour's own checksum starts with "=".
  const blocks = Array.from(text.matchAll(ARMOURED_KEY), ([, body = ""]) =>
    Buffer.from(body.replace(/^(.*:|=).*$/gm, ""), "base64"),
  );
  // gpgv takes no notice of a revocation that has not been imported into its key.
  const hasRevocation = blocks.some(([tag = 0]) => SIGNATURE_TAGS.includes(tag));
  if (blocks.some(startsAsKey) && !hasRevocation) return blocks;
  const what = hasRevocation ? "a revocation that is not part of its key" : "no OpenPGP public key";
  throw usageError(
    printable(`--signed-by: ${file} holds ${what}.`),
    "Give what `gpg --export` or `gpg --export --armor` writes.",
  );
}
