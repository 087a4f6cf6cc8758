import { mkdtempSync, readFileSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const MEMORY_DISK = "/dev/shm";
const ROOM_NEEDED = 4 * 2 ** 30;

/** Tests write and flush tens of thousands of files, and some write programs. Containers give little room here. */
function hasMemoryDisk() {
  if (process.platform !== "linux") return false;
  const options = readFileSync("/proc/mounts", "utf8")
    .match(/(?<= \/dev\/shm tmpfs )\S+/g)
    ?.at(-1);
  if (!options?.startsWith("rw") || options.includes("noexec")) return false;
  const { bavail, bsize } = statfsSync(MEMORY_DISK);
  return bavail * bsize >= ROOM_NEEDED;
}

/** Gives the whole run an empty home folder, so that no test sees the user's settings, tokens or queue. */
export default function setUp() {
  if (!process.env.TMPDIR && hasMemoryDisk()) process.env.TMPDIR = MEMORY_DISK;
  const home = mkdtempSync(join(tmpdir(), "dl-home-"));
  for (const name of Object.keys(process.env)) {
    if (/^(XDG|AWS|HF|GH|DROPDECK|DOWNLOADPILOT)_/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, { HOME: home, USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home });
  return () => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
