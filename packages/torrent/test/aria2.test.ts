import { join } from "node:path";
import {
  bundleScript,
  cleanUp,
  hasPrograms,
  listFiles,
  MiB,
  startProcess,
  tempFolder,
  writeInto,
} from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import { expectFiles, noise, swarmOf } from "./support.js";
import { startAria2Seeder } from "./swarms.js";

afterEach(cleanUp);

const CHILD = `
import { readFileSync } from "node:fs";
import { createTorrentClient } from "@dl/torrent";
const [file, to] = process.argv.slice(2);
const transfer = createTorrentClient({ dht: false, totalRate: 1 << 20 }).add({ url: file, torrent: readFileSync(file), to });
setInterval(() => transfer.progress().bytes > 200_000 && process.kill(process.pid, "SIGKILL"), 5);
`;

describe.skipIf(!hasPrograms("aria2c"))("with aria2c as the seeder", () => {
  const content = () => ({ "a.bin": noise(3 * MiB), "d/b.bin": noise(MiB + 1) });

  test("a killed download carries on from what it has, by magnet link", async () => {
    const { torrent, tracker, folder, add } = await swarmOf(content(), []);
    tracker.ports.push((await startAria2Seeder(torrent)).port);
    const script = await bundleScript(CHILD, import.meta.dirname);
    const child = startProcess([
      process.execPath,
      script,
      writeInto(tempFolder(), "t", torrent.bytes),
      join(folder, "set"),
    ]);
    expect((await child.result).signal).toBe("SIGKILL");
    expect(listFiles(folder).filter((name) => !name.includes(".part"))).toEqual([]);

    const { fetchedBytes } = await add({ url: torrent.magnet, torrent: undefined }).outcome;
    expect(fetchedBytes).toBeLessThan(torrent.data.length - 100_000);
    expectFiles(folder, torrent.files);
  });

  test("a seeder with damaged files is outdone by one that insists on encryption", async () => {
    const { torrent, tracker, folder, add } = await swarmOf(content(), []);
    const seeders = await Promise.all([
      startAria2Seeder({
        ...torrent,
        files: Object.fromEntries(Object.entries(content()).map(([path, bytes]) => [`set/${path}`, bytes])),
      }),
      startAria2Seeder(torrent, { flags: ["--bt-force-encryption"] }),
    ]);
    tracker.ports.push(...seeders.map(({ port }) => port));
    await add().outcome;
    expectFiles(folder, torrent.files);
  });
});
