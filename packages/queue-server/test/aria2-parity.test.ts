import {
  cleanUp,
  hasPrograms,
  MiB,
  startOrigin,
  startProcess,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
} from "@dl/test-origin";
import Aria2 from "aria2";
import { afterEach, describe, expect, test } from "vitest";
import { ARIA2_ON_LOOPBACK, makeTorrent, startAria2Seeder, startTracker } from "../../torrent/test/swarms.js";
import { heldFile, startServer } from "./harness.js";

afterEach(cleanUp);

async function startAria2c() {
  const [port, dir, secret] = [await unusedPort(), tempFolder(), "parity"];
  const flags = ["--quiet", "--enable-rpc", "--max-concurrent-downloads=1"];
  startProcess([
    ...ARIA2_ON_LOOPBACK,
    ...flags,
    `--rpc-listen-port=${port}`,
    `--rpc-secret=${secret}`,
    `--dir=${dir}`,
    `--save-session=${dir}/session`,
  ]);
  await waitFor(() => fetch(`http://127.0.0.1:${port}/jsonrpc`, { method: "POST", body: "[]" }));
  return { port, secret };
}

/** Keeps every key and type, and of a string only whether it is a number. */
function shapeOf(value) {
  if (typeof value === "string")
    return /^[0-9a-f]{16}$/.test(value) ? "gid" : /^\d+$/.test(value) ? "number as text" : "text";
  if (Array.isArray(value)) return [...new Set(value.map((each) => JSON.stringify(shapeOf(each))))];
  if (typeof value !== "object") return typeof value;
  return Object.fromEntries(
    Object.keys(value)
      .sort()
      .map((key) => [key, shapeOf(value[key])]),
  );
}

const pick = (object, ...keys) => Object.fromEntries(keys.map((key) => [key, object[key]]));

/** Returns what each step saw: the exact reply where the two servers must agree, and otherwise its shape. */
async function runScript({ port, secret }, transport) {
  const origin = await startOrigin();
  const client = new Aria2({ host: "127.0.0.1", port, secret });
  if (transport === "WebSocket") await client.open();
  const [seen, names, heard] = [[], new Map(), []];
  const named = (value) =>
    JSON.parse(JSON.stringify(value).replace(/\b[0-9a-f]{16}\b/g, (gid) => names.get(gid) ?? gid));
  const note = (label, value) => seen.push([label, named(value)]);
  const exact = async (...call) =>
    note(call[0], await client.call(...call).catch((error) => pick(error, "code", "message")));
  const shape = async (...call) =>
    note(call[0], shapeOf(await client.call(...call).catch((error) => pick(error, "code", "message"))));
  const until = (gid, wanted) => waitFor(async () => wanted(await client.call("tellStatus", gid)));
  const reaches = (gid, wanted) => until(gid, ({ status }) => status === wanted);
  async function add(name, ...params) {
    const gid = await client.call("addUri", ...params);
    names.set(gid, name);
    return gid;
  }
  for (const event of ["Start", "Pause", "Stop", "Complete", "Error"]) {
    client.on(`onDownload${event}`, (params) => heard.push([event, params]));
  }

  await shape("getVersion");
  await shape("getSessionInfo");
  const file = testFile(1000);
  const good = await add("good", [origin.serve("/good.bin", file)], { checksum: `sha-256=${file.sha256()}` });
  await reaches(good, "complete");
  const missing = await add("missing", [origin.url("/missing")]);
  await reaches(missing, "error");
  const slow = heldFile(origin, "/slow.bin");
  const active = await add("active", [slow.url]);
  await until(active, (status) => status.bitfield === "80" || status.bitfield === "c0");
  const given = { header: ["x-one: 1"], referer: "http://localhost/page", "user-agent": "browser", out: "b.bin" };
  const waiting = await add("waiting", [origin.url("/b"), origin.url("/mirror")], given);
  const paused = await add("paused", [origin.url("/c")], { pause: "true" }, 0);
  const last = await add("last", [origin.url("/d")], {}, 99, "surplus");

  for (const gid of [good, missing, active, waiting, paused]) {
    await shape("tellStatus", gid);
    await exact("tellStatus", gid, ["gid", "status", "errorCode", "totalLength", "numPieces", "pieceLength", "seeder"]);
    await shape("getFiles", gid);
    await shape("getUris", gid);
    await shape("getServers", gid);
    await exact("getPeers", gid);
  }
  await exact("tellStatus", good.slice(0, 8), ["gid", "bitfield", "completedLength"]);
  await shape("tellActive");
  await exact("tellActive", ["gid"], "surplus");
  await shape("tellStopped", 0, 10);
  await exact("tellStopped", -1, 10, ["gid"]);
  for (const offset of [-4, -3, -2, -1, 0, 1, 3]) {
    for (const count of [0, 2, 9]) await exact("tellWaiting", offset, count, ["gid"]);
  }
  await shape("getGlobalStat");
  note("counts", pick(await client.call("getGlobalStat"), "numActive", "numWaiting", "numStopped", "numStoppedTotal"));

  for (const move of [
    [0, "POS_SET"],
    [1, "POS_CUR"],
    [9, "POS_CUR"],
    [-1, "POS_END"],
    [-9, "POS_CUR"],
  ]) {
    await exact("changePosition", last, ...move);
    await exact("tellWaiting", 0, 9, ["gid"]);
  }
  note("moves", await client.multicall(Array(2).fill(["changePosition", last, 1, "POS_CUR"])));
  await exact("changeOption", waiting, { out: "renamed.bin", "max-download-limit": "20K", "no-such-option": "1" });
  note("getOption", pick(await client.call("getOption", waiting), "max-download-limit", ...Object.keys(given)));
  await exact("changeUri", waiting, 1, [origin.url("/mirror"), origin.url("/absent")], [origin.url("/new"), "junk"], 0);
  note(
    "uris",
    (await client.call("getUris", waiting)).map(({ uri }) => new URL(uri).pathname),
  );
  await exact("changeUri", waiting, 2, [], []);
  await exact("changeUri", good, 1, [], []);
  await exact("getServers", waiting);
  await exact("changeGlobalOption", { "max-overall-download-limit": "50M" });
  note(
    "getGlobalOption",
    pick(await client.call("getGlobalOption"), "max-overall-download-limit", "max-concurrent-downloads"),
  );

  await exact("tellStatus");
  await exact("tellStatus", "zz");
  await exact("tellStatus", "0123456789abcdef");
  await exact("tellWaiting", "0", 1);
  await exact("addUri", []);
  await exact("addUri", origin.url("/not-a-list"));
  await exact("pause", paused);
  await exact("unpause", waiting);
  await exact("remove", good);
  await exact("removeDownloadResult", waiting);
  await exact("changePosition", active, 0, "POS_SET");
  await exact("changeOption", good, {});
  await shape("addUri", ["not a url"]);
  await shape("addUri", [slow.url], { checksum: "nonsense" });
  await shape("changeGlobalOption", { "max-concurrent-downloads": "many" });
  await shape("noSuchMethod");

  note(
    "multicall",
    await client.multicall([
      ["tellActive", ["gid"]],
      ["pause", good],
      ["forcePause", last],
    ]),
  );
  await exact("unpause", last);
  for (const gid of [waiting, paused, last]) await exact("forceRemove", gid);
  await exact("tellStatus", waiting);
  await exact("pause", active);
  await reaches(active, "paused");
  await shape("tellStatus", active);
  await exact("unpause", active);
  await reaches(active, "active");
  await exact("remove", active);
  await reaches(active, "removed");
  await exact("tellStopped", 0, 9, ["gid", "status", "errorCode"]);
  await exact("removeDownloadResult", missing);
  await exact("tellStopped", 0, 9, ["gid"]);
  await exact("purgeDownloadResult");
  await exact("tellStopped", 0, 9);
  await exact("saveSession");
  client.secret = "wrong";
  await exact("getVersion");
  client.secret = secret;
  note("notifications", heard);
  // aria2c exits without a closing handshake, which the client reports as an error.
  client.on("error", () => {});
  await exact("shutdown");
  return seen;
}

