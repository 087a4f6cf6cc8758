import { spawn } from "node:child_process";
import { once } from "node:events";
import { Readable, type Transform } from "node:stream";
import { text } from "node:stream/consumers";
import zlib from "node:zlib";
import { DownloadError } from "@dl/paths-errors";
import { damaged } from "../errors.js";
import { throughZlib } from "./zlib.js";

/** The system's program comes first: it has a core of its own, and takes the long windows that large datasets use. */
export async function* decode(input: AsyncIterable<Buffer>): AsyncGenerator<Buffer> {
  const child = spawn("zstd", ["--decompress", "--stdout", "--quiet", "--long=31"], { windowsHide: true });
  if (!(await once(child, "spawn").catch(() => undefined))) return yield* unzstdInNode(input);
  const ending = Promise.all([once(child, "close"), text(child.stderr)]);
  const feed = Readable.from(input, { objectMode: false });
  feed.on("error", (error) => child.stdout.destroy(error));
  // It stops reading when it finds damage, which its status then reports.
  feed.pipe(child.stdin).on("error", () => {});
  try {
    yield* child.stdout;
    const [[status], complaint] = await ending;
    if (status !== 0)
      throw damaged(
        `zstd says "${complaint
          .replace(/^.*?: /, "")
          .replace(/\s+/g, " ")
          .trim()}"`,
      );
  } finally {
    feed.destroy();
    child.kill();
  }
}

function unzstdInNode(input: AsyncIterable<Buffer>): AsyncIterable<Buffer> {
  const { createZstdDecompress } = zlib as { createZstdDecompress?: (options: object) => Transform };
  if (createZstdDecompress) return throughZlib(input, createZstdDecompress);
  throw new DownloadError("validation", "Unpacking zstd takes the zstd program, or Node 22.15 or later.", {
    hint: "Install either, and run again.",
  });
}
