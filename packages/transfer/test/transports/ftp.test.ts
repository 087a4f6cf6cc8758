import { setTimeout as sleep } from "node:timers/promises";
import { startFtpServer } from "../ftp/scripted-server.js";
import { describeTransport } from "./suite.js";

const STEPS_A_SECOND = 50;

describeTransport("FTP", async (bytesPerSecond) => {
  const cuts = [];
  const server = await startFtpServer({
    async send(bytes, data) {
      if (cuts.length > 0) return data.end(bytes.subarray(0, cuts.shift())) && "426 Lost.";
      if (!bytesPerSecond) return;
      const step = Math.ceil(bytesPerSecond / STEPS_A_SECOND);
      for (let at = 0; at < bytes.length; at += step) {
        if (!data.writable) return "426 Cut off.";
        data.write(bytes.subarray(at, at + step));
        await sleep(1000 / STEPS_A_SECOND);
      }
      return data.end() && "226 Done.";
    },
  });
  return {
    urlOf: (name) => `${server.url}/${name}`,
    put: (name, file) => server.files.set(name, file),
    cutNextBody: (afterBytes) => cuts.push(afterBytes),
    connections: server.connections,
  };
});
