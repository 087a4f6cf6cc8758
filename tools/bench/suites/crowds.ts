import { cleanUp, KiB, makeCertificates, startOrigin } from "@dl/test-origin";
import { startCdn } from "../cdn.js";
import { filesOf, type Item, itemsAt, repeat } from "../job.js";
import { lineUp } from "../lineup.js";
import { type Course, race } from "../race.js";
import { type Standing, standingsTable } from "../report.js";
import type { Settings } from "../settings.js";
import { eachCase, type Suite } from "../suite.js";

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

const CASES: Record<string, SetUp> = { "cdn-http2": cdn(3600, true), "cdn-http1": cdn(240, false), web };

export const crowds: Suite = {
  title: "Small files from far away",
  cases: Object.keys(CASES),
  needs: ["openssl"],
  async run(chosen, settings) {
    const standings = await eachCase(CASES, chosen, async (setUp, name): Promise<Standing[]> => {
      const results = await race(lineUp(settings), setUp(settings), { runs: settings.runs, limitSeconds: 20 });
      await cleanUp();
      if (!results.some(({ lastFileSeconds }) => lastFileSeconds)) return [{ name, results }];
      const arrivals = results.map((result) => ({ ...result, seconds: result.lastFileSeconds }));
      return [
        { name: `${name}, last file`, results: arrivals },
        { name: `${name}, exit`, results },
      ];
    });
    return [
      `Seconds. \`cdn-http2\` is 3,600 files of 12 KiB from a TLS host ${CDN.roundTripMs} ms away that takes ${CDN.thinkMs} ms over each, on ${CDN.connections} connections with up to ${CDN.pipeline} requests in flight on each (\`--pipeline\`, for ours). \`cdn-http1\` is 240 such files from a host with no HTTP/2, which works on a connection's requests in turn. \`web\` is ${WEB.filesEach} files of 20 KiB on each of ${WEB.hosts} hosts ${WEB.roundTripMs} ms away, of which a sixth are silent, closed or always busy, on ${WEB.maxConnections} connections with a timeout of ${WEB.timeoutSeconds} s. There the peers are told not to retry, and aria2 is let off the limit of ${WEB.connections} connections to a host.`,
      standingsTable(standings.flat()),
    ].join("\n\n");
  },
};
