// The suites about sockets and seams once more, with every connection on another thread. Those that use a simulated
// network, a rate or a child process would stay on one.
import { useThreads } from "@dl/part-writer";
import { isThorough } from "@dl/test-origin";
import { afterAll, describe } from "vitest";

afterAll(useThreads(4));

const QUICK = ["transports/http", "hazards/bodies", "hazards/sockets", "http/replies", "http/whole-bodies"];
/** `.ci/run` asks for these too. */
const SLOW = ["changing-files", "names", "partials", "ranges", "redirects", "single-use"].map(
  (name) => `hazards/${name}`,
);

describe.each(isThorough ? [...QUICK, ...SLOW] : QUICK)("%s, on 4 threads", async (suite) => {
  await import(`${import.meta.dirname}/../${suite}.test.ts`);
});
