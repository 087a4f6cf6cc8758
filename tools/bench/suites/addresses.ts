import { KiB, MiB } from "@dl/test-origin";
import { BUCKET, HUB, type Service, WEB_FOLDER } from "../services.js";
import { casesFrom, type Suite } from "../suite.js";
import { type Files, named, raceToFolder, type Syncing } from "../syncing.js";

interface Case {
  about: string;
  service: Service;
  roundTripMs: number;
  connections: number;
  bytesPerSecond: number;
  files: Files;
}

const CASES: Record<string, Case> = {
  model: {
    about: "A hub: weights of 70 and 45 MiB, 9 small files",
    service: HUB,
    roundTripMs: 35,
    connections: 10,
    bytesPerSecond: 5 * MiB,
    files: (scale) => [
      ["a.safetensors", scale(70 * MiB)],
      ["b.safetensors", scale(45 * MiB)],
      ...named(9, 30 * KiB, (n) => `${n}.json`),
    ],
  },
  bucket: {
    about: "S3: 900 small objects, one of 60 MiB",
    service: BUCKET,
    roundTripMs: 35,
    connections: 16,
    bytesPerSecond: 3 * MiB,
    files: (scale) => [...named(scale(900), 20 * KiB, (n) => `day-${n % 45}/${n}.dat`), ["whole.tar", scale(60 * MiB)]],
  },
  tree: {
    about: "36 web folders: 300 small files, one of 20 MiB",
    service: WEB_FOLDER,
    roundTripMs: 45,
    connections: 6,
    bytesPerSecond: 2.5 * MiB,
    files: (scale) => [
      ...named(scale(300), 30 * KiB, (n) => `site-${n % 6}/run-${n % 30}/${n}.dat`),
      ["all.bin", scale(20 * MiB)],
    ],
  },
};

/**
 * Holds any client to the work of so many connections, since rclone multiplies its files by its streams. A request keeps
 * its place for a round trip more, which is when the next one on its connection would arrive.
 */
function withinBudget({ connections, roundTripMs }: Case): (answer: () => unknown) => Promise<void> {
  const waiting: Array<() => void> = [];
  let taken = 0;
  return async (answer) => {
    if (++taken > connections) await new Promise<void>((resolve) => waiting.push(resolve));
    await answer();
    setTimeout(() => {
      taken--;
      waiting.shift()?.();
    }, roundTripMs);
  };
}

export const addresses: Suite = {
  needs: [],
  cases: casesFrom(CASES, async (each, name, settings) => {
    const { about, service, files, roundTripMs, connections, bytesPerSecond } = each;
    const syncing: Syncing = {
      service,
      files,
      server: () => ({
        roundTripMs,
        lfsBytes: MiB,
        around: withinBudget(each),
        connection: () => ({ bytesPerSecond }),
      }),
      connectionsOf: () => connections,
      mostConnections: connections,
      passes: 2,
    };
    const [first = {}, second = {}] = await raceToFolder(syncing, settings);
    return [
      { name, about, times: first },
      { name: `${name} again`, about: "Two files changed", times: second },
    ];
  }),
};
