import { type Exchange, KiB, MiB } from "@dl/test-origin";
import { COMMANDS } from "../report.js";
import { BUCKET } from "../services.js";
import { casesFrom, type Suite } from "../suite.js";
import { named, raceToFolder, type Syncing } from "../syncing.js";

interface Case extends Pick<Syncing, "files" | "server"> {
  about: string;
  /** What someone who knew the network would give rclone. */
  tuned: number;
  /** Where more could not help. */
  mostConnections?: number;
}

/** Refuses requests for objects beyond so many a second, as S3 does. A fifth of a second's worth may come at once. */
function slowingDown(perSecond: number): (answer: () => unknown, exchange: Exchange) => unknown {
  let freeAtMs = 0;
  return (answer, { target, reply }) => {
    if (target.includes("list-type")) return answer();
    const body = "<Error><Code>SlowDown</Code><Message>Please reduce your request rate.</Message></Error>";
    if (freeAtMs > performance.now() + 200) return reply(503, { "content-type": "application/xml" }, body);
    freeAtMs = Math.max(freeAtMs, performance.now()) + 1000 / perSecond;
    return answer();
  };
}

const objects =
  (count: number): Case["files"] =>
  (scale) =>
    named(scale(count), 8 * KiB, (n) => `part-${n % 25}/${n}.dat`);

const CASES: Record<string, Case> = {
  objects: {
    about: "7,000 objects of 8 KiB, 70 ms away",
    files: objects(7000),
    server: () => ({ roundTripMs: 70 }),
    tuned: 128,
  },
  far: {
    about: "2 objects of 250 MiB, 100 ms away, 1 MiB/s a connection",
    files: (scale) => named(2, scale(250 * MiB), (n) => `${n}.bin`),
    server: () => ({ roundTripMs: 100, connection: () => ({ bytesPerSecond: MiB }) }),
    tuned: 128,
  },
  mixed: {
    about: "4,000 objects of 8 KiB and 3 of 50 MiB, 70 ms away, 2 MiB/s a connection",
    files: (scale) => [...objects(4000)(scale), ...named(3, scale(50 * MiB), (n) => `part-${8 * n}/${n}.bin`)],
    server: () => ({ roundTripMs: 70, connection: () => ({ bytesPerSecond: 2 * MiB }) }),
    tuned: 128,
  },
  "full-link": {
    about: "4 objects of 30 MiB on a 25 MiB/s link",
    files: (scale) => named(4, scale(30 * MiB), (n) => `${n}.bin`),
    server: () => ({ roundTripMs: 25, linkBytesPerSecond: 25 * MiB }),
    tuned: 4,
    mostConnections: 40,
  },
  "slow-down": {
    about: "3,000 objects, and SlowDown beyond 600 requests a second",
    files: objects(3000),
    server: () => ({ roundTripMs: 60, around: slowingDown(600) }),
    tuned: 36,
  },
};

/** Ours find their own number of connections, and rclone is told it. */
export const noFlags: Suite = {
  needs: ["rclone"],
  cases: casesFrom(CASES, async ({ about, tuned, mostConnections = 256, ...each }, name, settings) => {
    const { aws: _, ...clients } = BUCKET.clients;
    const connectionsOf = (client: string): number | undefined => (COMMANDS.includes(client) ? undefined : tuned);
    const service = { ...BUCKET, clients };
    const [times = {}] = await raceToFolder({ ...each, service, connectionsOf, mostConnections, passes: 1 }, settings);
    return [{ name, about, times }];
  }),
};
