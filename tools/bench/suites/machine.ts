import { cleanUp, KiB, MiB } from "@dl/test-origin";
import { filesOf, itemsAt, type Job, repeat } from "../job.js";
import { lineUp } from "../lineup.js";
import { CACHE, TMPFS } from "../places.js";
import { race } from "../race.js";
import { type Standing, standingsTable, table, times } from "../report.js";
import type { Settings } from "../settings.js";
import { nginxCourse, serveWithNginx } from "../static-site.js";
import { eachCase, type Suite } from "../suite.js";

interface Load extends Omit<Job, "items" | "ca"> {
  sizes(scale: Settings["scale"]): number[];
}

interface Case extends Load {
  scheme: "http" | "https";
  parent: string;
}

const LARGE: Load = { sizes: (scale) => [scale(1024 * MiB)], connections: 4, checksums: true };
const MANY: Load = { sizes: (scale) => repeat(scale(5000), 16 * KiB), connections: 8 };

const CASES: Record<string, Case> = {};
for (const [name, load] of Object.entries({ large: LARGE, many: MANY })) {
  for (const scheme of ["http", "https"] as const) {
    CASES[`${name}-${scheme}-tmpfs`] = { ...load, scheme, parent: TMPFS };
    CASES[`${name}-${scheme}-disk`] = { ...load, scheme, parent: CACHE };
  }
}
CASES.unchecked = { ...LARGE, checksums: false, scheme: "http", parent: TMPFS };
const MORE: Case = { ...MANY, sizes: (scale) => repeat(scale(50_000), 16 * KiB), scheme: "http", parent: TMPFS };
CASES.more = MORE;
CASES.rerun = { ...MORE, update: true };

/** How many times quicker each of ours is than each Node library. */
function againstLibraries(standings: Standing[]): string[] {
  const ours = standings.flatMap(({ results }) => results.filter(({ contender }) => contender.kind === "ours"));
  const names = [...new Set(ours.map(({ contender }) => contender.name))];
  const rows = standings.flatMap(({ name, results }) =>
    results
      .filter(({ contender }) => contender.kind === "library")
      .map((library) => {
        const theirs = names.map((column) => results.find(({ contender }) => contender.name === column)?.seconds);
        const ratios = theirs.map((seconds) => (seconds && library.seconds ? times(library.seconds / seconds) : ""));
        return [name, library.contender.name, ...ratios];
      }),
  );
  return rows.length > 0 ? [table(["Case", "Times as fast as", ...names], rows)] : [];
}

export const machine: Suite = {
  title: "The machine",
  cases: Object.keys(CASES),
  needs: ["nginx", "openssl"],
  async run(chosen, settings) {
    const standings = await eachCase(CASES, chosen, async ({ sizes, scheme, parent, ...rest }, name) => {
      const files = filesOf(sizes(settings.scale), settings.seed);
      const nginx = await serveWithNginx(files);
      const ca = scheme === "https" ? nginx.certificates.ca : undefined;
      const job = { ...rest, ca, items: itemsAt(nginx[scheme], files) };
      const contenders = lineUp(settings, { withLibraries: files.size === 1 });
      const results = await race(contenders, () => nginxCourse(nginx, job), { ...settings, parent, limitSeconds: 60 });
      await cleanUp();
      return { name, results };
    });
    return [
      "Seconds from nginx on loopback. `large` is 1 GiB on 4 connections with its SHA-256 checked, by `openssl dgst` afterwards for a peer that cannot; `unchecked` is the same with no checksum given. `many` is 5,000 files of 16 KiB on 8 connections, `more` is 50,000, and `rerun` fetches those again unchanged. Ours always hash and flush; no peer flushes. The lead is the best native peer's time over that of our slower CLI.",
      standingsTable(standings),
      ...againstLibraries(standings),
    ].join("\n\n");
  },
};
