import { readFileSync } from "node:fs";
import { join } from "node:path";
import { authorizerFor } from "@dl/sources";
import { cleanUp, onCleanUp, startOrigin, tempFolder, testFile } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { html } from "./stand-ins.ts";
import { list } from "./support.ts";

afterEach(cleanUp);

const FILE = testFile(5000);
const attach = (exchange, name) =>
  exchange.send(FILE, {
    headers: { "content-disposition": `attachment; filename*=UTF-8''${encodeURIComponent(name)}` },
  });
const item = (link, name) =>
  `<div class="flip-entry"><a href="http://${link}"><div class="flip-entry-icon"></div><div class="flip-entry-title">${name}</div></a></div>`;
const FOLDERS = {
  top: [
    item("drive.google.com/file/d/small/view?usp=drive_web", "a &amp; b.txt"),
    item("drive.google.com/drive/folders/sub", "sub"),
    item("docs.google.com/forms/d/form/edit", "Survey"),
  ],
  sub: [item("drive.google.com/file/d/large/view", "é.bin"), item("docs.google.com/spreadsheets/d/sheet/edit", "1/2")],
};

/** Every share host, behind one proxy, so that links keep their real hosts and no request leaves this machine. */
async function startShares() {
  let confirmations = 0;
  function drive(exchange, { host, pathname, search, searchParams: query }) {
    const id = query.get("id");
    if (id === "private") return exchange.redirect("http://accounts.google.com/signin");
    if (id === "sheet")
      return pathname === "/open"
        ? exchange.redirect("http://docs.google.com/spreadsheets/d/sheet/edit")
        : exchange.reply(500);
    if (pathname === "/open") return exchange.redirect(FOLDERS[id] ? `/drive/folders/${id}` : `/file/d/${id}/view`);
    if (pathname === "/embeddedfolderview") return html(exchange, `<title>My set</title>${FOLDERS[id].join("")}`);
    if (pathname === "/uc") return exchange.redirect(`http://drive.usercontent.google.com/download${search}`);
    if (host === "docs.google.com") return attach(exchange, `Table.${query.get("format")}`);
    if (id === "gone") return exchange.reply(404);
    if (id === "small") return attach(exchange, "a & b.txt");
    if (!query.has("uuid")) {
      const fields = Object.entries({ id, export: "download", confirm: "t", uuid: ++confirmations });
      const inputs = fields.map(([name, value]) => `<input type="hidden" name="${name}" value="${value}">`);
      return html(exchange, `<form id="download-form" action="http://${host}/download">${inputs.join("")}</form>`);
    }
    if (id === "large") return attach(exchange, "é.bin");
    html(exchange, '<p class="uc-error-subcaption">Too many users have viewed or downloaded this file recently.</p>');
  }
  function fallback(exchange) {
    const url = new URL(exchange.target);
    if (/^(drive|docs)\./.test(url.host)) return drive(exchange, url);
    if (url.search === "?rlkey=k&dl=1") return attach(exchange, "My data.zip");
    if (url.search === "?e=x&download=1")
      return exchange.redirect("/personal/file", { "set-cookie": "FedAuth=1; Path=/" });
    if (exchange.headers.cookie === "FedAuth=1") return attach(exchange, "report.zip");
    return url.pathname.includes("/raw/") ? exchange.send(FILE) : html(exchange, "<h1>Sign in</h1>");
  }
  return { proxy: (await startOrigin({ fallback })).url() };
}

test.each([
  ["drive.google.com/file/d/small/view?usp=sharing", "a & b.txt"],
  ["drive.google.com/file/u/1/d/large/edit", "é.bin"],
  ["drive.google.com/open?id=large", "é.bin"],
  ["docs.google.com/uc?export=download&id=large", "é.bin"],
  ["drive.usercontent.google.com/download?id=large&confirm=t", "é.bin"],
  ["docs.google.com/spreadsheets/d/sheet/edit#gid=0", "Table.xlsx"],
  ["docs.google.com/spreadsheets/d/sheet/htmlview", "Table.xlsx"],
  ["drive.google.com/uc?id=sheet", "Table.xlsx"],
  ["www.dropbox.com/scl/fo/abc/h?rlkey=k&dl=0", "My data.zip"],
  ["team-my.sharepoint.com/:u:/g/personal/ann/Eabc?e=x", "report.zip"],
  ["github.com/team/tool/blob/main/data/a%20b.csv?plain=1#L3", "a b.csv"],
  ["git.example.org/group/sub/tool/-/blob/v1/a.bin?ref_type=tags", "a.bin"],
])("%s is one file, %s, with the same entry on every run", async (link, name) => {
  const shares = await startShares();
  const { entries, isSingleFile, bytesOf, id } = await list(`http://${link}`, shares);
  expect([isSingleFile, entries.map(({ path }) => path)]).toEqual([true, [name]]);
  expect(await bytesOf(entries[0])).toEqual(FILE.bytes());
  expect(await list(`http://${link}`, shares)).toMatchObject({ id, entries });
});

test.each([
  ["drive.google.com/file/d/popular/view", "quota on Google Drive is spent: Too many users"],
  ["drive.google.com/file/d/private/view", "it is private"],
  ["drive.google.com/drive/folders/private", "it is private"],
  ["drive.google.com/uc?id=gone", "has no such file"],
  ["www.dropbox.com/s/abc/a.zip?dl=0", "Dropbox did not give the file"],
  ["team.sharepoint.com/:f:/s/site/Eabc", "is to a folder"],
])("%s fails with its cause", async (link, cause) => {
  await expect(list(`http://${link}`, await startShares())).rejects.toThrow(cause);
});

test("a Drive folder is listed with its subfolders, and a stored entry is fetched later, on one connection", async () => {
  const shares = await startShares();
  const { entries, paths, name, notes, problems } = await list("http://drive.google.com/open?id=top", shares);
  expect({ paths, name, problems }).toEqual({
    paths: ["a & b.txt", "sub/1_2.xlsx", "sub/é.bin"],
    name: "My set",
    problems: [],
  });
  expect(notes).toEqual([expect.stringContaining("Survey")]);

  const downloader = createDownloader({ ...shares, connectionsPerHost: 1 });
  onCleanUp(() => downloader.close());
  const folder = tempFolder();
  const fetched = entries.map(async ({ url, address }, index) => {
    const authorize = await authorizerFor(address, { fetch: downloader.read });
    await downloader.add({ url, authorize, to: join(folder, `${index}`) }).outcome;
    return readFileSync(join(folder, `${index}`));
  });
  expect(await Promise.all(fetched)).toEqual(entries.map(() => FILE.bytes()));
});
