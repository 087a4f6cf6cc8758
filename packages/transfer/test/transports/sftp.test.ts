import { setTimeout as sleep } from "node:timers/promises";
import { describe } from "vitest";
import { startScriptedSftp } from "../sftp/scripted-server.js";
import { describeTransport } from "./suite.js";

describe.skipIf(process.platform === "win32")("through a script", () => {
  describeTransport("SFTP", async (bytesPerSecond) => {
    const cuts = [];
    const server = await startScriptedSftp({
      async onRead(bytes, offset) {
        if (offset >= cuts[0]) return void cuts.shift();
        if (bytesPerSecond) await sleep((1000 * bytes.length) / bytesPerSecond);
        return bytes.subarray(0, (cuts[0] ?? Infinity) - offset);
      },
    });
    return {
      urlOf: (name) => `${server.url}/${name}`,
      put: (name, file) => server.files.set(`/${name}`, file),
      cutNextBody: (afterBytes) => cuts.push(afterBytes),
      connections: server.connections,
    };
  });
});
