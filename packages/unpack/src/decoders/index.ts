import { createGunzip, createInflateRaw } from "node:zlib";
import { throughZlib } from "./zlib.js";

/** Ends without an error only if the format's own checks have passed. Holds little, however far the input expands. */
export type Decoder = (input: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

export const gunzip: Decoder = (input) => throughZlib(input, createGunzip);
export const inflate: Decoder = (input) => throughZlib(input, createInflateRaw);
export const unzstd = whenNeeded(() => import("./zstd.js"));
export const unxz = whenNeeded(() => import("./xz.js"));
export const bunzip2 = whenNeeded(() => import("./bzip2.js"));

/** For a whole archive: the system's program is quicker, has a core of its own, and knows every setting. */
export function preferring(program: string, decode: Decoder): Decoder {
  return async function* (input) {
    yield* (await import("./program.js")).throughProgram([program], input, () => decode(input));
  };
}

function whenNeeded(load: () => Promise<{ decode: Decoder }>): Decoder {
  return async function* (input) {
    yield* (await load()).decode(input);
  };
}
