import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Folder, FolderSync, findUnlisted } from "@dl/folder-sync";
import { listFiles, startOrigin, tempFolder, testFile, writeInto } from "@dl/test-origin";
import { createDownloader } from "@dl/transfer";

/** Numbers a taken name, as a list's namer does. */
export function register(...taken) {
  const names = new Set(taken);
  const claimExactly = (path) => !names.has(path) && !!names.add(path);
  return {
    claimExactly,
    claim(path, avoid) {
      for (let number = 1; ; number++) {
        const name = number === 1 ? path : path.replace(/(\.\w+)?$/, `-${number}$1`);
        if (!avoid?.(name) && claimExactly(name)) return name;
      }
    },
  };
}

/** An empty folder, and a server to fill it from. */
export async function scene() {
  const origin = await startOrigin();
  const root = tempFolder();
  const read = (path) => readFileSync(join(root, path), "utf8");
  const under = (pattern) => listFiles(root).filter((path) => pattern.test(path));

  /** One run. `deletes` is the id of a listing that the entries are the whole of. */
  async function sync(entries, { folder: folderOptions, deletes, takes = () => true, engine, ...options } = {}) {
    const events = [];
    const earlier = origin.requests.length;
    const folder = new Folder(root, folderOptions);
    const downloader = createDownloader({ retries: 0, signal: options.signal, ...engine });
    const run = new FolderSync(folder, { downloader, onEvent: (event) => events.push(event), ...options });
    for (const entry of entries) await run.add(entry);
    const census = {
      completeListings: deletes ? [deletes] : [],
      takes,
      paths: new Set(entries.map(({ path }) => path)),
    };
    await run.finish(() => findUnlisted(folder, census));
    folder.close();
    await downloader.close();
    const told = events.filter(({ type }) => type !== "withdrawn");
    return {
      events,
      told: told.map(({ type, entry, path, outcome }) => `${outcome?.status ?? type} ${entry?.path ?? path}`).sort(),
      requests: origin.requests.slice(earlier),
    };
  }

  return {
    origin,
    root,
    sync,
    path: (path) => join(root, path),
    write: (path, content) => writeInto(root, path, content),
    /** Serves the text, with the same Last-Modified as every other, and gives its entry. */
    serve: (path, text, fields = {}) => ({ path, url: origin.serve(`/${path}`, testFile(text)), ...fields }),
    contents: () => Object.fromEntries(under(/^(?!\.dropdeck\/)/).map((path) => [path, read(path)])),
    setAside: () => under(/^\.dropdeck\/replaced\//).map(read),
    recordFiles: () => under(/^\.dropdeck\/(?!replaced)/),
  };
}

export const sha256 = (text) => ({ algorithm: "sha256", hex: testFile(text).sha256() });
