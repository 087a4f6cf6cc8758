import { mkdirSync, mkdtempSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { whenNotBusy } from "@dl/file-claim";
import { RECORD_FOLDER } from "./paths.js";

const REPLACED_FOLDER = `${RECORD_FOLDER}/replaced`;

/** Where one run sets things aside: a new folder, so that nothing which was set aside is ever replaced. */
export class SetAsideFolder {
  #folder: string | undefined;

  constructor(private readonly root: string) {}

  /** Moves a file or a folder there, and gives its new path. */
  async take(path: string): Promise<string> {
    this.#folder ??= this.#make();
    const to = `${this.#folder}/${path}`;
    mkdirSync(dirname(join(this.root, to)), { recursive: true });
    await whenNotBusy(() => renameSync(join(this.root, path), join(this.root, to)));
    return to;
  }

  #make(): string {
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "");
    mkdirSync(join(this.root, REPLACED_FOLDER), { recursive: true });
    return `${REPLACED_FOLDER}/${basename(mkdtempSync(join(this.root, REPLACED_FOLDER, `${time}Z-`)))}`;
  }
}
