import { type Checksum, parseChecksum } from "@dl/paths-errors";
import type { AuthorizerContext } from "./source.js";

/** A digest that a service states. It may be blank while it is worked out, or be something else, such as "Unknown". */
export function statedChecksum(
  access: AuthorizerContext,
  digest: string | null | undefined,
  algorithm?: string,
): Checksum | undefined {
  try {
    return digest ? parseChecksum(digest, algorithm) : undefined;
  } catch {
    return void access.note("The service gives some files a digest of no known kind, so those are not checked by it.");
  }
}
