import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, symlinkSync, utimesSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { sync } from "@dl/folder-sync";
import {
  cleanUp,
  filesContaining,
  findProgram,
  hasPrograms,
  KiB,
  listFiles,
  MiB,
  sha256At,
  startProcess,
  tempFolder,
  testFile,
  unusedPort,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { afterEach, describe, expect, test, vi } from "vitest";
import { startScriptedSftp } from "../../transfer/test/sftp/scripted-server.js";
import { installSsh, startSshd } from "../../transfer/test/sftp/sshd.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
  return cleanUp();
});

const filesIn = (folder) => listFiles(folder).filter((name) => !name.startsWith(".dropdeck/"));
const errorOf = (...args) =>
  sync(...args).then(
    () => undefined,
    (error) => error.failures?.[0].error ?? error,
  );

describe.skipIf(process.platform !== "linux" || !hasPrograms("sshd", "ssh", "ssh-keygen"))("sshd", () => {
  test("gives a folder whole and brings it up to date, and its lock keeps the user but no password", async () => {
    const { port, home, calls } = await startSshd();
    const [large, folder, beside] = [testFile(5 * MiB), tempFolder(), tempFolder()];
    const small = ["a b%41?#é.txt", "sub/-c.txt", ...Array.from({ length: 120 }, (_, index) => `many/${index}`)];
    for (const name of [...small, "skip.md"]) writeInto(home, `set/${name}`, name);
    writeInto(home, "set/large.bin", large.bytes());
    symlinkSync("sub/-c.txt", join(home, "set/link.txt"));
    symlinkSync(".", join(home, "set/sub/loop"));
    execFileSync("mkfifo", [join(home, "set/pipe")]);
    const server = `sftp://${userInfo().username}:hunter2@127.0.0.1:${port}`;
    const options = { exclude: "*.md", perHostConcurrency: 2 };
    const lock = join(beside, "lock");
    await sync(`${server}/~/set/`, folder, { ...options, writeLock: lock });
    expect(filesIn(folder).sort()).toEqual([...small, "large.bin", "link.txt"].sort());
    expect([readFileSync(join(folder, small[0]), "utf8"), await sha256At(join(folder, "large.bin"))]).toEqual([
      small[0],
      large.sha256(),
    ]);
    expect([calls().length <= 3, filesContaining(beside, "hunter2"), calls().join().includes("hunter2")]).toEqual([
      true,
      [],
      false,
    ]);
    expect((await sync(lock, join(beside, "again"), { include: "sub" })).files).toHaveLength(1);
    expect(calls().at(-1)).toContain(`-l ${userInfo().username} `);

    rmSync(join(home, "set/many"), { recursive: true });
    writeInto(home, "set/sub/-c.txt", "newer");
    const { files } = await sync(`${server}/~/set/`, folder, { ...options, delete: true });
    expect(files.map(({ status }) => status)).toEqual(["skipped", "skipped", "downloaded", "downloaded"]);
    expect(filesIn(folder)).toHaveLength(4);
  });

  test("is reached by an alias and through a jump host, and tells what a path is not", async () => {
    const { port, home, configure } = await startSshd();
    configure("Host inner", "ProxyJump gate", "RequestTTY force", "RemoteCommand tmux", "Host *", `Port ${port}`);
    const [path, folder] = [writeInto(home, "a.txt", "a"), tempFolder()];
    const error = await sync(
      [path, home, `${home}/none`].map((each) => `sftp://inner${each}`),
      folder,
      { perHostConcurrency: 1 },
    ).catch((thrown) => thrown);
    expect(error.failures.map(({ error }) => error.hint).sort()).toEqual([
      expect.stringContaining("/~/"),
      expect.stringContaining("slash"),
    ]);
    expect(filesIn(folder)).toEqual(["a.txt"]);
  });

  test("is refused once, with what to do, if its key is unknown or has changed, or it does not take ours", async () => {
    const { url, known, key, calls } = await startSshd();
    const hint = async () =>
      (
        await errorOf(
          Array.from("abcdef", (name) => `${url}/${name}`),
          tempFolder(),
          { perHostConcurrency: 6 },
        )
      ).hint;
    const right = readFileSync(known);
    writeFileSync(known, "");
    expect(await hint()).toContain("check the fingerprint");
    writeFileSync(known, `server ${readFileSync(`${key}.pub`)}`);
    expect(await hint()).toContain("should have changed");
    writeFileSync(known, right);
    writeFileSync(`${key}.pub`, "");
    expect([await hint(), calls().length]).toEqual([expect.stringContaining("ssh-add"), 3]);
  });

  test("gives every file through a master connection that has fewer sessions than are wanted", async () => {
    const { url, port, home, program, configure, calls } = await startSshd("MaxSessions 2");
    const [socket, folder] = [join(tempFolder(), "master"), tempFolder()];
    const names = Array.from("abcdefgh");
    for (const name of names) utimesSync(writeInto(home, name, testFile(MiB).bytes()), 1, 1);
    configure(`ControlPath ${socket}`);
    startProcess([program, "-M", "-N", "-p", `${port}`, "127.0.0.1"]);
    await waitFor(() => existsSync(socket));
    // As at a server that asks for a code, only the master can log in.
    configure(`ControlPath ${socket}`, "PubkeyAuthentication no");
    await sync(`${url}/~/`, folder, { perHostConcurrency: 4, pipeline: 1, retries: 0 });
    expect(filesIn(folder)).toEqual(names);
    expect(calls().length).toBeLessThanOrEqual(1 + 4);
  });
});

