// OpenPGP signatures, checked by GnuPG's gpgv against the given keys and no others.
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { decodeText } from "@dl/manifest";
import { usageError } from "@dl/options";
import { errnoOf, printable } from "@dl/paths-errors";

const ARMOURED_KEY = /^-----BEGIN PGP PUBLIC KEY BLOCK-----\s(.*?)^-----END PGP/gms;
/** The first byte of a public key's packet, in the old format and the new. */
const KEY_TAGS = [0x98, 0x99, 0x9a, 0xc6];
/** gpgv's own exit status is 0 for a key that has expired, and not 0 for a second signature by a key that it lacks. */
const REASONS: ReadonlyArray<readonly [status: string, reason: string]> = [
  ["BADSIG", "it does not match the text, which has changed since it was signed"],
  ["REVKEYSIG", "its key has been revoked"],
  ["EXPKEYSIG", "its key has expired"],
  ["EXPSIG", "it has expired"],
  ["NO_PUBKEY", "it was made by another key"],
];

/** The signed text, or why the signature is not good. */
export type Verdict = { text: Buffer } | { reason: string };

/** The keys of a file as gpgv needs them, which is without armour. */
export async function readKeys(file: string): Promise<Buffer> {
  const bytes = await readFile(file).catch((error: unknown) => {
    throw usageError(
      printable(`--signed-by: Cannot read ${file} (${errnoOf(error)}).`),
      "Give the path of a public key.",
    );
  });
  if (KEY_TAGS.includes(bytes[0] ?? 0) || bytes.toString("latin1", 8, 12) === "KBXf") return bytes;
  const text = decodeText(bytes).replace(/^[ \t]+/gm, "");
  // Headers have a colon, and the line of the armour's own checksum starts with "=".
  const blocks = Array.from(text.matchAll(ARMOURED_KEY), ([, body = ""]) =>
    Buffer.from(body.replace(/^(.*:|=).*$/gm, ""), "base64"),
  );
  if (blocks.length > 0) return Buffer.concat(blocks);
  throw usageError(
    printable(`--signed-by: ${file} holds no OpenPGP public key.`),
    "Give what `gpg --export` or `gpg --export --armor` writes.",
  );
}

/** Without `detached`, the signature is in `signed` itself. One good signature is enough, unless another is bad. */
export async function checkSignature(keyrings: readonly Buffer[], signed: Buffer, detached?: Buffer): Promise<Verdict> {
  const home = await mkdtemp(join(tmpdir(), "dropdeck-gpgv-"));
  try {
    const save = (name: string, bytes: Buffer): Promise<string> => writeFile(join(home, name), bytes).then(() => name);
    const keys = await Promise.all(keyrings.map((bytes, index) => save(`keys-${index}.gpg`, bytes)));
    const files = detached ? [await save("signature", detached)] : ["--output", "text"];
    const flags = ["--homedir", ".", "--status-fd", "1", ...keys.flatMap((name) => ["--keyring", `./${name}`])];
    const statuses = await runGpgv([...flags, ...files, await save("signed", signed)], home);
    const count = (status: string): number => statuses.filter((each) => each === status).length;
    // Of several messages in one file, one may be signed and the next not.
    const isOneText = detached ? count("PLAINTEXT") === 0 : count("PLAINTEXT") === 1;
    if (count("GOODSIG") > 0 && count("BADSIG") + count("ERROR") === 0 && isOneText) {
      return { text: detached ? signed : await readFile(join(home, "text")) };
    }
    return {
      reason: REASONS.find(([status]) => count(status) > 0)?.[1] ?? "it is not one signature that gpgv can check",
    };
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

/** The keywords of its status lines, as GnuPG's doc/DETAILS has them. */
function runGpgv(args: string[], cwd: string): Promise<string[]> {
  return new Promise((resolve, reject) => {
    execFile("gpgv", args, { cwd, windowsHide: true }, (error, stdout) => {
      if (errnoOf(error) === "ENOENT") {
        reject(
          usageError(
            "--signed-by needs the program gpgv, which is not installed.",
            "Install GnuPG, or on Debian and Ubuntu the package gpgv.",
          ),
        );
      } else if (error && typeof error.code !== "number") reject(error);
      else resolve(stdout.match(/(?<=^\[GNUPG:\] )\w+/gm) ?? []);
    });
  });
}