/** Adds a torrent paused, chooses two of its files, and starts to fetch them from a slow seeder. */
async function runTorrentScript({ port, secret }) {
  const tracker = await startTracker();
  const files = { a: Buffer.alloc(2 * MiB, 1), "sub/b": Buffer.alloc(32_768, 2), c: Buffer.alloc(100, 3) };
  const torrent = makeTorrent(files, {
    tracker: tracker.url,
    outer: { comment: "Hi", "creation date": 1_700_000_000 },
  });
  tracker.ports.push((await startAria2Seeder(torrent, { flags: ["--max-upload-limit=32K"] })).port);
  const client = new Aria2({ host: "127.0.0.1", port, secret });
  const gid = await client.call("addTorrent", torrent.bytes.toString("base64"), [], { pause: "true" });
  async function describe() {
    const { dir, ...status } = await client.call("tellStatus", gid);
    const told = JSON.stringify(pick(status, "status", "infoHash", "bittorrent", "files", "numPieces", "pieceLength"));
    return JSON.parse(
      told
        .replaceAll(dir, "DIR")
        .replaceAll(tracker.url, "TRACKER")
        .replace(/(?<="completedLength":")\d+/g, ""),
    );
  }
  const paused = await describe();
  await client.call("changeOption", gid, { "select-file": "1,3" });
  await client.call("unpause", gid);
  await waitFor(async () => (await client.call("getPeers", gid))[0]?.seeder === "true");
  const peers = await client.call("getPeers", gid);
  const shapes = [await client.call("tellStatus", gid), ...peers].map((each) => shapeOf({ ...each, bitfield: "" }));
  return { paused, active: await describe(), shapes, peer: pick(peers[0], "ip", "bitfield") };
}

describe.skipIf(!hasPrograms("aria2c"))("beside the real aria2c", () => {
  test.each(["POST", "WebSocket"])("one script of calls by %s gets the same replies", async (transport) => {
    const { server } = await startServer({ maxFiles: 1 });
    const [ours, theirs] = await Promise.all([runScript(server, transport), runScript(await startAria2c(), transport)]);
    expect(ours).toEqual(theirs);
    expect(new Map(ours).get("notifications")).toHaveLength(transport === "WebSocket" ? 8 : 0);
  });

  test("a torrent and its peers are described alike", async () => {
    const { server } = await startServer();
    const [ours, theirs] = await Promise.all([runTorrentScript(server), runTorrentScript(await startAria2c())]);
    expect(ours).toEqual(theirs);
  });
});
