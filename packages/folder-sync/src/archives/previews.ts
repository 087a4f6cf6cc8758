import type { Entry } from "@dl/manifest";
import { toDownloadError } from "@dl/paths-errors";
import { archiveFormatOf, type DiskNames, diskNamesOf, type Resolution } from "@dl/resolve/internal";
import type { Folder } from "../folder.js";
import { Clash } from "../landing.js";
import { type Preview, preview } from "../preview.js";
import type { ReadRange } from "../transfers.js";
import { decisionOn, filesOf } from "./archive-files.js";
import { type ArchiveRecord, archiveOf, recordedMembers } from "./archive-record.js";
import { checkFormat, unpackOptionsOf } from "./choice.js";
import { RemoteZip } from "./remote-zip.js";

type PreviewListener = (entry: Entry, found: Preview) => Promise<void> | undefined;

/** What a sync would do with its archives. A zip is shown as its members, which takes a few requests for its directory. */
export class ArchivePreviews {
  readonly #names: DiskNames;
  /** By path, the first member that has been shown there. */
  readonly #shown = new Map<string, { size: number; archive: string }>();
  #hasShownWhole = false;

  constructor(
    private readonly folder: Folder,
    private readonly resolution: Resolution,
    private readonly rangeReader: (entry: Entry) => ReadRange,
    private readonly deletes: boolean,
  ) {
    this.#names = diskNamesOf(folder.root, false);
  }

  async show(entry: Entry, visit: PreviewListener): Promise<void> {
    const { notices } = this.resolution;
    try {
      await checkFormat(entry.path);
      const isZip = archiveFormatOf(entry.path) === "zip" && !entry.unpack?.parts && !entry.unpack?.nested;
      const remote = isZip ? await RemoteZip.find(this.rangeReader(entry), entry) : undefined;
      if (remote) return await this.#showMembers(entry, remote, visit);
      const found = this.#ofWhole(entry);
      const mayDelete = this.deletes && found.fate !== "kept";
      if ((found.fate === "new" || mayDelete) && !this.#hasShownWhole) {
        this.#hasShownWhole = true;
        notices.addNote(
          `An archive such as ${entry.path} is shown whole: its members${mayDelete ? ", and so what --delete takes," : ""} are known only once it is fetched.`,
        );
      }
      await visit(entry, found);
    } catch (error) {
      const from = { address: entry.url, dir: "", line: entry.line, input: entry.input };
      notices.faults.push({ error: toDownloadError(error), from });
    }
  }

  async #showMembers(entry: Entry, remote: RemoteZip, visit: PreviewListener): Promise<void> {
    const { folder } = this;
    const isSame = this.#recordOf(entry)?.files[0]?.validators === remote.first.versionText;
    const options = unpackOptionsOf(folder, entry, this.#names);
    const zip = await remote.open();
    // It refuses what a real run would, before anything is shown.
    const { count } = zip.survey(options);
    if (count === 0) this.resolution.notices.addNote(`No member of ${entry.path} would be unpacked.`);
    if (entry.unpack?.keepArchive) await visit(entry, preview(folder, entry));
    const members = Array.from(zip.list(options), ({ path, size }) => ({ path, size }));
    folder.wanted.sawRead({ ...entry, members });
    for (const { path, size } of members) {
      const rival = this.#shown.get(path);
      if (rival && rival.size !== size) throw new Clash(path, rival.archive);
      if (rival || folder.wanted.hasFile(path, entry)) continue;
      this.#shown.set(path, { size, archive: entry.path });
      const member = { ...entry, path, size, sizeHint: undefined, checksum: undefined, unpack: undefined };
      const [line, found] = [folder.record.get(path), folder.fileAt(path)];
      const state = folder.stateAt(path, line);
      const isOurs = state === "untouched" || state === "consumed";
      const differs = state === "edited" || found?.size !== size || folder.options.force;
      const fate = state === "absent" ? "new" : isSame && isOurs ? "kept" : differs ? "changed" : "check";
      await visit(member, { path, fate, presentBytes: found?.size, isForeign: !isOurs || line?.adopted === true });
    }
  }

  #ofWhole(entry: Entry): Preview {
    const { folder } = this;
    const record = this.#recordOf(entry);
    if (!record) return { ...preview(folder, entry), ...(folder.fileAt(entry.path) && { fate: "check" }) };
    const decisions = filesOf(entry).map((file, index) => decisionOn(folder, file, record.files[index]));
    let isIntact = true;
    for (const { path } of recordedMembers(folder.root, entry.path)) {
      const state = folder.stateAt(path);
      if (state === "absent" || state === "edited") isIntact = false;
    }
    const fate = !isIntact || decisions.includes("fetch") ? "changed" : decisions.includes("ask") ? "check" : "kept";
    if (!decisions.includes("fetch")) folder.wanted.sawRead(entry);
    const presentBytes = record.files.reduce((sum, { size = 0 }) => sum + size, 0);
    return { path: entry.path, fate, presentBytes, isForeign: false };
  }

  #recordOf(entry: Entry): ArchiveRecord | undefined {
    return this.folder.options.force ? undefined : archiveOf(this.folder, entry);
  }
}
