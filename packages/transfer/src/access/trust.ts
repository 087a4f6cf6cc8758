import { X509Certificate } from "node:crypto";
import { readdirSync, readFileSync } from "node:fs";
import net from "node:net";
import { delimiter, join } from "node:path";
import type * as Tls from "node:tls";
import { DownloadError, statOf } from "@dl/paths-errors";
import { isUnknownIssuer } from "./tls-errors.js";

/** Whom one downloader believes, on one thread. */
export interface Trust {
  /** The options with which a TLS connection verifies that its other end is `hostname`. */
  optionsFor(hostname: string): Promise<Tls.ConnectionOptions>;
  /**
   * Runs `connect`, and once more with the system's store trusted if it met an issuer that was unknown without it. The
   * store is read no sooner, because that blocks for many seconds on some managed Macs, and few servers need it.
   */
  withSystemStore<T>(connect: () => Promise<T>): Promise<T>;
}

/** `getCACertificates` came with Node 22.15. */
type TlsModule = typeof Tls & { getCACertificates?(type?: "system"): string[] };

const BUNDLE_VARIABLES = ["SSL_CERT_FILE", "CURL_CA_BUNDLE", "REQUESTS_CA_BUNDLE", "AWS_CA_BUNDLE"];
/** Those of Debian, Red Hat, SUSE, and Alpine and the BSDs. On Windows, any user could create them. */
const STORE_PATHS =
  process.platform === "win32"
    ? []
    : ["/etc/ssl/certs", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"];
/** Browsers ask for it first too. It has 10 rounds to the 14 of AES-256, which Node prefers. */
const QUICKEST_SUITE = "TLS_AES_128_GCM_SHA256";

/**
 * Trusts Node's roots, the bundles that the environment names, `ca`, and the system's store. Throws a `validation`
 * error for a bad `ca`.
 */
export function createTrust(ca: string | undefined): Trust {
  const given = ca === undefined ? [] : checked(certificatesIn(ca));
  let usesStore = false;
  // Every connection shares one context, because building one parses all the trusted roots.
  let loading: Promise<Tls.SecureContext> | undefined;
  return {
    async optionsFor(hostname) {
      loading ??= contextWith(given, usesStore);
      return {
        secureContext: await loading,
        // Left out, it would follow NODE_TLS_REJECT_UNAUTHORIZED.
        rejectUnauthorized: true,
        // The certificate is checked against `servername`, and against `host` only when that is an address.
        host: hostname,
        // RFC 6066, 3: neither an address nor a trailing dot is sent as a server name.
        servername: net.isIP(hostname) ? undefined : hostname.replace(/\.$/, ""),
      };
    },
    withSystemStore(connect) {
      if (usesStore) return connect();
      return connect().catch((error) => {
        if (!isUnknownIssuer(error)) throw error;
        if (!usesStore) loading = undefined;
        usesStore = true;
        return connect();
      });
    },
  };
}

async function contextWith(given: string[], usesStore: boolean): Promise<Tls.SecureContext> {
  const tls: TlsModule = await import("node:tls");
  const added = [...given, ...certificatesNamedBy(BUNDLE_VARIABLES), ...(usesStore ? systemStore(tls) : [])];
  const suites = tls.DEFAULT_CIPHERS.split(":");
  const ciphers = suites.toSorted((a, b) => Number(b === QUICKEST_SUITE) - Number(a === QUICKEST_SUITE)).join(":");
  if (added.length === 0) return tls.createSecureContext({ ciphers });
  // A context that is given any `ca` loses Node's own.
  const usual = tls.getCACertificates?.() ?? tls.rootCertificates;
  const extra = tls.getCACertificates ? [] : certificatesNamedBy(["NODE_EXTRA_CA_CERTS"]);
  // A system's bundle mostly repeats Node's, and parsing is slow.
  const distinct = new Set([...certificatesIn(usual.join("\n")), ...extra, ...added]);
  return tls.createSecureContext({ ciphers, ca: [...distinct].map(toPem) });
}

/** Only Node can read the stores of macOS and Windows. Elsewhere they are files, which any version can. */
function systemStore(tls: TlsModule): string[] {
  const isNative = process.platform === "darwin" || process.platform === "win32";
  const native = isNative ? (tls.getCACertificates?.("system") ?? []) : [];
  const folders = process.env.SSL_CERT_DIR?.split(delimiter) ?? [];
  return [...certificatesIn(native.join("\n")), ...certificatesAt([...STORE_PATHS, ...folders])];
}

function certificatesNamedBy(variables: string[]): string[] {
  return certificatesAt(variables.flatMap((name) => process.env[name] || []));
}

/**
 * Those in these files, and in the files of these folders. Synchronous, since each turn of the event loop would let a
 * long list hold up the first connection.
 */
function certificatesAt(paths: string[]): string[] {
  return [...new Set(paths)].flatMap((path) => {
    try {
      if (!statOf(path)?.isDirectory()) return certificatesIn(readFileSync(path, "latin1"));
      const inside = readdirSync(path).map((name) => join(path, name));
      return certificatesAt(inside.filter((each) => statOf(each)?.isFile()));
    } catch {
      // Another system's path, or a variable that is left over from another machine, names no file and adds nothing.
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
