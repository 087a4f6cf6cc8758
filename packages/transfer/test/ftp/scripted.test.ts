import { join } from "node:path";
import { cleanUp, KiB, listFiles, MiB, sha256At, tempFolder, testFile, waitFor } from "@dl/test-origin";
import { createDownloader, download } from "@dl/transfer";
import { afterEach, expect, test } from "vitest";
import { startFtpServer } from "./scripted-server.js";

afterEach(cleanUp);

async function serve(script = {}, file = testFile(300 * KiB)) {
  const server = await startFtpServer(script);
  server.files.set("a.bin", file);
  const folder = tempFolder();
  const to = join(folder, "a.bin");
  const get = (options = {}, url = `${server.url}/a.bin`) => download(url, to, { proxy: false, ...options });
  const expectWhole = async () => expect(await sha256At(to)).toBe(server.files.get("a.bin").sha256());
  const sent = (verb) => server.commands.filter((line) => line.startsWith(verb));
  return { server, folder, get, expectWhole, sent };
}

const refusing = (verbs, reply = "502 Not here.") => ({ reply: (verb) => (verbs.includes(verb) ? reply : undefined) });

/** Sends 100 KiB of the first transfer. */
const dropping = (lastReply, then = () => {}) => ({
  send(bytes, data, transfer) {
    if (transfer > 0) return;
    data.end(bytes.subarray(0, 100 * KiB));
    then();
    return lastReply;
  },
});

test.each(["426 Lost.", "226 Done.", ""])("a data connection that is dropped with %j is resumed", async (reply) => {
  const { get, expectWhole, sent } = await serve(dropping(reply));
  await get();
  await expectWhole();
  expect(Number(sent("REST").at(-1).slice(5))).toBeGreaterThan(90 * KiB);
});

test.each([
  ["its time", { lastModified: "Tue, 05 Mar 2024 09:30:00 GMT" }],
  ["only its bytes", {}],
])("a file that changes %s before a resume comes whole", async (_, validators) => {
  const { server, get, expectWhole } = await serve(
    dropping("426 Lost.", () => server.files.set("a.bin", testFile(300 * KiB, validators))),
  );
  await get();
  await expectWhole();
});

test.each([["REST"], ["MDTM"], ["SIZE"], ["SIZE", "MDTM", "REST", "PWD"], ["EPSV"]])(
  "a server without %s still gives the file after a drop",
  async (...verbs) => {
    const { get, expectWhole } = await serve({ ...refusing(verbs), ...dropping("426 Lost.") });
    await get();
    await expectWhole();
  },
);

test("a file that has no SIZE is held to the size in the reply to RETR", async () => {
  const { get, expectWhole } = await serve({ ...refusing(["SIZE"]), ...dropping("226 Done.") });
  await get();
  await expectWhole();
});

test("a server that takes REST and sends from the start all the same is caught", async () => {
  const { get, expectWhole } = await serve({ ...refusing(["REST"], "350 Yes."), ...dropping("426 Lost.") });
  await get();
  await expectWhole();
});

test("a file that is longer than its stated size is never published short", async () => {
  const { get, folder } = await serve(refusing(["SIZE"], `213 ${64 * KiB}`));
  await expect(get({ retries: 1, resume: false })).rejects.toMatchObject({ code: "network" });
  expect(listFiles(folder)).toEqual([]);
});

test("a whole file needs no word from a control connection that has gone quiet", async () => {
  const { get, expectWhole, sent } = await serve({ send: (bytes, data) => data.end(bytes) && "" });
  await get();
  await expectWhole();
  expect(sent("RETR")).toHaveLength(1);
});

test("a server that never says that a transfer is over still gives the next file", async () => {
  const { server, folder } = await serve({ send: (bytes, data) => data.end(bytes) && "" });
  const downloader = createDownloader({ connectionsPerHost: 1, retries: 0, proxy: false });
  const transfers = ["1", "2"].map((name) => downloader.add({ url: `${server.url}/a.bin`, to: join(folder, name) }));
  await downloader.close();
  for (const { outcome } of transfers) expect((await outcome).sha256).toBe(server.files.get("a.bin").sha256());
});

test("a server that loses commands which are sent ahead gets them one at a time", async () => {
  const { get, expectWhole } = await serve({ losesCommands: true });
  await get({ timeoutSeconds: 0.5 });
  await expectWhole();
});

test("many files come within a count that the server lowers and a rate", async () => {
  const server = await startFtpServer({ maxConnections: 2 });
  const folder = tempFolder();
  const downloader = createDownloader({ connectionsPerHost: 6, rate: MiB, proxy: false });
  const startMs = performance.now();
  const transfers = Array.from({ length: 30 }, (_, index) => {
    server.files.set(`${index}`, testFile(20 * KiB));
    return downloader.add({ url: `${server.url}/${index}`, to: join(folder, `${index}`) });
  });
  await downloader.close();
  expect(performance.now() - startMs).toBeGreaterThan(400);
  for (const [index, { outcome }] of transfers.entries()) {
    expect(await outcome).toMatchObject({ sha256: server.files.get(`${index}`).sha256() });
  }
  await waitFor(() => server.controls.size === 0);
});

