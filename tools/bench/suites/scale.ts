import { startOrigin, testFile, writeInto } from "@dl/test-origin";
import { hasArrived, type Item, type Job } from "../job.js";
import { downloadpilotCommand, writeQueue } from "../ours.js";
import { app } from "../places.js";
import { counted, times } from "../report.js";
import type { Settings } from "../settings.js";
import { median, medianOf } from "../statistics.js";
import { type Figure, succeed, type Usage, usageOf } from "../usage.js";
import { inWorkspace } from "../workspace.js";

export async function queue({ runs, seed, scale }: Settings): Promise<Figure[]> {
  const file = testFile(200, { seed });
  const origin = await startOrigin({ fallback: (exchange) => exchange.send(file) });
  const itemAt = (_: unknown, index: number): Item => ({ urls: [origin.url(`/${index}`)], name: `${index}`, file });
  const jobOf = (length: number): Job => ({ items: Array.from({ length }, itemAt), connections: 8 });

  const microsecondsEach = (job: Job): Promise<number> =>
    medianOf(runs, () =>
      inWorkspace(async (workspace) => {
        const { seconds } = await succeed(downloadpilotCommand(job, workspace));
        origin.requests.length = 0;
        if (!(await hasArrived(job.items, workspace.out))) throw new Error("downloadpilot saved wrong bytes.");
        return (1e6 * seconds) / job.items.length;
      }),
    );
  const [few, many, listed] = [scale(5000), scale(50_000), scale(100_000)];
  const [short, long] = [await microsecondsEach(jobOf(few)), await microsecondsEach(jobOf(many))];
  const status = await inWorkspace((workspace) => {
    const command = [...app("downloadpilot"), "status", `--queue=${writeQueue(jobOf(listed), workspace)}`];
    return medianOf(runs, async () => (await succeed(command)).seconds);
  });
  return [
    [`\`downloadpilot run\`, each of ${counted(few)} tiny files`, `${short.toFixed(0)} µs`],
    [`\`downloadpilot run\`, each of ${counted(many)}`, `${long.toFixed(0)} µs (${times(long / short)})`],
    [`\`downloadpilot status\` on ${counted(listed)} items`, `${status.toFixed(2)} s`],
  ];
}

export async function plan({ runs, scale }: Settings): Promise<Figure[]> {
  const figures: Figure[] = [];
  const namings = { "distinct names": (index: number) => `part-${index}.bin`, "one name": () => "data.bin" };
  for (const [naming, nameAt] of Object.entries(namings)) {
    for (const length of [scale(100_000), scale(1_000_000)]) {
      // `plan` makes no request.
      const lines = Array.from(
        { length },
        (_, index) => `https://h${index % 50}.example.com/${index}/${nameAt(index)}\n`,
      );
      const samples: Usage[] = [];
      while (samples.length < runs) {
        await inWorkspace(async ({ scratch }) => {
          const list = writeInto(scratch, "list.txt", lines.join(""));
          samples.push(await usageOf([...app("dropdeck"), "plan", list], scratch));
        });
      }
      const seconds = median(samples.map((each) => each.seconds)).toFixed(2);
      const peak = median(samples.map((each) => each.peakMiB)).toFixed(0);
      figures.push([`\`dropdeck plan\` on ${counted(length)} lines with ${naming}`, `${seconds} s, ${peak} MiB`]);
    }
  }
  return figures;
}
