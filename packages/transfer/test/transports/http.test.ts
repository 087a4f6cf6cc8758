import { startOrigin } from "@dl/test-origin";
import { describeTransport } from "./suite.js";

describeTransport("HTTP", async (bytesPerSecond) => {
  const origin = await startOrigin({ connection: () => ({ bytesPerSecond }) });
  const cuts = [];
  return {
    urlOf: (name) => origin.url(`/${name}`),
    put: (name, file) => origin.route(`/${name}`, (exchange) => exchange.send(file, { dropAfterBytes: cuts.shift() })),
    cutNextBody: (afterBytes) => cuts.push(afterBytes),
    connections: origin.connections,
  };
});
