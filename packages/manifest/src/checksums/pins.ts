// The digests that a user gives with one file.
import { type Checksum, DownloadError, parseChecksum } from "@dl/paths-errors";

const FRAGMENT_DIGEST =
  /#(?:([\da-f]{32}|[\da-f]{40}|[\da-f]{64}|[\da-f]{128})$|(?:[^#]*&)?((?:md5|sha-?\d+)[=:-][^&]*))/i;

/** `URL#HEX` as conda writes it, and `URL#sha256=HEX` as pip does. Throws for a malformed one. */
export function digestInFragment(url: string): Checksum | undefined {
  const [, bare, labelled] = FRAGMENT_DIGEST.exec(url) ?? [];
  const written = bare ?? labelled;
  return written === undefined ? undefined : parseChecksum(written);
}

/** The one that a file is checked by. Throws if they are of one kind, and differ. */
export function strongerOf(one: Checksum | undefined, other: Checksum | undefined): Checksum | undefined {
  if (!one || !other) return one ?? other;
  if (one.algorithm !== other.algorithm || one.hex === other.hex)
    return other.hex.length > one.hex.length ? other : one;
  throw new DownloadError("validation", `It is given two different ${one.algorithm} digests.`, {
    hint: "Remove the wrong one.",
  });
}
