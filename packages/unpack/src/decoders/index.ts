import { createInflateRaw } from "node:zlib";
import { gunzip, throughZlib } from "./zlib.js";

/** Ends without an error only if the format's own checks have passed. Holds little, however far the input expands. */
export type Decoder = (input: AsyncIterable<Buffer>) => AsyncIterable<Buffer>;

export const inflate: Decoder = (input) => throughZlib(input, createInflateRaw);
export const inflate64 = whenNeeded(() => import("./deflate64.js"));
export const unzstd = whenNeeded(() => import("./zstd.js"));
export const unxz = whenNeeded(() => import("./xz.js"));
export const bunzip2 = whenNeeded(() => import("./bzip2.js"));

const COMPRESSIONS = [
  { magic: /^1f8b/, extension: "gz", decode: gunzip },
  { magic: /^(28b52ffd|5.2a4d18)/, extension: "zst", decode: unzstd },
  { magic: /^fd377a585a00/, extension: "xz", decode: preferring("xz", unxz) },
  { magic: /^425a68/, extension: "bz2", decode: preferring("bzip2", bunzip2) },
];

/** For a whole file that starts with these bytes. */
export function decoderFor(start: Buffer): { extension: string; decode: Decoder } | undefined {
  return COMPRESSIONS.find(({ magic }) => magic.test(start.toString("hex", 0, 6)));
}

/** For a whole archive: the system's program is quicker, has a core of its own, and knows every setting. */
function preferring(program: string, decode: Decoder): Decoder {
  return async function* (input) {
    yield* (await import("./program.js")).throughProgram([program], input, () => decode(input));
  };
}

function whenNeeded(load: () => Promise<{ decode: Decoder }>): Decoder {
  return async function* (input) {
    yield* (await load()).decode(input);
  };
}
