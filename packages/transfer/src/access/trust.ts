import { X509Certificate } from "node:crypto";
import { readFileSync } from "node:fs";
import net from "node:net";
import type { ConnectionOptions, SecureContext } from "node:tls";
import { DownloadError } from "@dl/paths-errors";

/** The options with which a TLS connection verifies that its other end is `hostname`. */
export type Trust = (hostname: string) => Promise<ConnectionOptions>;

const BUNDLE_VARIABLES = ["SSL_CERT_FILE", "CURL_CA_BUNDLE"];
/** Browsers ask for it first too. It has 10 rounds to the 14 of AES-256, which Node prefers. */
const QUICKEST_SUITE = "TLS_AES_128_GCM_SHA256";

/** Trusts Node's roots, the bundles that the environment names, and `ca`. Throws a `validation` error for a bad `ca`. */
export function createTrust(ca: string | undefined): Trust {
  const given = ca === undefined ? [] : checked(certificatesIn(ca));
  // Every connection shares one context, because building one parses all the trusted roots.
  let loading: Promise<SecureContext> | undefined;
  return async (hostname) => {
    loading ??= contextWith(given);
    return {
      secureContext: await loading,
      // Left out, it would follow NODE_TLS_REJECT_UNAUTHORIZED.
      rejectUnauthorized: true,
      // The certificate is checked against `servername`, and against `host` only when that is an address.
      host: hostname,
      // RFC 6066, 3: neither an address nor a trailing dot is sent as a server name.
      servername: net.isIP(hostname) ? undefined : hostname.replace(/\.$/, ""),
    };
  };
}

async function contextWith(given: string[]): Promise<SecureContext> {
  const tls = await import("node:tls");
  const added = [...given, ...certificatesNamedBy(BUNDLE_VARIABLES)];
  const suites = tls.DEFAULT_CIPHERS.split(":");
  const ciphers = suites.toSorted((a, b) => Number(b === QUICKEST_SUITE) - Number(a === QUICKEST_SUITE)).join(":");
  if (added.length === 0) return tls.createSecureContext({ ciphers });
  // A context that is given any `ca` loses Node's own. `getCACertificates` came with Node 22.15.
  const { getCACertificates } = tls as { getCACertificates?: () => string[] };
  const usual = getCACertificates?.() ?? tls.rootCertificates;
  const extra = getCACertificates ? [] : certificatesNamedBy(["NODE_EXTRA_CA_CERTS"]);
  // A system's bundle mostly repeats Node's, and parsing is slow.
  const distinct = new Set([...certificatesIn(usual.join("\n")), ...extra, ...added]);
  return tls.createSecureContext({ ciphers, ca: [...distinct].map(toPem) });
}

/** Synchronous, since each turn of the event loop would let a long list hold up the first connection. */
function certificatesNamedBy(variables: string[]): string[] {
  const paths = new Set(variables.flatMap((name) => process.env[name] || []));
  return [...paths].flatMap((path) => {
    try {
      return certificatesIn(readFileSync(path, "latin1"));
    } catch {
      // A variable that is left over from another machine or environment names no file, and adds nothing.
      return [];
    }
  });
}

/** The certificates in PEM text, each in base64. */
function certificatesIn(pem: string): string[] {
  const blocks = pem.matchAll(/-----BEGIN CERTIFICATE-----([^-]*)-----END CERTIFICATE-----/g);
  return [...blocks].map(([, body = ""]) => body.replace(/\s/g, ""));
}

function toPem(base64: string): string {
  return `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
}

/** Node would ignore bad certificates silently. */
function checked(certificates: string[]): string[] {
  const hint = "Give PEM text with BEGIN CERTIFICATE lines; `openssl x509 -inform der` converts a binary file.";
  if (certificates.length === 0) throw new DownloadError("validation", "The CA file holds no certificate.", { hint });
  for (const [index, certificate] of certificates.entries()) {
    try {
      new X509Certificate(Buffer.from(certificate, "base64"));
    } catch (cause) {
      throw new DownloadError("validation", `Certificate ${index + 1} of the CA file is damaged.`, { hint, cause });
    }
  }
  return certificates;
}