describe.skipIf(process.platform === "win32")("SFTP", () => {
  /** Syncs files that could each have a connection, with shell that runs before every login. Gives the logins' number. */
  async function syncBehind(shell, count) {
    const [server, folder] = [await startScriptedSftp(), tempFolder()];
    const names = Array.from("abcdefghijklmnop").slice(0, count);
    for (const name of names) server.files.set(`/${name}`, testFile(MiB));
    const script = writeInto(tempFolder(), "login.sh", `${shell}\nexec '${findProgram("ssh")}' "$@"`);
    const { calls } = installSsh(`sh '${script}' "$@"`);
    const urls = names.map((name) => `${server.url}/${name}`);
    await sync(urls, folder, { perHostConcurrency: count, pipeline: 1, retries: 0 });
    expect(filesIn(folder)).toEqual(names);
    return calls().length;
  }

  test("gives every file by one session if the server ends each further one", async () => {
    expect(await syncBehind(`mkdir '${tempFolder()}/taken' || exit 254`, 6)).toBeLessThanOrEqual(6);
  });

  test("never has so many logins under way that sshd would drop one", async () => {
    const shell = `cd '${tempFolder()}'; touch $$; sleep 0.3; [ $(ls | wc -l) -lt 10 ] || exit 255; rm $$`;
    expect(await syncBehind(shell, 16)).toBeGreaterThan(1);
  });

  test.each(["-oProxyCommand=true", "-l@host", "a%20b@host", "a`true`@host", "%24(true)@host", "a%0Ab@host", "a;b"])(
    "gives ssh nothing of %s",
    async (authority) => {
      const { calls } = await startScriptedSftp();
      expect([(await errorOf(`sftp://${authority}/a`, tempFolder())).code, calls()]).toEqual(["validation", []]);
    },
  );

  test("takes short reads, and starts again when the file changes under them", async () => {
    const [old, fresh] = [
      testFile(100 * KiB),
      testFile(100 * KiB, { seed: 2, lastModified: "Tue, 05 Mar 2024 09:30:00 GMT" }),
    ];
    const { url, files } = await startScriptedSftp({
      onRead(bytes, offset) {
        if (offset > 0) files.set("/a", fresh);
        return bytes.subarray(0, 10_000);
      },
    });
    files.set("/a", old);
    expect((await sync(`${url}/a`, tempFolder())).files[0].sha256).toBe(fresh.sha256());
  });

  test("reads a file only once the second of its last change is over", async () => {
    const [old, rewritten] = [testFile(100), testFile(100, { seed: 2 })];
    const { url, files } = await startScriptedSftp({ onClose: () => files.set("/a", rewritten) });
    files.set("/a", Object.assign(old, { lastModified: rewritten.lastModified }));
    vi.setSystemTime(Date.parse(old.lastModified) + 990);
    expect((await sync(`${url}/a`, tempFolder())).files[0].sha256).toBe(rewritten.sha256());
  });

  test("says what is wrong with a talkative login, a proxy and a missing ssh", async () => {
    const { url } = await startScriptedSftp({ greeting: "Welcome to the cluster\n" });
    const hintOf = async (options) => (await errorOf(`${url}/a`, tempFolder(), options)).hint;
    expect(await hintOf()).toContain(".bashrc");
    expect(await hintOf({ proxy: `http://127.0.0.1:${await unusedPort()}` })).toContain("ProxyJump");
    vi.stubEnv("PATH", tempFolder());
    expect(await hintOf()).toContain("Install");
  });
});
