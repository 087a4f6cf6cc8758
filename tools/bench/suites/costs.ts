import { casesFrom, type Suite } from "../suite.js";
import { list, resync } from "./large-jobs.js";
import { memory, rate } from "./resources.js";
import { plan, queue } from "./scale.js";
import { raycastStart, startUp } from "./start-up.js";

const CASES = { "start-up": startUp, "raycast-start": raycastStart, rate, memory, queue, plan, list, resync };

export const costs: Suite = {
  needs: [],
  cases: casesFrom(CASES, async (measure, _, settings) =>
    (await measure(settings)).map(([about, result]) => ({ about, result })),
  ),
};
