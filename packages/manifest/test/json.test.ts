import { expect, test } from "vitest";
import { A, B, read } from "./helpers.js";

const X = "https://example.com";
const M = "c".repeat(32);
const base = `${X}/set/`;
const filesOf = async (document, options = {}) => {
  const text = typeof document === "string" ? document : JSON.stringify(document, null, 2);
  const { entries } = await read(text, options);
  return entries.map(({ url, path, checksum, size }) =>
    [url.slice(X.length), path, checksum?.hex, size].filter(Boolean).join(" "),
  );
};

const scene = (id) => ({
  type: "Feature",
  id,
  stac_extensions: [`${X}/file/schema.json`],
  properties: { "eo:bands": [{ name: "red" }] },
  links: [
    { rel: "self", href: `${X}/items/${id}.json` },
    { rel: "license", href: `${X}/terms.txt` },
  ],
  assets: {
    red: { href: `${X}/${id}-red.tif`, "file:size": 5, "file:checksum": `1220${A}` },
    nir: { href: `${X}/${id}-nir.tif`, "file:size": 6, "file:checksum": `1220${B}` },
  },
});
const bands = (id) => [`/${id}-red.tif ${id}-red.tif ${A} 5`, `/${id}-nir.tif ${id}-nir.tif ${B} 6`];
const inFolder = (id) => bands(id).map((file) => file.replace(" ", ` ${id}/`));
const scenes = { type: "FeatureCollection", features: [scene("a"), scene("b")] };
const dump = {
  version: "0.8",
  jobs: {
    stubs: { status: "done", files: { "s.xml.gz": { size: 5, url: "/w/s.xml.gz", md5: M } } },
    waiting: { status: "waiting" },
    pages: { status: "done", files: { "p.xml.bz2": { size: 6, url: "/w/p.xml.bz2", md5: M } } },
  },
};
const croissant = {
  "@context": { sc: "https://schema.org/" },
  url: `${X}/d/1`,
  license: `${X}/LICENSE.txt`,
  distribution: [
    { name: "a.csv", contentUrl: "data/a.csv", license: `${X}/cc`, sha256: A, contentSize: "5 B" },
    { contentUrl: "in.csv", containedIn: { "@id": "a" } },
  ],
};
const frictionless = {
  homepage: X,
  licenses: [{ name: "PDDL", path: `${X}/pddl.txt` }],
  sources: [{ path: `${X}/origin.xls` }],
  resources: [{ name: "north", path: "data/north.csv", hash: M, bytes: 5 }],
};

test.each([
  ["a STAC item", scene("a"), {}, bands("a")],
  ["STAC items", scenes, {}, [...inFolder("a"), ...inFolder("b")]],
  [
    "STAC items, one a line",
    scenes.features.map((each) => JSON.stringify(each)).join("\n"),
    {},
    [...inFolder("a"), ...inFolder("b")],
  ],
  ["a path to the items", scene("a"), { urlColumn: "assets" }, bands("a")],
  ["a path through a name", scenes, { urlColumn: "features[].assets.nir.href" }, [inFolder("a")[1], inFolder("b")[1]]],
  ["a path through any name", scenes, { urlColumn: "features.assets.*.href" }, [...inFolder("a"), ...inFolder("b")]],
  ["a dump's jobs", dump, { base }, [`/w/s.xml.gz s.xml.gz ${M} 5`, `/w/p.xml.bz2 p.xml.bz2 ${M} 6`]],
  ["one of its jobs", dump, { base, urlColumn: "jobs.pages.files" }, [`/w/p.xml.bz2 p.xml.bz2 ${M} 6`]],
  ["Croissant", croissant, { base }, [`/set/data/a.csv a.csv ${A} 5`]],
  ["Frictionless", frictionless, { listUrl: `${base}datapackage.json` }, [`/set/data/north.csv north.csv ${M} 5`]],
  [
    "parts by name",
    { train: { url: `${X}/1`, md5: M }, test: { url: `${X}/2`, md5: M } },
    {},
    [`/1 1 ${M}`, `/2 2 ${M}`],
  ],
  [
    "releases",
    [{ url: `${X}/r/1`, assets: [{ url: `${X}/api/1`, download_url: `${X}/a.zip` }] }],
    {},
    ["/a.zip a.zip"],
  ],
  ["a file with contents", [{ url: `${X}/a.zip`, md5: M, files: [{ path: "in.txt" }] }], {}, [`/a.zip a.zip ${M}`]],
  ["the only URLs", { count: 1, data: [{ url: `${X}/1` }] }, {}, ["/1 1"]],
  ["paths alone", { paths: ["a/1"] }, { base }, ["/set/a/1 1"]],
])("the files of %s are found", async (_, document, options, files) => {
  expect(await filesOf(document, options)).toEqual(files);
});

test.each([
  ["Croissant with no base", croissant, "--base"],
  ["Frictionless with no base", frictionless, "--base"],
  ["a licence alone", { ...frictionless, resources: undefined }, "--url-column"],
  ["a home page alone", { ...croissant, distribution: undefined }, "--url-column"],
  ["a catalogue", { ...scene("a"), assets: undefined }, "--url-column"],
  ["rows of home pages", [{ title: "a", homepage: `${X}/a` }], "--url-column"],
  ["results that may be pages", { url: `${X}/search`, results: [{ url: `${X}/1` }] }, "--url-column"],
])("%s is refused", async (_, document, hint) => {
  await expect(filesOf(document)).rejects.toMatchObject({ hint: expect.stringContaining(hint) });
});

test("files that are passed over get a note", async () => {
  const { notes } = await read(JSON.stringify({ files: [`${X}/a.zip`], extras: [`${X}/b.zip`] }));
  expect(notes.join()).toContain('"extras" are left out');
});

test("a plan is read back with its paths and algorithms, and without the URLs that it hid", async () => {
  const checksum = { algorithm: "git-sha1", hex: "d".repeat(40) };
  const entries = [
    { url: `${X}/1`, host: "example.com", path: "docs/LICENSE", checksum, size: 2 },
    { url: `${X}/2?token=***`, host: "example.com", path: null },
  ];
  expect(await read(JSON.stringify({ total: 2, hosts: [], entries }))).toMatchObject({
    entries: [{ path: "docs/LICENSE", checksum, size: 2 }],
    problems: [{ line: 2, isDownload: true }],
  });
});
