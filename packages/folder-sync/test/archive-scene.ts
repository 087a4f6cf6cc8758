import fs from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sync } from "@dl/folder-sync";
import { listFiles, startOrigin, tarOf, tempFolder, testFile } from "@dl/test-origin";

export const tgzOf = (members) => gzipSync(tarOf(members), { level: 1 });
export const noise = (size, seed) => testFile(size, { seed }).bytes();

export async function scene() {
  const origin = await startOrigin();
  const top = tempFolder();
  const root = join(top, "out");
  const path = (name) => join(root, name);
  const all = () => (fs.existsSync(root) ? listFiles(root) : []);
  const read = (name) => fs.readFileSync(path(name), "latin1");
  return {
    origin,
    top,
    root,
    path,
    read,
    serve: (name, bytes, quirks?) => origin.serve(`/${name}`, testFile(bytes), quirks),
    list: (...lines) => ({ name: "list.txt", bytes: Buffer.from(lines.join("\n")) }),
    async run(sources, options = {}) {
      const earlier = origin.requests.length;
      const result = await sync(sources, root, { extract: true, retries: 0, ...options });
      const requests = origin.requests.slice(earlier);
      return { ...result, requests, sent: requests.reduce((sum, { sentBytes }) => sum + sentBytes, 0) };
    },
    names: () => all().filter((name) => !name.startsWith(".dropdeck/")),
    contents: () =>
      Object.fromEntries(all().flatMap((name) => (name.startsWith(".dropdeck/") ? [] : [[name, read(name)]]))),
    under: (folder) => all().filter((name) => name.startsWith(`.dropdeck/${folder}/`)),
  };
}
