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
  /** The most that the budget's connections can carry, if every bad one is replaced at no cost. */
  bestBytesPerSecond: number;
}

const capped = (bytesPerSecond: number, more: ConnectionShape = {}): SimulatedHost => ({
  connection: () => ({ bytesPerSecond, ...more }),
});

const FLAKES: ConnectionShape[] = [{}, { stallAfterBytes: 2 * MiB }, {}, {}, { dropAfterBytes: 3.5 * MiB }];

export const SCENARIOS: Record<string, Scenario> = {
  capped: {
    about: "One 108 MiB file; each connection is capped at 3 MiB/s",
    roundTripMs: 30,
    connections: 12,
    sizes: (scale) => [scale(108 * MiB)],
    hosts: [capped(3 * MiB)],
    bestBytesPerSecond: 36 * MiB,
  },
  "link-bound": {
    about: "One 75 MiB file on a 25 MiB/s link, so more connections cannot help",
    roundTripMs: 25,
    connections: 6,
    sizes: (scale) => [scale(75 * MiB)],
    hosts: [{ linkBytesPerSecond: 25 * MiB }],
    bestBytesPerSecond: 25 * MiB,
  },
  pausing: {
    about: "One 72 MiB file; healthy 4 MiB/s connections pause for 250 to 400 ms every 2 to 3 MiB",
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
    bestBytesPerSecond: 32 * MiB,
  },
  small: {
    about: "270 files of 24 KiB, from a server that takes 20 ms over each",
    roundTripMs: 60,
    thinkMs: 20,
    connections: 6,
    sizes: (scale) => repeat(scale(270), 24 * KiB),
    hosts: [{ linkBytesPerSecond: 40 * MiB }],
    bestBytesPerSecond: 40 * MiB,
  },
  uneven: {
    about: "One 150 MiB file; connections carry 5 MiB/s, but one in five only 150 KiB/s",
    roundTripMs: 50,
    connections: 12,
    sizes: (scale) => [scale(150 * MiB)],
    hosts: [{ connection: (index) => ({ bytesPerSecond: index % 5 === 0 ? 150 * KiB : 5 * MiB }) }],
    bestBytesPerSecond: 60 * MiB,
  },
  flaky: {
    about: "One 75 MiB file; of every five 3 MiB/s connections, one goes silent and one drops",
    roundTripMs: 30,
    connections: 10,
    sizes: (scale) => [scale(75 * MiB)],
    hosts: [{ connection: (index) => ({ bytesPerSecond: 3 * MiB, ...FLAKES[index % FLAKES.length] }) }],
    bestBytesPerSecond: 30 * MiB,
  },
  mirrors: {
    about: "One 70 MiB file with a SHA-256, on three mirrors: slow, going silent, and fast",
    roundTripMs: 50,
    connections: 3,
    sizes: (scale) => [scale(70 * MiB)],
    hosts: [capped(300 * KiB), capped(4 * MiB, { stallAfterBytes: 3 * MiB }), capped(7 * MiB)],
    areMirrors: true,
    bestBytesPerSecond: 3 * (300 * KiB + 11 * MiB),
  },
  dataset: {
    about: "Shards of 1 to 40 MiB; each connection is capped at 5 MiB/s",
    roundTripMs: 35,
    connections: 6,
    sizes: (scale) => [3, 1, 1, 6, 3, 1, 40, 3, 1, 1, 3, 22].map((size) => scale(size * MiB)),
    hosts: [capped(5 * MiB)],
    bestBytesPerSecond: 30 * MiB,
  },
  hosts: {
    about: "Five hosts listed one after another, each with 18 files of 768 KiB at 2 MiB/s a connection",
    roundTripMs: 30,
    connections: 3,
    sizes: (scale) => repeat(90, scale(768 * KiB)),
    hosts: repeat(5, capped(2 * MiB)),
    bestBytesPerSecond: 30 * MiB,
  },
};
