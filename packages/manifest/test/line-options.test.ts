import { join } from "node:path";
import { readManifest, writeFailedList } from "@dl/manifest";
import { cleanUp, tempFolder } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { A, read, withoutLines } from "./helpers.js";

afterEach(cleanUp);

const X = "https://example.com";
const LIST = `${X}/a.zip
  members=val/**   # the small half
  members='*.json'
  strip=1
  pinned=${A} 5 a b.json
${X}/b.tar.gz extract=true keep-archive=yes
${X}/c.zip
  extract=false
${X}/pub/
  follow=true
  include=*.csv
  exclude="old files/"
hf://org/model include=*.json dir=m
  extract=True
`;

test("a line says what to unpack, and which files of a folder to take", async () => {
  const { entries, sources, problems, notes } = await read(LIST);
  expect(entries.map(({ unpack, staysPacked }) => unpack ?? staysPacked)).toEqual([
    { members: ["val/**", "*.json"], strip: 1, pinned: [{ path: "a b.json", size: 5, sha256: A }] },
    { keepArchive: true },
    true,
  ]);
  expect(sources).toMatchObject([
    { address: `${X}/pub/`, follow: true, include: ["*.csv"], exclude: ["old files/"] },
    { address: "hf://org/model", dir: "m", include: ["*.json"], unpack: {} },
  ]);
  expect([...problems, ...notes]).toEqual([]);
});

test("the list of failures keeps all of that", async () => {
  const file = join(tempFolder(), "failed.txt");
  const { entries, sources } = await read(LIST);
  await writeFailedList(file, entries, { sources, serverNames: true });
  const again = await readManifest(file);
  expect(withoutLines(again.entries)).toEqual(withoutLines(entries));
  expect(withoutLines(again.sources)).toEqual(withoutLines(sources));
});

test.each(["extract=maybe", "strip=one", "name-encoding=klingon", "include=*.csv", "extract", "members: a"])(
  "a file with %s is not fetched without it",
  async (option) => {
    expect(await read(`${X}/a.zip\n  ${option}`)).toMatchObject({ entries: [], problems: [{ isDownload: true }] });
  },
);

test.each([
  "\n  sha265=abc",
  "\n  all-proxy=http://a",
  "\n  checksum=",
  " exectuable=true dir=a",
  " extract=false strip=1",
])("a line with %j is refused, and stays so in the list of failures", async (option) => {
  const { entries, problems } = await read(`${X}/a.zip${option}`);
  expect([entries, problems]).toMatchObject([[], [{ isDownload: true }]]);
  const file = join(tempFolder(), "failed.txt");
  await writeFailedList(file, [], { problems });
  expect((await readManifest(file)).entries).toEqual([]);
});

test("a caption that ends like an option leaves a table a table", async () => {
  expect(await read(`url,caption\n${X}/a,a shoe of size=9`)).toMatchObject({
    entries: [{ url: `${X}/a` }],
    problems: [],
  });
});
