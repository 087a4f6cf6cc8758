import { formatBytes } from "@dl/progress";
import type { VNode } from "preact";
import { MAX_SAVABLE, type SavableFile } from "../src/view/types.js";
import { BASE } from "./session.js";

/** Hands a file to the browser's own downloads, which show its progress and can resume it. */
export function save({ link }: SavableFile): void {
  Object.assign(document.createElement("a"), { href: BASE + link, download: "" }).click();
}

/** For a download that became several files, as a torrent or an unpacked archive does. */
export function SaveLinks({ files }: { files: SavableFile[] }): VNode {
  return (
    <div class="details files">
      {files.map(({ name, size, link }) =>
        link ? (
          <a key={name} class="entry" href={BASE + link} download>
            <bdi>{name}</bdi>
            <span class="quiet">{formatBytes(size)}</span>
          </a>
        ) : (
          <div key={name} class="entry">
            <p>
              <bdi>{name}</bdi> <small data-mark="changed">Changed or replaced since it was unpacked</small>
            </p>
          </div>
        ),
      )}
      {files.length === MAX_SAVABLE && (
        <p class="entry quiet">Only the first {MAX_SAVABLE.toLocaleString()} are shown.</p>
      )}
    </div>
  );
}
