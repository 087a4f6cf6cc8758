import { mkdirSync, readFileSync, renameSync, rmSync, statfsSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, gate, KiB, listFiles, tempFolder, waitFor, writeInto } from "@dl/test-origin";
import { removeTorrentPartials } from "@dl/torrent";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { startPeer } from "./scripted-peer.js";
import { clientWith, expectFiles, noise, swarmOf } from "./support.js";

afterEach(cleanUp);

const PIECE = 32 * KiB;
const sample = () => ({
  "a.bin": noise(100 * KiB),
  "docs/empty": noise(0),
  "docs/b.txt": noise(10),
  "c.bin": noise(70 * KiB),
});
const flipped = (bytes, at) => Buffer.from(bytes).fill(bytes[at] ^ 1, at, at + 1);

/** A swarm whose download has stopped with all but its last piece, which comes when `finish` is called. */
async function heldAtLastPiece(content, changes = {}) {
  const hold = gate();
  const last = Math.floor((Object.values(content).reduce((sum, { length }) => sum + length, 0) - 1) / PIECE);
  const swarm = await swarmOf(content, [
    { answer: (bytes, piece) => (piece === last ? hold.opened.then(() => bytes) : bytes) },
  ]);
  const transfer = swarm.add(changes);
  await waitFor(() => transfer.progress().bytes === last * PIECE);
  return { ...swarm, transfer, last, finish: hold.open };
}

test("a folder lands under the torrent's name, and a second run keeps it without a tracker or peer", async () => {
  const { add, folder, torrent, tracker } = await swarmOf(sample());
  const events = [];
  const outcome = await add({}, { onEvent: ({ type }) => events.push(type) }).outcome;
  expect(outcome).toMatchObject({
    status: "downloaded",
    path: join(folder, "set"),
    size: torrent.data.length,
    verified: true,
  });
  expect(events).toEqual(["start", "response", "end"]);
  expectFiles(folder, torrent.files);

  expect(await add().outcome).toMatchObject({ status: "skipped", fetchedBytes: 0 });
  expect(new Set(tracker.announces.map((each) => each.get("port"))).size).toBe(1);
});

test("the tracker hears of the start, the completion and the end", async () => {
  // It is given only a second for the last two, which a pause of this process can use up.
  await waitFor(async () => {
    const { job, tracker } = await swarmOf(noise(KiB));
    const client = clientWith();
    client.add(job);
    await client.close();
    return `${tracker.announces.map((each) => each.get("event")).sort()}` === "completed,started,stopped";
  });
});

test("any sizes, selection and damage to earlier files end in exactly the selected files", async () => {
  const file = fc.record({
    size: fc.oneof(fc.constantFrom(0, 1, PIECE, 2 * PIECE), fc.nat(3 * PIECE)),
    isSelected: fc.boolean(),
    before: fc.constantFrom("absent", "right", "flipped", "short", "long"),
  });
  const property = fc.asyncProperty(fc.array(file, { minLength: 1, maxLength: 6 }), async (files) => {
    const isSelected = (index) => index === 0 || files[index].isSelected;
    const { add, folder, torrent } = await swarmOf(
      Object.fromEntries(files.map(({ size }, index) => [`f${index}`, noise(size)])),
    );
    const selected = Object.entries(torrent.files).filter(([path, right], index) => {
      const at = right.length >> 1;
      const earlier = {
        right,
        flipped: at && flipped(right, at),
        short: right.subarray(0, at),
        long: Buffer.concat([right, noise(9)]),
      };
      if (isSelected(index) && earlier[files[index].before]) writeInto(folder, path, earlier[files[index].before]);
      return isSelected(index);
    });
    const outcome = await add({ select: ({ index }) => isSelected(index), ifExists: "update" }).outcome;
    expect(outcome.error).toBeUndefined();
    expectFiles(folder, Object.fromEntries(selected));
    await cleanUp();
  });
  await fc.assert(property, { seed: 18, numRuns: 25 });
});

test("no file has its name before every piece is in, and a cancelled download carries on from its good pieces", async () => {
  const { transfer, folder, torrent, add, peers, last, finish } = await heldAtLastPiece(sample());
  expect(listFiles(folder).filter((name) => !/\.part(\.claim)?$/.test(name))).toEqual([]);
  expect(await add().outcome).toMatchObject({ error: { code: "conflict" } });
  transfer.cancel();
  expect(await transfer.outcome).toMatchObject({ status: "cancelled", keptBytes: last * PIECE });

  const partial = join(folder, `set/a.bin.${torrent.infoHash.slice(0, 8)}.part`);
  writeFileSync(partial, flipped(readFileSync(partial), PIECE + 5));
  peers[0].requests.length = 0;
  finish();
  expect((await add().outcome).status).toBe("downloaded");
  expect(new Set(peers[0].requests)).toEqual(new Set([1, last]));
  expectFiles(folder, torrent.files);
});

test("partials are removed on request, and a user's own .part file never is", async () => {
  const discarded = await heldAtLastPiece(sample(), { keepPartial: () => false });
  discarded.transfer.cancel();
  expect((await discarded.transfer.outcome).keptBytes).toBe(0);
  expect(listFiles(discarded.folder)).toEqual([]);

  const { transfer, folder, torrent } = await heldAtLastPiece(sample());
  writeInto(folder, "set/a.bin.part", "mine");
  transfer.cancel();
  await transfer.outcome;
  removeTorrentPartials(join(folder, "set"), torrent.infoHash);
  expectFiles(folder, { "set/a.bin.part": "mine" });
});

