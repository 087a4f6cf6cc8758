import { findProgram, gate, startOrigin, startProcess, testFile, writeInto } from "@dl/test-origin";
import { app } from "../places.js";
import { counted } from "../report.js";
import { BUCKET } from "../services.js";
import type { Settings } from "../settings.js";
import { type Figure, succeed, usageOf } from "../usage.js";
import { inWorkspace, isolatedEnvironment } from "../workspace.js";

export function list({ scale, seed }: Settings): Promise<Figure[]> {
  return inWorkspace(async ({ out, scratch }) => {
    const file = testFile(100, { seed });
    const asked = gate();
    const origin = await startOrigin({
      fallback(exchange) {
        asked.open();
        origin.requests.length = 0;
        return exchange.send(file);
      },
    });
    const commandFor = (length: number): string[] => {
      const lines = Array.from({ length }, (_, index) => `${origin.url(`/${index % 1000}/part-${index}.bin`)}\n`);
      return [
        ...app("dropdeck"),
        "fetch",
        writeInto(scratch, "list.txt", lines.join("")),
        `--out=${out}`,
        "--apply",
        "--quiet",
        "--per-host-concurrency=8",
      ];
    };
    const [long, whole] = [scale(1_000_000), scale(200_000)];
    const command = commandFor(long);
    const startedAt = performance.now();
    const running = startProcess(command, { env: isolatedEnvironment(scratch) });
    await Promise.race([asked.opened, running.result]);
    const firstRequest = (performance.now() - startedAt) / 1000;
    running.child.kill("SIGINT");
    await running.result;
    const { seconds, peakMiB } = await usageOf(commandFor(whole), scratch);
    return [
      [`\`dropdeck fetch\` of ${counted(long)} lines, until its first request`, `${firstRequest.toFixed(2)} s`],
      [`\`dropdeck fetch\` of ${counted(whole)} tiny files`, `${seconds.toFixed(1)} s, ${peakMiB.toFixed(0)} MiB`],
    ];
  });
}

export async function resync({ scale, seed }: Settings): Promise<Figure[]> {
  const figures: Figure[] = [];
  const file = testFile(100, { seed });
  const { dropdeck, aws } = BUCKET.clients;
  for (const length of [scale(50_000), scale(200_000)]) {
    const files = new Map(Array.from({ length }, (_, index) => [`d${index % 500}/${index}.bin`, file]));
    const near = await BUCKET.start(files, {});
    await inWorkspace(async (workspace) => {
      // The folder is filled without the delay, through the port that the distant server then takes over.
      await succeed(dropdeck?.(near.url(), 16, workspace) ?? [], isolatedEnvironment(workspace.scratch));
      await near.stop();
      const server = await BUCKET.start(files, { roundTripMs: 30, port: near.port });
      const { seconds, peakMiB } = await usageOf(dropdeck?.(server.url(), 16, workspace) ?? [], workspace.scratch);
      const what = `on an unchanged bucket of ${counted(length)} keys, 30 ms away`;
      figures.push([`\`dropdeck fetch\` ${what}`, `${seconds.toFixed(2)} s, ${peakMiB.toFixed(0)} MiB`]);
      if (!findProgram("aws")) return;
      const theirs = await succeed(aws?.(server.url(), 16, workspace) ?? [], isolatedEnvironment(workspace.scratch));
      figures.push([`\`aws s3 sync\` ${what}`, `${theirs.seconds.toFixed(2)} s`]);
    });
  }
  return figures;
}