test("a login that the server has dropped while it was idle costs no retry", async () => {
  let hangsUp = false;
  const server = await startFtpServer({
    reply(_verb, _argument, control) {
      if (!hangsUp) return;
      hangsUp = false;
      return control.end("421 Timeout.\r\n") && "";
    },
  });
  server.files.set("a", testFile(KiB));
  const downloader = createDownloader({ retries: 0, proxy: false });
  const get = () => downloader.add({ url: `${server.url}/a`, to: join(tempFolder(), "a") }).outcome;
  await get();
  hangsUp = true;
  expect((await get()).status).toBe("downloaded");
  await downloader.close();
});

test.each([
  ["nothing", "", {}, ["USER anonymous", "PASS anonymous@"]],
  ["the URL", "ann:p%40ss@", {}, ["USER ann", "PASS p@ss"]],
  ["netrc", "", { netrc: "machine 127.0.0.1 login bo password pw" }, ["USER bo", "PASS pw"]],
  ["a Basic header", "", { headers: { authorization: `Basic ${btoa("cy:a:b")}` } }, ["USER cy", "PASS a:b"]],
])("the login comes from %s", async (_, userInfo, options, expected) => {
  const { server, get, sent } = await serve();
  await get(options, `${server.url.replace("//", `//${userInfo}`)}/a.bin`);
  expect([...sent("USER"), ...sent("PASS")]).toEqual(expected);
  expect(sent("AUTH")).toHaveLength(expected[0] === "USER anonymous" ? 0 : 1);
});

test.each([
  ["PASS", "530 secret is wrong.", "auth"],
  ["RETR", "550 Permission denied.", "forbidden"],
  ["RETR", "451 Disk \x1b[2Jerror.", "network"],
])("%s answered by %j is a failure that is safe to show", async (verb, reply, code) => {
  const { server, get } = await serve(refusing([verb], reply));
  const error = await get({ retries: 1 }, `${server.url.replace("//", "//ann:secret@")}/a.bin`).catch((each) => each);
  expect(error).toMatchObject({ code, message: expect.stringContaining(reply.slice(0, 3)) });
  expect(error.message).not.toMatch(/secret|\p{Cc}/u);
});

test.each(["/a%0D%0ADELE%20a.bin", "/a%0ADELE%20a.bin", "/a%00"])("%s cannot smuggle a command", async (path) => {
  const { server, get } = await serve();
  await expect(get({}, server.url + path)).rejects.toMatchObject({ code: "validation" });
  const asUser = `${server.url.replace("//", `//${path.slice(1)}:x@`)}/a.bin`;
  await expect(get({}, asUser)).rejects.toMatchObject({ code: "validation" });
  expect(server.commands).toEqual([]);
});

test.each([
  ["USER", "421-No cleartext sessions.\r\n421 Connect again with TLS."],
  ["USER", "503 Use AUTH first."],
  ["RETR", "534 Policy requires it."],
  ["RETR", "550 SSL/TLS required on the data channel"],
])("%s answered %j asks for TLS, and a refusal of that is final", async (verb, demand) => {
  const { get, sent } = await serve(refusing([verb], demand));
  await expect(get()).rejects.toMatchObject({ code: "tls", message: expect.stringContaining("502 Unknown") });
  expect(sent("AUTH")).toHaveLength(1);
});

test("ftps:// sends nothing in the clear to a server without TLS", async () => {
  const { server, get, sent } = await serve();
  await expect(get({ retries: 0 }, `${server.url.replace("ftp", "ftps")}/a.bin`)).rejects.toMatchObject({
    code: "tls",
  });
  expect(sent("USER")).toEqual([]);
});

test.each([
  ["", "226 Transfer done (but failed to open directory)."],
  ["-rw-r--r-- 1 0 0 1 Mar 04 2024 a\r\n", "226-Options: -a -l\r\n226 Output truncated to 1 matches"],
])("a listing of %j that ends with %j is not taken for the whole folder", async (listing, lastReply) => {
  const { server } = await serve({ send: (bytes, data) => data.end(bytes) && lastReply });
  server.listings.set("/pub/", listing);
  const downloader = createDownloader({ proxy: false });
  await expect(downloader.list(`${server.url}/pub/`)).rejects.toThrow(lastReply.slice(-20, -1));
  await downloader.close();
});

test("listings are read in the styles of Unix and Windows, and no line is lost in silence", async () => {
  const { server } = await serve();
  const lines = [
    "total 8",
    "drwxr-xr-x    2 0        0            4096 Mar 04  2024 ..",
    "-rw-r--r--.   1 ftp      ftp            12 Mar 04 09:30  two  spaces.",
    "-rw-r--r--    1 ftp      ftp             1 Mar 04  2024 caf\xe9",
    "lrwxrwxrwx    1 0        0               3 Mar 04  2024 now -> ../v 2",
    "crw-rw-rw-    1 0        0          1,   3 Mar 04  2024 null",
    "03-04-24  09:30AM       <DIR>          My Data",
    "what is this",
  ];
  server.listings.set("/pub/", lines.join("\r\n"));
  const downloader = createDownloader({ proxy: false });
  expect(await downloader.list(`${server.url}/pub/`)).toMatchObject([
    { kind: "file", name: " two  spaces.", size: 12, modified: "Mar 04 09:30" },
    { kind: "file", segment: "caf%E9" },
    { kind: "link", name: "now", target: "../v%202" },
    { kind: "folder", name: "My Data" },
    { kind: "unknown", name: "what is this" },
    { name: ".", target: "/pub/" },
  ]);
  await expect(downloader.list(`${server.url}/none/`)).rejects.toMatchObject({ code: "not_found" });
  await downloader.close();
});
