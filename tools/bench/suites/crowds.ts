import { KiB, makeCertificates, startOrigin } from "@dl/test-origin";
import { startCdn } from "../cdn.js";
import { filesOf, type Item, itemsAt, repeat } from "../job.js";
import { lineUp } from "../lineup.js";
import { type Course, race, timesOf } from "../race.js";
import type { Settings } from "../settings.js";
import { casesFrom, type Suite } from "../suite.js";

const CDN = { roundTripMs: 30, thinkMs: 25, connections: 3, pipeline: 24 };
const WEB = { hosts: 240, filesEach: 6, roundTripMs: 50, connections: 2, maxConnections: 96, timeoutSeconds: 4 };

type SetUp = (settings: Settings) => () => Promise<Course>;

function cdn(count: number, offersHttp2: boolean): SetUp {
  return ({ scale, seed }) => {
    const files = filesOf(repeat(scale(count), 12 * KiB), seed);
    const certificates = makeCertificates();
    const { connections, pipeline } = CDN;
    return async () => {
      const { url, peak } = await startCdn(files, { ...CDN, offersHttp2 }, certificates);
      return {
        job: { items: itemsAt(url, files), connections, pipeline, ca: certificates.ca },
        finish: async () =>
          peak.connections > connections || peak.requests > connections * pipeline ? "over budget" : undefined,
      };
    };
  };
}

const web: SetUp =
  ({ scale, seed }) =>
  async () => {
    const hosts = await Promise.all(
      repeat(scale(WEB.hosts), 0).map(async (_, index) => {
        const kind =
          ({ 0: "silent", 6: "silent", 12: "closed", 18: "busy" } as const)[(index + seed) % 24] ?? "healthy";
        const origin = await startOrigin({
          address: process.platform === "linux" ? `127.0.1.${index + 1}` : undefined,
          roundTripMs: WEB.roundTripMs,
          fallback: (exchange) => kind === "busy" && exchange.reply(429),
        });
        if (kind === "closed") await origin.stop();
        return { origin, isHealthy: kind === "healthy" };
      }),
    );
    const items: Item[] = [];
    const deadUrls: string[] = [];
    for (const [index, [name, file]] of [...filesOf(repeat(hosts.length * WEB.filesEach, 20 * KiB), seed)].entries()) {
      const { origin, isHealthy } = hosts[index % hosts.length] as (typeof hosts)[number];
      if (isHealthy) items.push({ urls: [origin.serve(`/${name}`, file)], name, file });
      else deadUrls.push(origin.url(`/${name}`));
    }
    const { connections, maxConnections, timeoutSeconds } = WEB;
    return {
      job: { items, connections, crowd: { deadUrls, maxConnections, timeoutSeconds } },
      async finish() {
        await Promise.all(hosts.map(({ origin }) => origin.stop()));
        const peak = Math.max(...hosts.map(({ origin }) => origin.connections.peak));
        return peak > connections ? `${peak} connections` : undefined;
      },
    };
  };

const CASES: Record<string, [about: string, SetUp]> = {
  "cdn-http2": [`3,600 files of 12 KiB over HTTP/2, \`--pipeline ${CDN.pipeline}\``, cdn(3600, true)],
  "cdn-http1": ["240 such files without HTTP/2", cdn(240, false)],
  web: [`${WEB.filesEach} files on each of ${WEB.hosts} hosts, a sixth of them dead`, web],
};

export const crowds: Suite = {
  needs: ["openssl"],
  cases: casesFrom(CASES, async ([about, setUp], name, settings) => {
    const results = await race(lineUp(settings), setUp(settings), { runs: settings.runs, limitSeconds: 20 });
    if (!results.some(({ lastFileSeconds }) => lastFileSeconds)) return [{ name, about, times: timesOf(results) }];
    const arrivals = results.map((result) => ({ ...result, seconds: result.lastFileSeconds }));
    return [
      { name: `${name}, last file`, about, times: timesOf(arrivals) },
      { name: `${name}, exit`, about: "Ours retry, and the peers do not", times: timesOf(results) },
    ];
  }),
};
