import { cleanUp } from "@dl/test-origin";
import { table } from "../report.js";
import { eachCase, type Suite } from "../suite.js";
import { list, resync } from "./large-jobs.js";
import { memory, rate } from "./resources.js";
import { plan, queue } from "./scale.js";
import { raycastStart, startUp } from "./start-up.js";

const CASES = { "start-up": startUp, "raycast-start": raycastStart, rate, memory, queue, plan, list, resync };

export const costs: Suite = {
  title: "Start-up, resources and scale",
  cases: Object.keys(CASES),
  needs: [],
  async run(chosen, settings) {
    const groups = await eachCase(CASES, chosen, async (measure, name) => {
      try {
        return (await measure(settings)).map((figure) => [name, ...figure]);
      } catch (error) {
        console.error(error);
        process.exitCode = 1;
        return [[name, "", "failed"]];
      } finally {
        await cleanUp();
      }
    });
    return table(["Case", "Measure", "Result"], groups.flat());
  },
};
