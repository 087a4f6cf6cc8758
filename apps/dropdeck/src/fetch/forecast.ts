import { existsSync, statfsSync } from "node:fs";
import { dirname } from "node:path";
import { plural } from "@dl/cli-kit";
import type { Preview } from "@dl/folder-sync";
import { formatBytes } from "@dl/progress";

type Fate = Preview["fate"] | "delete";

const LABELS: Record<Fate, string> = {
  new: "New",
  changed: "Changed",
  reused: "To be reused from this machine",
  check: "Already present, and fetched again only if out of date",
  kept: "Kept",
  refused: "Refused",
  delete: "To delete",
};

/** Adds up a dry run. */
export class Forecast {
  /** `bytes` leaves out the `unsized` files. */
  readonly totals: Partial<Record<Fate, { files: number; bytes: number; unsized: number }>> = {};

  add(fate: Fate, size: number | undefined): void {
    const total = this.totals[fate] ?? { files: 0, bytes: 0, unsized: 0 };
    this.totals[fate] = total;
    total.files++;
    total.bytes += size ?? 0;
    if (size === undefined) total.unsized++;
  }

  get bytesToFetch(): number {
    return (this.totals.new?.bytes ?? 0) + (this.totals.changed?.bytes ?? 0) + (this.totals.reused?.bytes ?? 0);
  }

  describe(): string[] {
    return Object.entries(LABELS).flatMap(([fate, label]) => {
      const total = this.totals[fate as Fate];
      return total ? `${label}: ${plural(total.files, "file")}${describeSize(total)}` : [];
    });
  }
}

export function describeSize({ files, bytes, unsized }: { files: number; bytes: number; unsized: number }): string {
  if (unsized === files) return "";
  return `, ${formatBytes(bytes)}${unsized > 0 ? ` and ${unsized} of unknown size` : ""}`;
}

/** Undefined where the disk does not say. The folder need not exist yet. */
export function freeBytesAt(folder: string): number | undefined {
  if (!existsSync(folder)) return dirname(folder) === folder ? undefined : freeBytesAt(dirname(folder));
  const { blocks, bavail, bsize } = statfsSync(folder);
  return blocks > 0 ? bavail * bsize : undefined;
}
