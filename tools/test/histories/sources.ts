// What the servers hold and the lists name, and what a fresh run would make of that.
import { hash } from "node:crypto";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { startOrigin, tarOf, testFile, writeInto, zipOf } from "@dl/test-origin";
import { startS3 } from "../../../packages/sources/test/stand-ins.js";

/** Few enough that equal bytes meet. All have one size and one date. */
const TEXTS = ["alpha", "bravo", "delta", "gamma"];
/** Paths that any archive may have, though a list or the bucket has them too, or has them as a folder. */
const COMMON = ["licence", "one-a", "one/b", "key-a", "one"];

/** The options that undo what `wrapped` does. */
export const UNWRAPPING = { nested: true, decompress: true, members: ["!junk"], nameEncoding: "gbk" };

/** The same members as a careless publisher packs them: a folder as an archive, a file compressed, and junk in GBK. */
function wrapped(members) {
  const [outer, inner] = [[["junk/\xca\xe9", "junk"]], {}];
  for (const [path, content] of Object.entries(members)) {
    const [, folder, name] = /^(.*-m)\/(.*)/.exec(path) ?? [];
    if (folder) inner[folder] = { ...inner[folder], [name]: content };
    else outer.push(path.endsWith("-n") && !content.link ? [`${path}.gz`, gzipSync(content)] : [path, content]);
  }
  return [...outer, ...Object.entries(inner).map(([folder, files]) => [`${folder}.zip`, zipOf(files)])];
}

/** @param unpack The options that every run of the history has. */
export async function startSources(cwd, random, unpack) {
  /** By its URL's path or its key: a text, or an archive's members. */
  const objects = new Map();
  const faults = new Map();
  const bodyOf = (name) => {
    const object = objects.get(name);
    if (typeof object === "string") return name.endsWith(".gz") ? gzipSync(object) : Buffer.from(object);
    const members = unpack.nested ? wrapped(object) : object;
    const whole = name.endsWith(".tar") ? tarOf(members) : zipOf(members, { names: "latin1" });
    const fault = faults.get(name);
    return fault === "cut" ? whole.subarray(0, 100) : fault === "zeros" ? Buffer.alloc(10_240) : whole;
  };
  const fileOf = (name) => testFile(bodyOf(name), { etag: `"${hash("md5", bodyOf(name))}"` });
  const web = await startOrigin({
    fallback: (exchange) =>
      faults.has(exchange.path) &&
      (typeof objects.get(exchange.path) === "string" || faults.get(exchange.path) === "404")
        ? exchange.reply(404)
        : exchange.send(fileOf(exchange.path)),
  });

  /** Each source's lines, as the object that a path has. */
  const named = { one: new Map(), two: new Map(), bucket: new Map(), lone: new Map() };
  const bucket = await startS3({
    keys: () => named.bucket.keys(),
    has: (key) => named.bucket.has(key),
    get: (key) => (named.bucket.has(key) ? fileOf(key) : undefined),
  });

  /** The paths that each source may name. Both lists may have the same file, and the same archive. */
  const PATHS = {
    one: ["one-a", "one/b", "both", "one-1.tar", "one-2.zip", "both.tar"],
    two: ["two-a", "two/b", "both", "two-1.zip", "two-2.tar", "both.tar"],
    bucket: ["key-a", "keys/b", "key-1.tar", "key-2.tar", "key-3.zip"],
    lone: ["lone.tar"],
  };
  // Only its bytes show that the second is a zip.
  if (unpack.decompress) PATHS.two.push("two-c.gz", "two-set");
  const isArchive = (path) => /(\.tar|\.zip|-set)$/.test(path);

  function changeMembers(members, family) {
    const path = random.oneIn(5) ? random.pick(COMMON) : `${family}-${random.pick(["m", "m/x", "m/y", "n", "o/p"])}`;
    const kept = Object.entries(members).filter(([each]) => !overlap(each, path));
    if (kept.length > 0 && random.oneIn(3)) return Object.fromEntries(kept);
    const link = { link: random.pick([".", "licence", "gone"]) };
    const content = path === "licence" && !random.oneIn(4) ? TEXTS[0] : random.oneIn(5) ? link : random.pick(TEXTS);
    return Object.fromEntries([...kept, [path, content]]);
  }

  /** Archives of one source often have members of one name, as when one has moved. */
  const familyOf = (path) =>
    (random.oneIn(4) ? path.split(/[-.]/)[0] : path.split(".")[0].replace("-", "")).padEnd(4, "_");

  function changeObject(name, path) {
    const old = objects.get(name) ?? {};
    objects.set(
      name,
      isArchive(path) ? changeMembers(changeMembers(old, familyOf(path)), familyOf(path)) : random.pick(TEXTS),
    );
  }

  function add(source, path, version = 0) {
    const name = source === "bucket" ? path : `/v${version}/${path}`;
    const earlier = objects.get(named[source].get(path));
    if (!objects.has(name) && earlier) objects.set(name, earlier);
    if (!objects.has(name) || version > 0) changeObject(name, path);
    named[source].set(path, name);
  }

  for (const [source, paths] of Object.entries(PATHS)) {
    for (const [index, path] of paths.entries()) if (index === 0 || !random.oneIn(3)) add(source, path);
  }

  return {
    endpoint: bucket.url(),
    faults,

    change() {
      const source = random.pick(Object.keys(named));
      const path = random.pick(PATHS[source]);
      const lines = named[source];
      const action = random.below(5);
      if (!lines.has(path)) add(source, path);
      else if (action === 0 && lines.size > 1) lines.delete(path);
      else if (action === 1 && ["one", "two"].includes(source) && !path.startsWith("both"))
        add(source, path, random.below(3));
      else changeObject(lines.get(path), path);
      return `${source} has ${path} as ${lines.get(path)}: ${JSON.stringify(objects.get(lines.get(path)))}`;
    },

    /** Breaks one of a source's files until `faults` is cleared. */
    fail(source) {
      const [path, name] = random.pick([...named[source]]);
      if (source === "bucket" && !isArchive(path)) return;
      const kinds = source === "bucket" ? ["cut", "zeros"] : ["404", "cut", "zeros"];
      faults.set(name, random.pick(path.endsWith("-set") ? ["404", "cut"] : kinds));
    },

    pathsOf: (source) => [...named[source].keys()],

    /** What to give a command for the source. */
    inputOf(source) {
      if (source === "bucket") return "s3://store/";
      if (source === "lone") return web.url(named.lone.get("lone.tar"));
      const lines = Array.from(named[source], ([path, name]) => `${web.url(name)}\n  out=${path}\n`);
      writeInto(cwd, `${source}.txt`, lines.join(""));
      return join(cwd, `${source}.txt`);
    },

    /** Every file that they name, each with its content as `treeOf` gives it. */
    wantedBy(sources, excluded) {
      return sources.flatMap((source) =>
        [...named[source]].flatMap(([path, origin]) => {
          if (path === excluded) return [];
          const stem = path.replace(/\.\w+$/, "");
          const files = isArchive(path) ? Object.entries(objects.get(origin)) : [[stem, objects.get(origin)]];
          const folder = unpack.subfolders && isArchive(path) ? `${stem}/` : "";
          return files.map(([path, each]) => ({
            source,
            origin,
            path: folder + path,
            content: typeof each === "string" ? each : `-> ${each.link}`,
          }));
        }),
      );
    },
  };
}

/** Whether two paths cannot both be files. */
export function overlap(one, other) {
  return `${one}/`.startsWith(`${other}/`) || `${other}/`.startsWith(`${one}/`);
}
