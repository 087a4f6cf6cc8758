import { readFile } from "node:fs/promises";
import { createSecureContext } from "node:tls";
import { DownloadError, printable, toDownloadError } from "@dl/paths-errors";

/** Paths of PEM files: the certificate with its chain, and its private key. */
export interface TlsFiles {
  certFile: string;
  keyFile: string;
}

export type KeyPair = Record<"cert" | "key", Buffer>;

export async function loadCredentials({ certFile, keyFile }: TlsFiles): Promise<KeyPair> {
  try {
    const credentials = { cert: await readFile(certFile), key: await readFile(keyFile) };
    createSecureContext(credentials);
    return credentials;
  } catch (cause) {
    const reason = (cause as { reason?: string }).reason ?? toDownloadError(cause).message;
    throw new DownloadError("validation", printable(`${certFile} and ${keyFile} cannot serve HTTPS: ${reason}.`), {
      hint: "Give a PEM certificate, and the PEM key that belongs to it, without a passphrase.",
      cause,
    });
  }
}
