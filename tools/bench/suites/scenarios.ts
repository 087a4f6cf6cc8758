import { type ConnectionShape, KiB, MiB } from "@dl/test-origin";
import { repeat } from "../job.js";
import type { Settings } from "../settings.js";

/** One simulated server. `index` counts its connections, offset by the seed. */
export interface SimulatedHost {
  linkBytesPerSecond?: number;
  connection?: (index: number) => ConnectionShape;
}

export interface Scenario {
  about: string;
  roundTripMs: number;
  /** The budget for each host. */
  connections: number;
  sizes(scale: Settings["scale"]): number[];
  /** Each gets an equal run of the files, or all of them when they are mirrors. */
  hosts: SimulatedHost[];
  areMirrors?: boolean;
  /** How long the server works on each request before it answers. */
  thinkMs?: number;
}

const capped = (bytesPerSecond: number, more: ConnectionShape = {}): SimulatedHost => ({
  connection: () => ({ bytesPerSecond, ...more }),
});

const FLAKES: ConnectionShape[] = [{}, { stallAfterBytes: 2 * MiB }, {}, {}, { dropAfterBytes: 3.5 * MiB }];

export const SCENARIOS: Record<string, Scenario> = {
  capped: {
    about: "108 MiB, 3 MiB/s a connection",
    roundTripMs: 30,
    connections: 12,
    sizes: (scale) => [scale(108 * MiB)],
    hosts: [capped(3 * MiB)],
  },
  "link-bound": {
    about: "75 MiB on a 25 MiB/s link",
    roundTripMs: 25,
    connections: 6,
    sizes: (scale) => [scale(75 * MiB)],
    hosts: [{ linkBytesPerSecond: 25 * MiB }],
  },
  pausing: {
    about: "72 MiB; healthy connections pause",
    roundTripMs: 70,
    connections: 8,
    sizes: (scale) => [scale(72 * MiB)],
    hosts: [
      {
        connection: (index) => ({
          bytesPerSecond: 4 * MiB,
          pause: { everyBytes: 2 * MiB + (index % 5) * 256 * KiB, ms: 250 + (index % 4) * 50 },
        }),
      },
    ],
  },
  small: {
    about: "270 files of 24 KiB",
    roundTripMs: 60,
    thinkMs: 20,
    connections: 6,
    sizes: (scale) => repeat(scale(270), 24 * KiB),
    hosts: [{ linkBytesPerSecond: 40 * MiB }],
  },
  uneven: {
    about: "150 MiB; one connection in five crawls",
    roundTripMs: 50,
    connections: 12,
    sizes: (scale) => [scale(150 * MiB)],
    hosts: [{ connection: (index) => ({ bytesPerSecond: index % 5 === 0 ? 150 * KiB : 5 * MiB }) }],
  },
  flaky: {
    about: "75 MiB; connections drop or go silent",
    roundTripMs: 30,
    connections: 10,
    sizes: (scale) => [scale(75 * MiB)],
    hosts: [{ connection: (index) => ({ bytesPerSecond: 3 * MiB, ...FLAKES[index % FLAKES.length] }) }],
  },
  mirrors: {
    about: "70 MiB on three unequal mirrors",
    roundTripMs: 50,
    connections: 3,
    sizes: (scale) => [scale(70 * MiB)],
    hosts: [capped(300 * KiB), capped(4 * MiB, { stallAfterBytes: 3 * MiB }), capped(7 * MiB)],
    areMirrors: true,
  },
  dataset: {
    about: "Shards of 1 to 40 MiB",
    roundTripMs: 35,
    connections: 6,
    sizes: (scale) => [3, 1, 1, 6, 3, 1, 40, 3, 1, 1, 3, 22].map((size) => scale(size * MiB)),
    hosts: [capped(5 * MiB)],
  },
  hosts: {
    about: "18 files on each of five hosts",
    roundTripMs: 30,
    connections: 3,
    sizes: (scale) => repeat(90, scale(768 * KiB)),
    hosts: repeat(5, capped(2 * MiB)),
  },
};
