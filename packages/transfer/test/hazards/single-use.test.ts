import { cleanUp, gate, startOrigin, testFile } from "@dl/test-origin";
import { afterEach, test } from "vitest";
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
