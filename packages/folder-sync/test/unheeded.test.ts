import { join } from "node:path";
import { plan, sync } from "@dl/folder-sync";
import { cleanUp, hasPrograms, listFiles, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { startVsftpd } from "../../transfer/test/ftp/vsftpd.js";
import { installSsh } from "../../transfer/test/sftp/sshd.js";

afterEach(cleanUp);

const [SFTP, FTP, WEB, ENDPOINT] = ["sftp://HOST/a", "ftp://HOST/b", "http://HOST/c", "http://HOST/hub"];

test.skipIf(process.platform === "win32").each([
  [{ endpoint: ENDPOINT }, [SFTP, FTP, `${SFTP}/`], [`${ENDPOINT}/file.bin`, "http://ann:secret@HOST/a"]],
  [{ endpoint: "http://127.0.0.1" }, [WEB, `${WEB}/`], []],
  [{ profile: "work" }, [SFTP, WEB], []],
  [{ noSignRequest: true }, [FTP, WEB], []],
  [{ followLinks: true }, [WEB], [FTP, SFTP]],
  [{ tokenCommand: "echo token" }, [SFTP, FTP], [WEB]],
  [{ header: "Authorization: Bearer token" }, [SFTP, FTP], [WEB]],
  [{ header: "X-Probe: 1", user: "me:secret" }, [FTP], [WEB]],
  [{ header: "Authorization: Basic bWU6c2VjcmV0" }, [], [FTP]],
  [{ headerFor: "HOST=X-Probe: 1" }, [SFTP, FTP], [WEB]],
  [{ headerFor: "HOST", user: "me:secret" }, [], [FTP]],
  [{ referer: WEB }, [SFTP, FTP], [WEB, [FTP, WEB]]],
  [{ userAgent: "probe" }, [SFTP, FTP], [WEB]],
])("%j is refused where no input's protocol or service has a use for it", async (...given) => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  installSsh("false");
  const [options, refusing, obeying] = JSON.parse(JSON.stringify(given).replaceAll("HOST", new URL(origin.url()).host));
  const flag = `\`${Object.keys(options)[0]}\` is for`;
  for (const source of refusing) await expect(sync(source, folder, options), source).rejects.toThrow(flag);
  expect(listFiles(folder)).toEqual([]);
  for (const source of obeying) expect((await plan(source, folder, options)).files).not.toEqual([]);
});

test("a list of failures takes all the options of its run, though its files may have no use for them", async () => {
  const [origin, folder] = [await startOrigin(), tempFolder()];
  const table = writeInto(folder, "files.csv", `page,file,name\n${origin.url("/page")},${origin.url("/1")},a.bin\n`);
  const [out, failed] = [join(folder, "out"), join(folder, "failed.txt")];
  const options = { urlColumn: "file", nameColumn: "name" };
  await expect(sync(table, out, { ...options, failed })).rejects.toThrow("404");
  origin.serve("/1", testFile("one"));
  await sync(failed, out, { ...options, revision: "v2", profile: "work" });
  expect(listFiles(out)).toContain("a.bin");
});

test.skipIf(!hasPrograms("vsftpd"))("the files of a Metalink on an FTP server get the options of HTTP", async () => {
  const [origin, root] = [await startOrigin(), tempFolder()];
  const file = `<file name="a.bin"><url>${origin.serve("/a.bin", testFile("one"))}</url></file>`;
  writeInto(root, "set.meta4", `<metalink xmlns="urn:ietf:params:xml:ns:metalink">${file}</metalink>`);
  const { port } = await startVsftpd({}, root);
  await sync(`ftp://127.0.0.1:${port}/set.meta4`, tempFolder(), { userAgent: "probe" });
  expect(origin.requests.map(({ headers }) => headers["user-agent"])).toEqual(["probe"]);
});
