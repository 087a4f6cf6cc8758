import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { listFiles, startOrigin, tarOf, tempFolder, testFile, waitFor, writeInto, zipOf } from "@dl/test-origin";
import { expect, test } from "vitest";
import { makeTorrent, startTracker } from "../../../torrent/test/swarms.js";
import { startModel, startServer } from "../harness.js";
import { type Open, PHONE } from "./browser.js";
import { startLoginSite } from "./sites.js";

export function testAdding(open: Open) {
  test("each line of a paste gets its verdict, and a bad URL can be seen, copied and corrected", async () => {
    const { server, origin, dir } = await startServer();
    const { page, button, paste, sees, reads } = await open(`${server.pageUrl}&filter=failed`);
    const [a, b, c, d] = ["/a", "/b", "/c", "/d"].map((path) => origin.serve(path, testFile(path)));
    const [typo, greeting, bad] = [
      origin.url("/Quarterly%20Budgt.xlsx"),
      "Hi Sam, here are the files",
      "gopher://127.0.0.1/x",
    ];
    await paste(`${greeting}\n${a}, ${b}\n${c},${d}\n- ${typo} (2 GB)\n${a}\n${bad}`);
    for (const text of ["Added 5", "A duplicate of line 2", /gopher.* has none of the schemes/]) await reads(text);
    expect(await page.getByLabel("Add downloads").inputValue()).toContain(bad);
    await sees(/^a127.*Done/);
    await paste(a);
    await sees(/^a127.*Done.*already here/);
    await reads(/Already here, and/);
    expect(existsSync(join(dir, "a-2"))).toBe(false);
    await page.getByRole("searchbox").fill("quarterly budgt");
    await button("Edit: Quarterly Budgt.xlsx").click();
    await sees(`In ${dir}`);
    await button("Copy URL").click();
    await reads("Copied.");
    const field = page.getByRole("textbox", { name: "URL", exact: true });
    expect(await field.inputValue()).toBe(typo);
    await field.fill(origin.serve("/fixed.xlsx", testFile(10)));
    await button("Save and retry").click();
    await waitFor(() => readFileSync(join(dir, "fixed.xlsx")).length === 10);
    const { bytes } = makeTorrent(testFile(10).bytes(), { tracker: (await startTracker()).url });
    const files = Object.entries({ "bad.torrent": bytes.subarray(0, 50), "good.torrent": bytes });
    await page.locator("[type=file]").setInputFiles(files.map((file) => writeInto(tempFolder(), ...file)));
    await reads("Added 0 from bad.torrent. Left out 1");
    await reads("Added 1 from good.torrent");
  });

  test("on a phone, a model's files are chosen before any starts, and a slow listing is cancelled", async () => {
    const quants = ["Q2_K", "Q4_K_M", "Q8_0"].map((name, index) => [`m-${name}.gguf`, testFile(1024 << index)]);
    const hub = await startModel({ "config.json": testFile(10), ...Object.fromEntries(quants) });
    const { server, stored, dir } = await startServer();
    const { page, button, paste, sees, reads, focusIsOn, overflows } = await open(server.pageUrl, PHONE);
    await paste("hf://team/set");
    await reads(/^7.0 KiB · [\d.]+ .iB free$/);
    await focusIsOn("Choose from hf://team/set");
    expect([stored(), await overflows()]).toEqual([[], false]);
    await page.getByLabel("Filter the files").fill("q4");
    await button("All").click();
    await page.getByLabel("Filter the files").fill("");
    await page.getByRole("checkbox", { name: "config.json" }).check();
    await button("Add 2 files").click();
    await sees(/hf:\/\/team\/set.*Done 2 left out · 2 files/);
    await focusIsOn("Add downloads");
    expect(listFiles(join(dir, "set")).filter((path) => path[0] !== ".")).toEqual(["config.json", "m-Q4_K_M.gguf"]);

    let isHungUp = false;
    hub.route(
      "/api/models/team/slow/revision/main",
      ({ response }) => void response.on("close", () => (isHungUp = true)),
    );
    await paste("hf://team/slow");
    await waitFor(() => hub.requests.some(({ path }) => path.includes("slow")));
    await button("Cancel").click();
    await waitFor(() => isHungUp);
    await button("Add").waitFor();
    expect([await page.getByLabel("Add downloads").inputValue(), stored().length]).toEqual(["hf://team/slow", 2]);
  });

  test("a cookie and a login go to one site, whatever became of the paste, and no field is autocorrected", async () => {
    const { server, origin } = await startServer();
    const other = await startOrigin();
    const { page, paste, sees, reads } = await open(server.pageUrl, PHONE);
    async function logIn() {
      await page.getByText("Options").click();
      const fields = { "Cookie or header": "id=1", User: "sam", Password: "pw" };
      for (const [label, value] of Object.entries(fields)) await page.getByLabel(label).fill(value);
    }
    await logIn();
    const corrected = await page
      .locator("textarea, input:not([type]), [type=search]")
      .evaluateAll((fields) => fields.filter((field) => field.getAttribute("autocorrect") !== "off").length);
    expect(corrected).toBe(0);
    await paste(`${origin.serve("/a.bin", testFile(1))}\ngopher://127.0.0.1/x`);
    await sees(/a.bin.*Done/);
    await paste(other.serve("/b.bin", testFile(1)));
    await sees(/b.bin.*Done/);

    await logIn();
    await page.getByLabel("Checksum").fill("abc");
    await paste(origin.serve("/c.bin", testFile(1)));
    await reads(/not a valid hex digest/);
    await page.getByLabel("Checksum").fill("");
    expect(await page.getByLabel("User").inputValue()).toBe("sam");
    await paste(other.serve("/d.bin", testFile(1)));
    await sees(/d.bin.*Done/);

    await logIn();
    const lists = [origin, other].map((site) => writeInto(tempFolder(), "list.txt", site.url("/e.bin")));
    await page.locator("[type=file]").setInputFiles(lists);
    await reads(/Open one file at a time/);
    const credentialsAt = ({ requests }) => requests.flatMap(({ headers }) => [headers.cookie, headers.authorization]);
    expect(credentialsAt(origin)).toEqual(["id=1", `Basic ${btoa("sam:pw")}`]);
    expect(credentialsAt(other).filter(Boolean)).toEqual([]);
  });

  test("on a phone, Options has every way to unpack, and a row that needs an encoding asks for it", async () => {
    const { server, origin, dir } = await startServer();
    const { page, button, paste, sees, overflows } = await open(server.pageUrl, PHONE);
    // 中文 in GBK.
    const members = { "\xd6\xd0\xce\xc4.txt": "text", "inner.tar": tarOf({ a: "a" }), "b.tmp": "b" };
    const zip = origin.serve("/set.zip", testFile(zipOf(members, { names: "latin1" })));
    await page.getByText("Options").click();
    for (const label of ["Unpack archives", "A folder for each", "Archives inside", "Compressed files"]) {
      await page.getByLabel(label).check();
    }
    await page.getByLabel("Members").fill("!*.tmp");
    expect(await overflows()).toBe(false);
    await paste(`${zip}\n${origin.serve("/c.csv.gz", testFile(gzipSync("c")))}`);
    await button("Encoding: set.zip").click();
    await sees(/gbk "中文.txt".*Give the right one with “Encoding of names”/);
    await page.getByLabel("Encoding of names").fill("gbk");
    await button("Save and retry").click();
    for (const name of ["set.zip", "c.csv"]) await sees(new RegExp(`^${name}.*Done.*unpacked`));
    expect(listFiles(dir).filter((path) => path[0] !== ".")).toEqual(["c.csv", "set/inner/a", "set/中文.txt"]);
  });

  test("on a phone, a link behind a login page asks for credentials, and the options apply once", async () => {
    const archive = testFile(tarOf({ "notes.txt": "hello", "more.txt": "more" }));
    const site = await startLoginSite({ "/report.pdf": testFile("report"), "/data.tar": archive });
    const { server, origin, dir } = await startServer();
    const { page, button, row, paste, sees, overflows } = await open(site.url("/report.pdf"), PHONE);
    await page.getByLabel("Password").fill("hunter2");
    await button("Log in").click();
    await page.getByText("Welcome").waitFor();
    const cookie = await page.evaluate(() => document.cookie);

    await page.goto(server.pageUrl);
    const basic = origin.route("/basic.txt", (exchange) =>
      exchange.headers.authorization === `Basic ${btoa("sam:pw")}` ? exchange.send(testFile(1)) : exchange.reply(401),
    );
    await paste(`${site.url("/report.pdf")}\n${site.url("/data.tar")}\n${basic}`);
    await button("Log in: basic.txt").click();
    await row("basic.txt").getByLabel("User").fill("sam");
    await row("basic.txt").getByLabel("Password").fill("pw");
    expect(await overflows()).toBe(false);
    await button("Save and retry").click();
    await sees(/basic.txt.*Done/);

    await sees(/report.pdf.*Failed.*may need a login/);
    await page.getByText("Options").click();
    await page.getByLabel("Cookie or header").fill(cookie);
    await paste(site.url("/report.pdf"));
    await sees(/report.pdf.*Done/);
    await page.getByText("Options").click();
    expect(await page.getByLabel("Cookie or header").inputValue()).toBe("");
    const options = { "Cookie or header": cookie, Subfolder: "x/y", "Save as": "b.tar", Checksum: archive.sha256() };
    for (const [label, value] of Object.entries(options)) await page.getByLabel(label).fill(value);
    await page.getByLabel("Unpack archives").check();
    await paste(site.url("/data.tar"));
    await sees(/b.tar.*Done.*checksum verified/);
    expect(readFileSync(join(dir, "report.pdf"), "utf8")).toBe("report");
    const saving = page.waitForEvent("download");
    await button("Save to this device: b.tar").click();
    await page.getByRole("link", { name: "notes.txt" }).click();
    expect((await saving).suggestedFilename()).toBe("notes.txt");
    expect(readFileSync(join(dir, "x/y/notes.txt"), "utf8")).toBe("hello");
  });
}
