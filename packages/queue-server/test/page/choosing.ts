import { join } from "node:path";
import { gate, listFiles, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { startWebFolder } from "../../../sources/test/stand-ins.js";
import { startPeer } from "../../../torrent/test/scripted-peer.js";
import { makeTorrent, startTracker } from "../../../torrent/test/swarms.js";
import { startModel, startServer } from "../harness.js";
import { type Open, PHONE } from "./browser.js";

const filesOf = (...names) => new Map(names.map((name) => [name, testFile(name)]));
const visibleIn = (folder) => listFiles(folder).filter((path) => path[0] !== ".");

export function testChoosing(open: Open) {
  test("on a phone, a folder of thousands is a tree, which Escape or a reload leaves in the box", async () => {
    const many = Array.from({ length: 3000 }, (_, index) => `images/train/${index}.jpg`);
    const site = await startWebFolder(filesOf("README", "labels/a.csv", "labels/old/b.csv", "private/x", ...many));
    site.route("/pub/private/", (exchange) => exchange.reply(403));
    const { server, stored, dir } = await startServer();
    const { page, box, button, tick, paste, sees, reads, overflows } = await open(server.pageUrl, PHONE);
    const address = site.url("/pub");
    site.route("/pub", (exchange) => exchange.redirect("/pub/"));
    await paste(address);
    await button("Add 3,003 files").waitFor();
    await page.keyboard.press("Escape");
    await button("Add 3,003 files").waitFor({ state: "detached" });
    await page.reload();
    expect([await box.inputValue(), stored()]).toEqual([address, []]);

    await button("Add").click();
    await button("images").click();
    await button("Show more").click();
    await reads("2,600 not shown");
    await tick("399.jpg").uncheck();
    expect(await tick("images/").evaluate((input) => input.indeterminate)).toBe(true);
    await button("images").click();
    await button("None").click();
    await tick("labels/").check();
    await button("private").click();
    await reads(/^Could not be listed/);
    expect(await overflows()).toBe(false);
    await button("Add 2 files").click();
    await sees(/Done 3,001 left out · 2 files/);
    expect([await box.inputValue(), visibleIn(join(dir, "pub"))]).toEqual(["", ["labels/a.csv", "labels/old/b.csv"]]);

    await paste(address);
    await tick("private/").check();
    await tick("README").check();
    await button("Add 1 file").click();
    await sees(/Incomplete.*3 of 3 files.*not fully listed/);
  });

  test("on a phone, an address that is pasted again marks what is here, has changed and has gone", async () => {
    const files = filesOf("config.json", "notes.md", "tokens.json", "q4/1-of-2", "q4/2-of-2", "q8/all");
    await startModel(files);
    const { server, stored, dir } = await startServer();
    const { button, tick, paste, sees, reads, overflows } = await open(server.pageUrl, PHONE);
    await paste("hf://team/set");
    await tick("q8/").uncheck();
    await button("Add 5 files").click();
    await sees(/Done 1 left out · 5 files/);

    for (const name of ["q4/1-of-2", "q4/2-of-2"]) files.delete(name);
    for (const [name, file] of filesOf("q4/1-of-3", "q4/2-of-3", "q4/3-of-3")) files.set(name, file);
    files.set("config.json", testFile("version 2"));
    writeInto(dir, "set/notes.md", "my own notes");
    await paste("hf://team/set");
    await tick("config.json Changed").waitFor();
    const states = ["tokens.json Here", "notes.md Yours", "1-of-2 Gone", "q8/"].map(async (name) => [
      await tick(name).isChecked(),
      await tick(name).isEnabled(),
    ]);
    expect((await Promise.all(states)).join(" ")).toBe("true,false true,true false,false false,true");
    await tick("q4/").check();
    expect(await overflows()).toBe(false);
    await button("Add 5 files").click();
    await reads(/^Gone from the source: q4.1-of-2, q4.2-of-2/);
    await sees(/Done 1 set aside · 1 replaced · 1 left out · 2 gone from the source · 6 files/);
    await button("hf://team/set").click();
    await sees(/^config.json.*replaced the old version/);
    await button("notes.md").click();
    await reads(/A file in its way is now at .dropdeck.replaced.*notes.md/);
    expect(stored()).toHaveLength(6);
  });

  test("Options outlast a cancelled choice, and those typed since a listing are not passed over", async () => {
    const site = await startWebFolder(filesOf("a", "b"));
    const { server, dir } = await startServer();
    const { page, button, paste, sees, reads } = await open(server.pageUrl, PHONE);
    await page.getByText("Options").click();
    await page.getByLabel("Subfolder").fill("first");
    await paste(site.url("/pub/"));
    await button("Add 2 files").waitFor();
    await page.getByLabel("Subfolder").pressSequentially("-and-last");
    await reads(/Your new Options do not apply here/);
    const subfolder = await page.getByLabel("Subfolder").inputValue();
    await button("Cancel").click();
    await button("Add 2 files").waitFor({ state: "detached" });
    await button("Add").click();
    await button("Add 2 files").click();
    await sees(/Done 2 files/);
    expect(subfolder).toContain("first");
    expect(visibleIn(join(dir, subfolder, "pub"))).toEqual(["a", "b"]);
    expect(await page.getByLabel("Subfolder").inputValue()).toBe("");
  });

  test("on a phone, ticking more of a torrent adds to the earlier choice", async () => {
    const tracker = await startTracker();
    const [a, b] = [1, 2].map((seed) => testFile(65_536, { seed }).bytes());
    const torrent = makeTorrent({ "one/a": a, "two/b": b, c: Buffer.from("c") }, { tracker: tracker.url });
    const { opened, open: release } = gate();
    const answer = (bytes, piece) => (piece === 1 ? opened.then(() => bytes) : bytes);
    tracker.ports.push((await startPeer(torrent, { answer })).port);
    const { server, dir } = await startServer();
    const { page, button, tick, paste, sees, reads } = await open(server.pageUrl, PHONE);
    await page.locator("[type=file]").setInputFiles(writeInto(tempFolder(), "set.torrent", torrent.bytes));
    await button("None").click();
    await tick("one/").check();
    await button("Add 1 file").click();
    await sees(/Downloading 2 left out/);
    await paste(torrent.magnet);
    await reads(/^In the queue/);
    await tick("b").check();
    await button("Add 1 file").click();
    await reads("Added 1 from set");
    release();
    await sees(/Done 1 left out/);
    expect(listFiles(dir)).toEqual(["set/one/a", "set/two/b"]);
  });
}
