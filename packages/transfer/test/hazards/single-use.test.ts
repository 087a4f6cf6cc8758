import { cleanUp, gate, KiB, simulateOrigin, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, describe, expect, test } from "vitest";
import * as simulation from "../simulation.js";
import { expectFile, runAll } from "./support.js";

afterEach(cleanUp);

test.each([
  [{ "content-type": "text/html", etag: '"page"' }, "<html>Link already used</html>"],
  [{ "content-type": "application/json" }, '{"error":"already used"}'],
])("a slow link that works once is not overtaken by its own refusal, sent as a 200 (%o)", async (headers, body) => {
  const file = testFile("a,b\n1,2\n");
  const origin = await startOrigin();
  const refused = gate();
  const url = origin.route("/once", async (exchange) => {
    if (exchange.index > 0) {
      exchange.request.socket.on("close", refused.open);
      return exchange.reply(200, headers, body);
    }
    await refused.opened;
    return exchange.send(file);
  });
  for (const result of await runAll([origin.serve("/other", file), { url, name: "export.csv" }])) {
    await expectFile(result, file);
  }
});

describe("more than four files go to a host at once", () => {
  const file = testFile(KiB);

  async function fetchAll(answer) {
    const asked = new Set();
    const origin = await simulateOrigin({
      roundTripMs: 50,
      fallback(exchange) {
        const isRepeat = asked.has(exchange.path);
        asked.add(exchange.path);
        return answer(exchange, isRepeat);
      },
    });
    const results = await simulation.runAll(simulation.urlsOn(origin, 100), { usualConnections: 32 });
    for (const result of results) await expectFile(result, file);
    return { peak: origin.connections.peak, extra: origin.requests.length - 100 };
  }

  test.each([
    [1, ({ send }) => send(file)],
    [2, ({ send, reply, request }) => (request.method === "HEAD" ? reply(403) : send(file))],
  ])("once a link has worked twice, which takes %i requests to show", async (extra, answer) => {
    const seen = await fetchAll(answer);
    expect(seen.peak).toBeGreaterThan(4);
    expect(seen.extra).toBe(extra);
  });

  test.each([410, 200])("never, if a used link is answered with a %i that says so", async (status) => {
    const seen = await fetchAll(({ send, reply }, isRepeat) => (isRepeat ? reply(status, {}, "Used") : send(file)));
    expect(seen).toEqual({ peak: 4, extra: 4 });
  });
});
