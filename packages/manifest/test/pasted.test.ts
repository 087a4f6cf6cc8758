import { expect, test } from "vitest";
import { read, urlsOf } from "./helpers.js";

const X = "https://example.com";
const filled = (text) => text.replaceAll("@", `${X}/`);

test.each([
  ["Hi Sam, here are the files\n@a.zip, @b.zip\n@c.zip", "a.zip b.zip c.zip"],
  ["Hi Sam, here is the link\n@1, @2", "1 2"],
  ["Hi Sam, here are the files: @a.zip, @b.zip and @3.", "a.zip b.zip 3"],
  ["Hi all, download link\n@1, @2", "1 2"],
  ["Hi all, @a.zip (2 GB)", "a.zip"],
  ["Hi all, @a.zip.\nThanks, @b.zip, @c.zip", "a.zip b.zip c.zip"],
  ["url,caption\n@a.zip (2 GB),A", "a.zip"],
  ["name | links\nhere are the files | @a.zip.", "a.zip"],
  ["url\n- @a.zip for you\n@1 and @2.", "a.zip 1 2"],
  ["1. @a.zip.", "a.zip"],
  ["- (@a.zip)", "a.zip"],
  ["image,mask\n@1,@2", "1 2"],
  ["@a.zip,@b.zip", "a.zip b.zip"],
  ["@1;@2|@3\n@4", "1 2 3 4"],
  ["@a?dl=1,@b?dl=1", "a?dl=1 b?dl=1"],
  ["@zip?of=@a,@b", `zip?of=${X}/a,${X}/b`],
  ['"@a,@b"\n@c\n@d', `a,${X}/b c d`],
  ["@a.zip (2 GB)", "a.zip"],
  ["@123 (2.5GB)\n@456 - 700 MB", "123 456"],
  ["@a.zip (2 GB), @b.zip (1,5 GB)", "a.zip b.zip"],
  ["@my file.zip [mirror]", "my%20file.zip"],
  ["1. @a.zip - the training set\n2. @get?id=1 (new)", "a.zip get?id=1"],
  ["@a.zip (train/val)\n@b.zip - train and test", "a.zip b.zip"],
  ["Part one: @a.zip\nPart two (@b.zip).", "a.zip b.zip"],
  ["See [the data](@a.zip) and [more](@b_(1).zip)", "a.zip b_(1).zip"],
  ["@Mr.Robot - 01.mkv\n@get?name=my file", "Mr.Robot%20-%2001.mkv get?name=my%20file"],
  ["> @a.zip\n> thanks", "a.zip"],
  [
    "@file (1).pdf\n@v1.x final/a\n@Report (final)\n@disk 2 GB.img",
    "file%20(1).pdf v1.x%20final/a Report%20(final) disk%202%20GB.img",
  ],
])("%j holds %s", async (text, names) => {
  expect(await urlsOf(filled(text))).toEqual(names.split(" ").map((name) => `${X}/${name}`));
  expect((await read(filled(text))).problems.filter(({ isDownload }) => isDownload)).toEqual([]);
});

test.each([
  ["url,homepage\n@a.zip,@about", 'The URLs in column "homepage" are not fetched, first on line 2.'],
  ["Source,@about\nurl,size\n@a.zip,1", "The URL on line 1 is above the table, and is not fetched."],
  ["@a.zip\t@b.zip", "URLs with tabs between them are taken as mirrors of one file, first on line 1."],
])("a URL of %j that is no download is mentioned", async (text, note) => {
  expect(await read(filled(text))).toMatchObject({ entries: [{ url: `${X}/a.zip` }], notes: [note] });
});

test("a config file of curl's pairs its URLs and outputs, and each group has its own headers", async () => {
  const config = `--location\n# A remark\nurl="@1?a=b"\n\noutput="d/one \\"x\\".gz"\n-o two.gz\n--url @2\nheader = "X-A: 1"
    next\nurl: @3\n-O\nuser = me:a:b\n-:\nurl = @4\ndata = "q=1"`;
  const { entries, problems } = await read(filled(config));
  expect(entries.map(({ url, path, headers }) => [url, path, headers])).toEqual([
    [`${X}/1?a=b`, "d/one _x_.gz", { "X-A": "1" }],
    [`${X}/2`, "two.gz", { "X-A": "1" }],
    [`${X}/3`, "3", { Authorization: `Basic ${btoa("me:a:b")}` }],
  ]);
  expect(problems).toMatchObject([{ isDownload: true, message: expect.stringContaining("data option") }]);
});
