import { randomBytes } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { DownloadError, errnoOf, printable } from "@dl/paths-errors";
import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

const MIN_SAFE_LENGTH = 24;
const MIN_SAFE_CHARACTERS = 8;

/** Whether trying secrets by the million might find it. */
export function isGuessable(secret: string): boolean {
  return secret.length < MIN_SAFE_LENGTH || new Set(secret).size < MIN_SAFE_CHARACTERS;
}

/** Throws if the secret will not do for a server that other machines can call. */
export function requireStrong(secret: string, file: string): void {
  if (!isGuessable(secret)) return;
  throw new DownloadError("validation", `The secret in ${printable(file)} is too weak to face other machines.`, {
    hint: `Use ${MIN_SAFE_LENGTH} or more random characters, or delete the file to have a secret made.`,
  });
}

/** Reads the secret, which is the file's one line. A missing file is made, with a random secret and mode 0600. */
export async function loadSecret(file: string): Promise<string> {
  try {
    return await readSecret(file);
  } catch (error) {
    if (errnoOf(error) !== "ENOENT") throw error;
  }
  const secret = randomBytes(24).toString("hex");
  await writeFile(file, `${secret}\n`, { flag: "wx", mode: 0o600, flush: true });
  return secret;
}

/** The link that opens the page signed in. The secret is in the fragment, which browsers do not send. */
export function pageUrlOf(rpcUrl: string, secret: string): string {
  return new URL(`/#${new URLSearchParams({ secret })}`, rpcUrl).href;
}

/** The `pageUrl` of a server in another process. */
export async function readPageUrl(rpcUrl: string, secretFile: string): Promise<string> {
  return pageUrlOf(rpcUrl, await readSecret(secretFile));
}

async function readSecret(file: string): Promise<string> {
  const secret = legacyHookDecode(await readFile(file)).trim();
  if (/^[^\p{Cc}\ufffd]+$/u.test(secret)) return secret;
  const problem = secret ? "is not one line of UTF-8 text" : "is empty";
  throw new DownloadError("validation", `The secret file ${printable(file)} ${problem}.`, {
    hint: "Put only the secret in it, or delete it to have one made.",
  });
}
