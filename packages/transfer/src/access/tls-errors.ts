import { DownloadError, errnoOf, isDownloadError, printable } from "@dl/paths-errors";

type Diagnosis = [problem: string, hint: string];

const TRUST_IT = "If you trust it, give the missing certificate in a PEM file with --cacert (the `ca` option).";
const CHECK_CLOCK = "Check this machine's clock. If that is right, the server's owner must renew the certificate.";
const UNKNOWN_ISSUER: Diagnosis = [
  "its certificate comes from a private CA, or the server left out an intermediate certificate",
  TRUST_IT,
];
const NOT_TLS: Diagnosis = [
  "it does not speak TLS on that port",
  "Check the port, or use http:// in place of https://.",
];

const DIAGNOSES: Record<string, Diagnosis> = {
  DEPTH_ZERO_SELF_SIGNED_CERT: ["its certificate is self-signed", TRUST_IT],
  SELF_SIGNED_CERT_IN_CHAIN: ["its certificate comes from a private CA", TRUST_IT],
  UNABLE_TO_GET_ISSUER_CERT: ["the root CA above its intermediate certificate is not trusted", TRUST_IT],
  UNABLE_TO_GET_ISSUER_CERT_LOCALLY: UNKNOWN_ISSUER,
  UNABLE_TO_VERIFY_LEAF_SIGNATURE: UNKNOWN_ISSUER,
  CERT_HAS_EXPIRED: ["its certificate has expired", CHECK_CLOCK],
  CERT_NOT_YET_VALID: ["its certificate is not valid yet", CHECK_CLOCK],
  ERR_TLS_CERT_ALTNAME_INVALID: ["its certificate is for another name", "Use the name that the certificate is for."],
  ERR_SSL_WRONG_VERSION_NUMBER: NOT_TLS,
  ERR_SSL_PACKET_LENGTH_TOO_LONG: NOT_TLS,
};

/** Whether a failure from `describeHandshakeFailure` is one that trusting another certificate could mend. */
export function isUnknownIssuer(error: unknown): boolean {
  return isDownloadError(error) && error.hint === TRUST_IT;
}

/** Says why a handshake with `peer` failed. A connection that merely broke is a `network` failure. */
export function describeHandshakeFailure(cause: unknown, peer: string): DownloadError {
  const code = errnoOf(cause) ?? "";
  if (["ECONNRESET", "ECONNABORTED", "EPIPE", "ETIMEDOUT"].includes(code)) {
    return new DownloadError("network", `The connection to ${peer} broke during the TLS handshake.`, { cause });
  }
  const { reason, message } = cause as Error & { reason?: string };
  const [problem, hint] = DIAGNOSES[code] ?? [printable(reason ?? message)];
  return new DownloadError("tls", `Could not connect securely to ${peer}: ${problem} (${code}).`, { hint, cause });
}
