// Every flag and line option, from the real tables, with every kind of input: it changes what a run does, or the run is
// refused. A new option is tried with a value that suits its placeholder. If that changes nothing here, give it a probe
// or a file that it bears on.
import { hash } from "node:crypto";
import { readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { lock, sync } from "@dl/folder-sync";
import { LINE_OPTIONS } from "@dl/manifest/internal";
import { flagName, syncFlags } from "@dl/options/internal";
import {
  cleanUp,
  isThorough,
  listFiles,
  rounds,
  startOrigin,
  tarOf,
  tempFolder,
  testFile,
  writeInto,
} from "@dl/test-origin";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { startHub, startS3, startWebFolder } from "../../sources/test/stand-ins.js";
import { makeTorrent } from "../../torrent/test/swarms.js";

const ARCHIVE = tarOf({ "top/a.txt": "a", "top/b": "b", "top/inner.tar": tarOf({ c: "c" }) });
const CONTENTS = { "d/set.tar": ARCHIVE, "d/e.txt": Buffer.from("e"), "d/f.gz": gzipSync("f") };
const PATHS = Object.keys(CONTENTS);
const wrong = (digits) => ({ value: "0".repeat(digits), fails: true });
const TELLING_HEADERS = ["x-probe", "user-agent", "referer", "authorization", "if-none-match"];
const ONE_FILE = ["a URL", "a file of the hub"];

/** They go to the engine once, whatever the inputs are. `header` and `userAgent` stand for them. */
const ENGINE_GROUPS = ["Limits:", "Access:", "Torrents:"];
/** These say what to do in a case that these inputs never come to, and have tests that bring it about. */
const CONDITIONAL = [
  ...["delete", "resume", "adopt", "noReuse", "noEtagCheck", "allowHtml", "lockQueries", "noSidecars"],
  ...["followLinks", "noFollow", "contentDisposition", "profile", "ftp-user", "ftp-passwd"],
];
/** The kinds of input are made with these. */
const OF_THE_INPUTS = ["endpoint", "noSignRequest", "hfCache"];
const BY_PLACEHOLDER = { "": true, N: 1, GLOB: "*.txt", FILE: (side) => join(side, "written") };

/**
 * By option: its `value`, the options that it is tried `beside`, what happens to a folder `before`, whether it always
 * `fails` the run, and the kinds of input for which it is `moot`, since they are as it asks already.
 */
const PROBES = {
  exclude: { value: "*.tar" },
  limit: { moot: ONE_FILE },
  shard: { value: "999999/999999" },
  list: { value: (side, world) => writeInto(side, "more.txt", `${world.web.url("/pub/d/e.txt")} out=more`) },
  revision: { value: "refs/pr/1" },
  base: { value: "http://127.0.0.1:9/", moot: ["a list", "a table"] },
  urlColumn: { value: "url", moot: ["a table", "a list"] },
  nameColumn: { value: "remark" },
  checksumColumn: { value: "remark", fails: true },
  sizeColumn: { value: "rank", fails: true },
  checksums: { value: (side) => writeInto(side, "SUMS", `${"0".repeat(32)}  d/set.tar\n`), fails: true },
  signedBy: { value: (side) => writeInto(side, "key", ""), fails: true },
  exec: { value: (side) => `: > '${side}/ran' # {}` },
  force: { before: () => {}, moot: ["a torrent"] },
  skipExisting: { before: (path) => writeFileSync(path, "edited") },
  keepArchives: { beside: { extract: true } },
  decompress: { moot: ONE_FILE },
  nameEncoding: { value: "cp437", beside: {}, moot: ["a lock that unpacks"] },
  header: { value: "X-Probe: 1", moot: ["a torrent"] },
  userAgent: { value: "probe" },
  checksum: wrong(64),
  sidecar: { value: (_, world) => world.web.url("/pub/none.md5"), fails: true },
  md5: wrong(32),
  sha1: wrong(40),
  sha224: wrong(56),
  sha256: wrong(64),
  sha384: wrong(96),
  sha512: wrong(128),
  out: { value: "other.tar" },
  dir: { value: "other" },
  size: { value: 1, fails: true },
  key: { value: "other", moot: ["a URL"] },
  follow: { moot: ["a URL", "a web folder", "a torrent"] },
  referer: { value: "http://127.0.0.1:9/" },
  unusable: { value: "It is.", fails: true },
  pinned: { value: `${"0".repeat(64)} 1 top/b`, fails: true },
  httpUser: { value: "me" },
  httpPasswd: { value: "secret", beside: { httpUser: "me" } },
  keepArchive: { beside: { extract: true } },
};

function probeOf(key) {
  const { placeholder = "", group } = syncFlags[key] ?? {};
  // One that says how to unpack must do more than unpack.
  const beside = group === "Archives:" && key !== "extract" ? { extract: true } : {};
  const probe = { value: BY_PLACEHOLDER[placeholder], beside, moot: [], ...PROBES[key] };
  expect(probe.value, `a value to try ${key} with`).toBeDefined();
  return probe;
}

/** Every kind of input in a thorough run. Otherwise a third, and not the same third for each option. */
function shareOf(kinds, key) {
  const all = Object.entries(kinds);
  const start = hash("md5", key, "buffer")[0] % all.length;
  return [...all, ...all].slice(start, start + rounds(all.length));
}

describe.skipIf(process.platform === "win32")("an option is obeyed or refused", () => {
  let world = {};
  beforeAll(async () => {
    const files = new Map(Object.entries(CONTENTS).map(([path, bytes]) => [path, testFile(bytes)]));
    const [web, hub, bucket, seed] = [
      await startWebFolder(files),
      await startHub(files, { token: undefined, lfsBytes: Infinity }),
      await startS3(files),
      await startOrigin(),
    ];
    const root = tempFolder();
    const urls = PATHS.map((path) => web.url(`/pub/${path}`));
    for (const [path, file] of files) seed.serve(`/set/${path}`, file);
    const torrent = makeTorrent(CONTENTS, { outer: { "url-list": seed.url("/") } }).bytes;
    await lock(urls, join(root, "packed.lock"));
    await lock(urls, join(root, "unpacked.lock"), { extract: true });
    const ofHub = { endpoint: hub.url() };
    const rows = urls.map((url, index) => `${url},the ${index}th,${index + 7}`);
    world = {
      web,
      servers: [web, hub, bucket, seed],
      inputs: {
        "a URL": [urls[0]],
        "a list": [writeInto(root, "list.txt", urls.join("\n"))],
        "a table": [writeInto(root, "table.csv", ["url,remark,rank", ...rows].join("\n"))],
        "a program's entries": [urls.map((url, index) => ({ url, path: PATHS[index] }))],
        "a web folder": [web.url("/pub/")],
        "a bucket": ["s3://store/", { endpoint: bucket.url(), noSignRequest: true }],
        "a repository": ["hf://team/set", ofHub],
        "a file of the hub": ["hf://team/set/d/set.tar", ofHub],
        "the hub's cache": ["hf://team/set", { ...ofHub, hfCache: true }],
        "a lock": [join(root, "packed.lock")],
        "a lock that unpacks": [join(root, "unpacked.lock")],
        "a torrent": [writeInto(root, "set.torrent", torrent)],
      },
      lines: {
        "a URL": [urls[0]],
        "a web folder": [`${web.url("/pub/")} follow=true`],
        "a repository": ["hf://team/set", ofHub],
        "a file of the hub": ["hf://team/set/d/set.tar", ofHub],
        "a torrent": [`${seed.serve("/set.torrent", testFile(torrent))} follow=true`],
      },
    };
  });
  afterAll(() => {
    vi.unstubAllEnvs();
    return cleanUp();
  });

  /** All that a run leaves and asks for, or the error that it ends with. */
  async function outcomeOf(prepare, before) {
    const [out, side] = [tempFolder(), tempFolder()];
    const [sources, own] = prepare(side);
    vi.stubEnv("HF_HUB_CACHE", out);
    const run = (options) =>
      sync(sources, own.hfCache ? undefined : out, { retries: 0, dht: "off", proxy: "off", ...options });
    const { endpoint, noSignRequest, hfCache } = own;
    if (before) for (const { path } of (await run({ endpoint, noSignRequest, hfCache })).files) before(path);
    const given = listFiles(side);
    for (const { requests } of world.servers) requests.length = 0;
    const error = await run(own).then(
      () => undefined,
      (error) => error,
    );
    const describeFile = (path) => [path, statSync(join(out, path)).mode, readFileSync(join(out, path), "hex")];
    const files = listFiles(out)
      .filter((path) => !path.includes(".dropdeck"))
      .map(describeFile);
    const asked = world.servers.flatMap(({ requests }) =>
      requests.map(({ method, path, headers }) =>
        [method, path, ...TELLING_HEADERS.map((name) => headers[name])].join(),
      ),
    );
    return {
      error,
      result: JSON.stringify([
        files,
        listFiles(side).filter((name) => !given.includes(name)),
        [...new Set(asked)].sort(),
      ]),
    };
  }

  const baselines = new Map();
  /** @param prepare Gives the sources and the options of a run, from a kind of input and the options to try. */
  async function tryWithEach(key, kinds, prepare) {
    const { value, beside, before, fails, moot } = probeOf(key);
    const [passedOver, codes] = [[], new Set()];
    for (const [kind, input] of shareOf(kinds, key)) {
      const id = JSON.stringify([input, kinds === world.lines, beside, before && key]);
      if (!baselines.has(id)) baselines.set(id, await outcomeOf((side) => prepare(input, beside, side), before));
      const valueIn = (side) => (typeof value === "function" ? value(side, world) : value);
      const { error, result } = await outcomeOf(
        (side) => prepare(input, { ...beside, [key]: valueIn(side) }, side),
        before,
      );
      if (Object.keys(beside).length === 0 && !before) expect(baselines.get(id).error, kind).toBeUndefined();
      const isMoot = moot.includes(kind) || (key === "extract" && kind === "a lock that unpacks");
      if (!error && (fails || result === baselines.get(id).result) && !isMoot) passedOver.push(kind);
      codes.add(error?.code);
    }
    expect(passedOver, "the inputs with which it is passed over").toEqual([]);
    expect(["validation", "integrity", "auth", "conflict", "not_found", undefined]).toEqual(
      expect.arrayContaining([...codes]),
    );
    if (!fails && isThorough) expect(codes, "some input obeys it").toContain(undefined);
  }

  const isTried = (name) => ![...CONDITIONAL, ...OF_THE_INPUTS].includes(name);
  const flags = Object.keys(syncFlags).filter(
    (key) => isTried(key) && (key in PROBES || !ENGINE_GROUPS.includes(syncFlags[key].group)),
  );
  test.each(flags.filter((key) => key !== "referer"))("the flag %s", (key) =>
    tryWithEach(key, world.inputs, ([sources, own], options) => [sources, { ...own, ...options }]),
  );

  test.each(LINE_OPTIONS.filter(isTried))("a line's %s=", (name) =>
    tryWithEach(
      name.replace(/-(.)/g, (_, letter) => letter.toUpperCase()),
      world.lines,
      ([line, own = {}], options, side) => {
        const under = Object.entries(options).map(([key, value]) => `  ${flagName(key)}=${value}`);
        return [writeInto(side, "list.txt", [line, ...under].join("\n")), own];
      },
    ),
  );
});
