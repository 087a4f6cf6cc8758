import { plan, sync } from "@dl/folder-sync";
import { cleanUp, listFiles, startOrigin, tempFolder } from "@dl/test-origin";
import { afterEach, expect, test } from "vitest";
import { installSsh } from "../../transfer/test/sftp/sshd.js";

afterEach(cleanUp);

const [SFTP, FTP, WEB, ENDPOINT] = ["sftp://HOST/a", "ftp://HOST/b", "http://HOST/c", "http://HOST/hub"];

test.skipIf(process.platform === "win32").each([
  [{ endpoint: ENDPOINT }, [SFTP, FTP, WEB, `${SFTP}/`, `${WEB}/`], [`${ENDPOINT}/file.bin`]],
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
