// Other formats are turned into a tar by bsdtar, which never gets to write a member.
import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { open } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout as delay } from "node:timers/promises";
import { DownloadError } from "@dl/paths-errors";
import { damaged, refused } from "./errors.js";
import type { Member } from "./member.js";
import { membersOfTar, type TarOptions } from "./tar/tar.js";

const RAR5 = "526172211a0701";
/** The header that ends a rar of version 5, or its last volume. Zeros may follow it. */
const RAR5_END = /1d775651030504(00)+$/;
const TAIL_BYTES = 4096;
const SPARE_MS = 10_000;

/** Throws, with what to install, unless bsdtar can be run. */
export async function checkBsdtar(): Promise<void> {
  await (await start(["--version"], "ignore")).complaint;
}

/** The members of a 7z, a rar or a rarely compressed tar. Trust none of them until the last has come without an error. */
export async function* readWithBsdtar(file: string, options: TarOptions): AsyncGenerator<Member> {
  const path = resolve(file);
  const isRar = await checkRar(path);
  // It converts a member that fails its CRC without a word, so a second one reads them all to check them.
  const check = await start(["-xOf", path], "ignore");
  async function verdict(complaint: string | undefined): Promise<void> {
    // It also reports a wrong CRC for sound rars that it cannot decode.
    if (!isRar && /bad CRC|truncated/i.test(complaint ?? "")) throw damaged(`bsdtar says "${complaint}"`);
    // All that version 3.6 says of a 7z whose directory, which comes last, is not there.
    if (complaint === "(null)") throw refused("it is cut short or lacks its last part", "Give every part in one run.");
    if (complaint !== undefined) throw refused(`bsdtar says "${complaint}"`);
  }
  async function* converted(): AsyncGenerator<Buffer> {
    const startedAt = Date.now();
    const { child, complaint } = await start(["-cf", "-", "--format", "pax", `@${path}`], "pipe");
    try {
      yield* child.stdout as Readable;
      // The check does less work, but version 3.6 never ends it for a rar that has a link.
      const overdue = delay(SPARE_MS + 3 * (Date.now() - startedAt), undefined, { ref: false }).then(() => {
        throw refused("bsdtar does not finish checking it");
      });
      await verdict((await Promise.race([check.complaint, overdue])) ?? (await complaint));
    } finally {
      child.kill();
    }
  }
  try {
    yield* membersOfTar(converted, options);
  } finally {
    check.child.kill();
  }
}

/** Says whether it is a rar. bsdtar takes some of a rar's volumes for all of it, and gives a member that is cut short. */
async function checkRar(path: string): Promise<boolean> {
  const file = await open(path);
  try {
    const hexAt = async (position: number): Promise<string> => {
      const { buffer, bytesRead } = await file.read({ buffer: Buffer.alloc(TAIL_BYTES), position });
      return buffer.toString("hex", 0, bytesRead);
    };
    const [head, tail] = [await hexAt(0), await hexAt(Math.max(0, (await file.stat()).size - TAIL_BYTES))];
    if (head.startsWith(RAR5) && !RAR5_END.test(tail)) {
      throw refused(
        "it is encrypted, is cut short or lacks its last volume",
        "Give all of a rar's volumes in one run.",
      );
    }
    return head.startsWith(RAR5.slice(0, -2));
  } finally {
    await file.close();
  }
}

interface Running {
  child: ChildProcess;
  /** Once it has ended: what it said first, if it failed. */
  complaint: Promise<string | undefined>;
}

async function start(args: string[], stdout: "pipe" | "ignore"): Promise<Running> {
  const { platform, env, execPath } = process;
  // The `tar` on Windows' PATH may be Git's, which is another program.
  const program = platform === "win32" ? join(env.SystemRoot ?? "C:\\Windows", "System32", "tar.exe") : "bsdtar";
  // It leaves out a member whose name the locale cannot spell.
  const locale = { LC_ALL: platform === "darwin" ? "en_US.UTF-8" : "C.UTF-8" };
  const child = spawn(program, args, {
    stdio: ["ignore", stdout, "pipe"],
    env: { ...env, ...locale },
    cwd: dirname(execPath),
    windowsHide: true,
  });
  if (!(await once(child, "spawn").catch(() => undefined))) {
    throw new DownloadError("validation", "Unpacking 7z, rar and the rarer compressions takes the bsdtar program.", {
      hint: "Install it: the package is libarchive-tools on Debian and Ubuntu, and bsdtar on Fedora.",
    });
  }
  const complaint = Promise.all([once(child, "close"), text(child.stderr as Readable)]).then(
    ([[status, signal], said]) => {
      // Ctrl-C reaches it too, and says nothing against the archive.
      if (signal) throw new DownloadError("interrupted", `bsdtar was ended by ${signal}.`);
      const lines = said.trim().split(/\r?\n/);
      // Version 3.6 tries to read the bytes of a rar's folders, fails, and goes on.
      const [first] = lines.filter((line) => !/marked as a directory|Error exit delayed/.test(line));
      return status === 0
        ? undefined
        : first?.replace(/^\S*tar(\.exe)?: |: (Unknown error -1|Invalid or incomplete multibyte.*)$/g, "");
    },
  );
  complaint.catch(() => {});
  return { child, complaint };
}
