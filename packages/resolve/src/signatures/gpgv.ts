// OpenPGP signatures, checked by GnuPG's gpgv against the given keys and no others.
import { execFile } from "node:child_process";
import { mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { usageError } from "@dl/options/internal";
import { errnoOf } from "@dl/paths-errors";

/** gpgv's own exit status is 0 for a key that has expired, and not 0 for a second signature by a key that it lacks. */
const REASONS: ReadonlyArray<readonly [status: string, reason: string]> = [
  ["BADSIG", "it does not match the text, which has changed since it was signed"],
  ["REVKEYSIG", "its key has been revoked"],
  ["EXPKEYSIG", "its key has expired"],
  ["EXPSIG", "it has expired"],
  ["NO_PUBKEY", "it was made by another key"],
];

/** A status line, as GnuPG's doc/DETAILS has them. One about a signature names its key next. */
type Status = { keyword?: string; key?: string };

/** The signed text, or why the signature is not good. */
export type SignatureCheck = { text: Buffer } | { reason: string };

/** Without `detached`, the signature is in `signed` itself. One good signature is enough, unless another is bad. */
export async function checkSignature(
  keyrings: readonly Buffer[],
  signed: Buffer,
  detached?: Buffer,
): Promise<SignatureCheck> {
  const home = await mkdtemp(join(tmpdir(), "dropdeck-gpgv-"));
  try {
    const save = (name: string, bytes: Buffer): Promise<string> => writeFile(join(home, name), bytes).then(() => name);
    const files = [...(detached ? [await save("signature", detached)] : []), await save("signed", signed)];
    const runs: Array<{ output: string; statuses: Status[] }> = [];
    for (const [index, keyring] of keyrings.entries()) {
      const output = `text-${index}`;
      const flags = [
        "--homedir",
        ".",
        "--status-fd",
        "1",
        "--keyring",
        `./${await save(`keys-${index}.gpg`, keyring)}`,
      ];
      runs.push({
        output,
        statuses: await runGpgv([...flags, ...(detached ? [] : ["--output", output]), ...files], home),
      });
    }
    const all = runs.flatMap(({ statuses }) => statuses);
    const has = (keyword: string): boolean => all.some((each) => each.keyword === keyword);
    const revoked = all.filter(({ keyword }) => keyword === "REVKEYSIG").map(({ key }) => key);
    const good = runs.find(
      ({ statuses }) =>
        statuses.some(({ keyword, key }) => keyword === "GOODSIG" && !revoked.includes(key)) &&
        !statuses.some(({ keyword }) => keyword === "ERROR") &&
        // Of several messages in one file, one may be signed and the next not.
        statuses.filter(({ keyword }) => keyword === "PLAINTEXT").length === (detached ? 0 : 1),
    );
    if (good && !has("BADSIG")) return { text: detached ? signed : await readFile(join(home, good.output)) };
    return { reason: REASONS.find(([keyword]) => has(keyword))?.[1] ?? "it is not one signature that gpgv can check" };
  } finally {
    await rm(home, { recursive: true, force: true });
  }
}

function runGpgv(args: string[], cwd: string): Promise<Status[]> {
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
      else resolve(Array.from(stdout.matchAll(/^\[GNUPG:\] (\w+) ?(\w*)/gm), ([, keyword, key]) => ({ keyword, key })));
    });
  });
}
