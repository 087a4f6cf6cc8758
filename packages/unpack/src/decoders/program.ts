import { spawn } from "node:child_process";
import { once } from "node:events";
import { dirname } from "node:path";
import { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { DownloadError } from "@dl/paths-errors";
import { damaged } from "../errors.js";

/** Decodes with one of the system's programs, or with `otherwise` if there is none of that name. */
export async function* throughProgram(
  [program = "", ...options]: readonly string[],
  input: AsyncIterable<Buffer>,
  otherwise: () => AsyncIterable<Buffer>,
): AsyncGenerator<Buffer> {
  // Windows would look for it in the current folder first, which may hold anything that was downloaded.
  const child = spawn(program, ["-dc", ...options], { windowsHide: true, cwd: dirname(process.execPath) });
  if (!(await once(child, "spawn").catch(() => undefined))) return yield* otherwise();
  const ending = Promise.all([once(child, "close"), text(child.stderr)]);
  const feed = Readable.from(input, { objectMode: false });
  feed.on("error", (error) => child.stdout.destroy(error));
  // It stops reading when it finds damage, which its status then reports.
  feed.pipe(child.stdin).on("error", () => {});
  try {
    yield* child.stdout;
    const [[status, signal], complaint] = await ending;
    // Ctrl-C reaches it too, and says nothing against the archive.
    if (signal) throw new DownloadError("interrupted", `${program} was ended by ${signal}.`);
    if (status !== 0) throw damaged(`${program} says "${complaint.trim().split("\n")[0]?.split(": ").at(-1)?.trim()}"`);
  } finally {
    feed.destroy();
    child.kill();
  }
}
