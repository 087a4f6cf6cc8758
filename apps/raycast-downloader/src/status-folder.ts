import { join, resolve } from "node:path";
import type { JobFolder, JobStatus } from "@dl/detach-runner";
import { expandHome } from "@dl/paths-errors";
import * as z from "zod/mini";
import type { DownloadStatus } from "./download-status.js";
import { supportFolder } from "./host.js";
import { freeUnusedName, wasPublished } from "./leftovers.js";

// A later release's status stays visible whatever it has done with these.
const downloadFields = z.lazy(() =>
  z.object({
    filename: z.catch(z.string(), ""),
    outputPath: z.catch(z.string(), ""),
    partPath: z.catch(z.string(), ""),
    bytesDownloaded: z.catch(z.number(), 0),
  }),
);

export function statusFolder(dir: string | undefined): JobFolder<DownloadStatus> {
  const path = dir ? resolve(expandHome(dir)) : join(supportFolder(), "downloads");
  return { dir: path, parse, recover: wasPublished, tidy: freeUnusedName };
}

function parse(status: JobStatus): DownloadStatus {
  return { ...status, ...downloadFields.parse(status) } as DownloadStatus;
}
