import { existsSync, lstatSync, readdirSync, readFileSync, readlinkSync, rmSync, utimesSync } from "node:fs";
import { dirname, join } from "node:path";
import { writeInto } from "@dl/test-origin";

/** Every file and link under a folder, by path. */
export function treeOf(root, prefix = "") {
  const names = existsSync(root) ? readdirSync(join(root, prefix), { withFileTypes: true }) : [];
  const entries = names.flatMap((each) => {
    const path = prefix + each.name;
    if (each.isDirectory()) return Object.entries(treeOf(root, `${path}/`));
    return [
      [path, each.isSymbolicLink() ? `-> ${readlinkSync(join(root, path))}` : readFileSync(join(root, path), "latin1")],
    ];
  });
  return Object.fromEntries(entries);
}

/** Someone who works in the folder between runs. Each thing that they write is unlike any other. */
export function userOf(root, random) {
  const written = new Set();
  let count = 0;

  function remove(path) {
    written.delete(treeOf(root)[path]);
    rmSync(join(root, path), { force: true });
  }

  const isPlain = (folder) => folder === "." || (isPlain(dirname(folder)) && statsOf(folder)?.isDirectory() !== false);
  const statsOf = (path) => lstatSync(join(root, path), { throwIfNoEntry: false });

  return {
    /** Edits, makes, removes or touches the file, and says what. An edit keeps a download's size. */
    meddle(path) {
      if (!isPlain(dirname(path)) || statsOf(path)?.isDirectory()) return "nothing";
      const action = random.pick(["writes", "writes", "removes", "touches"]);
      if (action !== "touches") remove(path);
      else if (statsOf(path)?.isFile()) utimesSync(join(root, path), 1_600_000_000 + count++, 1_600_000_000 + count++);
      if (action !== "writes") return action;
      const text = `my${String(count++).padStart(3, "0")}`;
      written.add(text);
      writeInto(root, path, text);
      return action;
    },
    wrote: (text) => written.has(text),
    lost() {
      const present = Object.values(treeOf(root));
      return [...written].filter((text) => !present.includes(text));
    },
  };
}