test.each([
  ["of another size", () => Buffer.from("mine")],
  ["that differs in the middle", (right) => flipped(right, 40 * KiB)],
  ["that differs in a piece that it shares", (right) => flipped(right, right.length - 1)],
])("a file %s is a conflict, or is replaced after the caller has had it", async (_, change) => {
  const { add, folder, torrent } = await swarmOf(sample());
  const mine = change(torrent.files["set/a.bin"]);
  writeInto(folder, "set/a.bin", mine);
  expect(await add({ keepPartial: () => false }).outcome).toMatchObject({ error: { code: "conflict" } });
  expectFiles(folder, { "set/a.bin": mine });

  const beforeReplace = async ({ path, isPrefix }) => {
    expect(await isPrefix()).toBe(false);
    renameSync(path, join(folder, "old"));
  };
  expect((await add({ ifExists: "update", beforeReplace }).outcome).status).toBe("downloaded");
  expectFiles(folder, { ...torrent.files, old: mine });
});

test.each(["set", "set/docs"])("a file at %s, where a folder belongs, is a conflict", async (path) => {
  const { add, folder } = await swarmOf(sample(), []);
  writeInto(folder, path, "mine");
  expect(await add().outcome).toMatchObject({ error: { code: "conflict" } });
  expectFiles(folder, { [path]: "mine" });
});

test("a right file beside missing ones is left untouched", async () => {
  const { add, folder, torrent } = await swarmOf(sample());
  const path = writeInto(folder, "set/a.bin", torrent.files["set/a.bin"]);
  const { ino, mtimeMs } = statSync(path);
  const { files } = await add().outcome;
  expect(files.map(({ status }) => status)).toEqual(["skipped", "downloaded", "downloaded", "downloaded"]);
  expect(statSync(path)).toMatchObject({ ino, mtimeMs });
});

test.each([
  ["a file appears at a name", (folder) => writeInto(folder, "set/a.bin", "mine")],
  [
    "a partial is deleted",
    (folder) =>
      rmSync(
        join(
          folder,
          listFiles(folder).find((name) => name.includes("a.bin")),
        ),
      ),
  ],
])("when %s meanwhile, nothing wrong is published", async (_, meddle) => {
  const { transfer, folder, finish } = await heldAtLastPiece(sample());
  const mine = meddle(folder);
  finish();
  expect((await transfer.outcome).status).toBe("failed");
  expect(listFiles(folder).filter((name) => !name.endsWith(".part"))).toEqual(mine ? ["set/a.bin"] : []);
  if (mine) expect(readFileSync(mine, "utf8")).toBe("mine");
});

test("paths cannot escape or collide, and padding is neither fetched nor written", async () => {
  const [a, b, c, d, e] = [10, 20, 30, 40, 50].map(noise);
  const content = {
    "../../up": a,
    ".pad/1": Buffer.alloc(PIECE - 10),
    "/etc/x": b,
    UP: c,
    "up/CON.txt": d,
    "a\\..\\b\n": e,
  };
  const { add, folder, peers } = await swarmOf(content, [{}], { name: "../name" });
  await add().outcome;
  expectFiles(folder, { "name/up": a, "name/etc/x": b, "name/UP-2": c, "name/up-3/_CON.txt": d, "name/a_b_": e });
  expect(peers[0].requests.sort()).toEqual([0, 1]);
});

test("nothing is written through a link to a folder elsewhere, or a link at a partial's name", async () => {
  const { add, folder, torrent } = await swarmOf(sample());
  const elsewhere = tempFolder();
  mkdirSync(join(folder, "set"));
  symlinkSync(writeInto(elsewhere, "mine", "mine"), join(folder, `set/a.bin.${torrent.infoHash.slice(0, 8)}.part`));
  symlinkSync(elsewhere, join(folder, "set/docs"));
  expect(await add().outcome).toMatchObject({ error: { code: "conflict" } });
  rmSync(join(folder, "set/docs"));
  await add().outcome;
  expectFiles(folder, torrent.files);
  expectFiles(elsewhere, { mine: "mine" });
});

test("more files than can be open at once arrive from peers that each have half", async () => {
  const content = Object.fromEntries(
    Array.from({ length: 100 }, (_, index) => [`d${index % 3}/${index}.bin`, noise(3000)]),
  );
  const { add, folder, torrent, tracker } = await swarmOf(content, [{ has: (piece) => piece % 2 === 0 }]);
  tracker.ports.push((await startPeer(torrent, { has: (piece) => piece % 2 === 1 })).port);
  await add().outcome;
  expectFiles(folder, torrent.files);
});

test("a file that is named like another's partial is a file of its own", async () => {
  const { add, folder, torrent } = await swarmOf({ a: noise(10), "a.part": noise(20) });
  await add().outcome;
  expectFiles(folder, torrent.files);
});

test("a torrent that cannot fit on its disk fails before anything is contacted or written", async () => {
  const { blocks, bsize } = statfsSync(tempFolder());
  const pieceLength = 2 ** 28;
  const count = Math.ceil((blocks * bsize) / pieceLength) + 1;
  const info = { length: count * pieceLength, "piece length": pieceLength, pieces: Buffer.alloc(count * 20) };
  const { add, folder, tracker } = await swarmOf(noise(1), [], { info });
  expect(await add().outcome).toMatchObject({ error: { code: "disk_full" } });
  expect([listFiles(folder), tracker.announces]).toEqual([[], []]);
});

test("selecting nothing is an error", async () => {
  const { add } = await swarmOf(sample());
  expect((await add({ select: () => false }).outcome).error.message).toBe("None of the 4 files of set is selected.");
});
