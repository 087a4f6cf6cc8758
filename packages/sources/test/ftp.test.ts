import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { createFilter, namesManyFiles, openListing } from "@dl/sources";
import { cleanUp, hasPrograms, writeInto } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, describe, expect, test } from "vitest";
import { startFtpServer } from "../../transfer/test/ftp/scripted-server.js";
import { startVsftpd } from "../../transfer/test/ftp/vsftpd.js";

afterEach(cleanUp);

/** With the text of each file by its path, unless `reads` is false. */
async function listed(address, { followLinks, ...globs } = {}, reads = true) {
  const downloader = createDownloader({ proxy: false });
  const listing = await openListing(address, {
    list: downloader.list,
    fetch: downloader.read,
    filter: createFilter(globs),
    followLinks,
  });
  const files = {};
  for await (const { path, url } of listing.entries) {
    files[path] = reads ? `${(await downloader.read(listing.authorize(url).url, { maxBytes: 99 })).body}` : url;
  }
  await downloader.close();
  return { ...listing, files };
}

test("an FTP URL is a folder if it ends in a slash or has no path", () => {
  const urls = ["ftp://a.example/pub/", "FTPS://u:p@a.example", "ftp://a.example/pub", "ftp://a.example/a.bin"];
  expect(urls.map((url) => namesManyFiles(url))).toEqual([true, true, false, false]);
});

describe.skipIf(!hasPrograms("vsftpd"))("a folder on vsftpd", () => {
  test("gives every file, whatever its name, within the filters", async () => {
    const { url, root } = await startVsftpd();
    const names = [".hidden", "-l", " a  b ", "50% #1?.csv", "[x]*/é/à -> b", "a;type=a", "skip/x"];
    for (const name of names) writeInto(root, `my data/${name}`, name);
    mkdirSync(join(root, "my data/empty"));
    writeFileSync(Buffer.from(join(root, "my data/caf\xe9"), "latin1"), "caf%E9");
    const { files, problems, name } = await listed(`${url}/my%20data/`, { exclude: ["skip"] });
    expect(files).toEqual(Object.fromEntries([...names.slice(0, -1), "caf%E9"].map((each) => [each, each])));
    expect({ problems, name }).toEqual({ problems: [], name: "my data" });
    await expect(listed(`${url}/none/`)).rejects.toMatchObject({ code: "not_found" });
  });

  test("follows a link out of it only when asked to, and never in a circle", async () => {
    const { url, root } = await startVsftpd();
    writeInto(root, "secret", "secret");
    writeInto(root, "pub/v2/a", "a");
    const links = {
      alias: "pub",
      "pub/latest": "v2",
      "pub/a": "latest/a",
      "pub/b": "../pub/./a",
      "pub/c": join(root, "pub/v2/a"),
      "pub/out": "..",
      "pub/leak": "../secret",
      "pub/chain": "out/secret",
      "pub/self": "self",
      "pub/gone": "nothing",
      "pub/v2/up": "..",
      "pub/v2/again": ".",
    };
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(root, path));
    for (const top of ["pub", "alias"]) {
      const { files, problems, notes } = await listed(`${url}/${top}/`);
      expect(files).toEqual({ "v2/a": "a", a: "a", b: "a", c: "a" });
      expect([problems.length, notes.length]).toEqual([3, 5]);
    }
    writeInto(root, "store/deep/b", "b");
    symlinkSync("../../pub", join(root, "store/deep/back"));
    symlinkSync("../store", join(root, "pub/stored"));
    expect((await listed(`${url}/pub/`, { exclude: ["out", "leak", "chain", "stored"] })).problems).toEqual([]);
    const followed = await listed(`${url}/pub/`, { followLinks: true, exclude: ["out"] });
    expect(followed.problems).toEqual([]);
    expect(followed.files).toEqual({
      "v2/a": "a",
      a: "a",
      b: "a",
      c: "a",
      leak: "secret",
      chain: "secret",
      "stored/deep/b": "b",
    });
    expect((await listed(`${url}/pub/`, { include: ["latest/**"] })).files).toEqual({ "latest/a": "a" });
  });
});

test("what cannot be read is a problem, a link shown as a folder is caught, and entries hold no login", async () => {
  let folder = "/";
  const server = await startFtpServer({
    reply(verb, argument) {
      if (verb === "CWD") folder = argument;
      if (verb === "PWD" && folder === "/pub/loop/") return '257 "/pub"';
    },
  });
  const line = (kind, name) => `${kind}rwxr-xr-x 1 0 0 1 Mar 04 2024 ${name}\r\n`;
  const listing = `${line("-", "a")}${line("d", "loop")}${line("d", "closed")}${line("-", "../up")}`;
  server.listings.set("/pub/", listing).set("/pub/loop/", listing);
  const { files, problems, notes } = await listed(`${server.url.replace("//", "//ann:secret@")}/pub/`, {}, false);
  expect(files).toEqual({ a: `${server.url}/pub/a` });
  expect(problems.map(({ code }) => code).sort()).toEqual(["http_server", "not_found"]);
  expect(notes).toEqual(["loop/ leads round in a circle, and is left out."]);
  expect(server.commands).toContain("PASS secret");
});

test("a link out of the folder is known as one on a server that only repeats the path that it was given", async () => {
  const server = await startFtpServer();
  const inside = "-rw-r--r-- 1 0 0 1 Mar 04 2024 a\r\n";
  server.listings.set("/pub/", `${inside}lrwxrwxrwx 1 0 0 1 Mar 04 2024 out -> ../store\r\n`);
  server.listings.set("/pub/out/", "drwxr-xr-x 1 0 0 1 Mar 04 2024 sub\r\n").set("/pub/out/sub/", inside);
  const { problems, isListed } = await listed(`${server.url}/pub/`, {}, false);
  expect([problems.map(({ hint }) => hint), isListed("out")]).toEqual([
    [expect.stringContaining("--follow-links")],
    false,
  ]);
  expect(Object.keys((await listed(`${server.url}/pub/`, { followLinks: true }, false)).files)).toEqual([
    "a",
    "out/sub/a",
  ]);
});
