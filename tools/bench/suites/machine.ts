import { KiB, MiB } from "@dl/test-origin";
import { filesOf, itemsAt, type Job, repeat } from "../job.js";
import { lineUp } from "../lineup.js";
import { CACHE, TMPFS } from "../places.js";
import { race, timesOf } from "../race.js";
import type { Settings } from "../settings.js";
import { nginxCourse, serveWithNginx } from "../static-site.js";
import { casesFrom, type Suite } from "../suite.js";

interface Case extends Omit<Job, "items" | "ca"> {
  about: string;
  sizes(scale: Settings["scale"]): number[];
  scheme: "http" | "https";
  /** Default tmpfs. */
  parent?: string;
}

const LARGE: Case = {
  about: "1 GiB with a SHA-256",
  sizes: (scale) => [scale(1024 * MiB)],
  scheme: "http",
  connections: 4,
  checksums: true,
};
const WEIGHTS: Case = {
  about: "6 files of 256 MiB over TLS, with SHA-256s",
  sizes: (scale) => repeat(6, scale(256 * MiB)),
  scheme: "https",
  connections: 6,
  checksums: true,
};
const small = (count: number): Case => ({
  about: `${count.toLocaleString("en")} files of 16 KiB`,
  sizes: (scale) => repeat(scale(count), 16 * KiB),
  scheme: "http",
  connections: 8,
});
const toDisk = (each: Case): Case => ({
  ...each,
  about: `${each.about}, over TLS to disk`,
  scheme: "https",
  parent: CACHE,
});

const CASES: Record<string, Case> = {
  weights: WEIGHTS,
  "weights-8": { ...WEIGHTS, about: "The same with `--threads 8`", threads: 8 },
  large: LARGE,
  "large-disk": toDisk(LARGE),
  unchecked: { ...LARGE, about: "1 GiB with no checksum", checksums: false },
  many: small(5000),
  "many-disk": toDisk(small(5000)),
  more: small(50_000),
  rerun: { ...small(50_000), about: "The same, unchanged", update: true },
};

export const machine: Suite = {
  needs: ["nginx", "openssl"],
  cases: casesFrom(CASES, async ({ about, sizes, scheme, parent = TMPFS, ...rest }, name, settings) => {
    const files = filesOf(sizes(settings.scale), settings.seed);
    const nginx = await serveWithNginx(files);
    const ca = scheme === "https" ? nginx.certificates.ca : undefined;
    const job = { ...rest, ca, items: itemsAt(nginx[scheme], files) };
    const contenders = lineUp(settings, { withLibraries: files.size === 1 });
    const options = { runs: settings.runs, parent, limitSeconds: 60, watchesThreads: true };
    return [{ name, about, times: timesOf(await race(contenders, () => nginxCourse(nginx, job), options)) }];
  }),
};
