// The suites about sockets and seams once more, with every connection on another thread. Those that
// use a simulated network, a rate or a child process would stay on one.
import { useThreads } from "@dl/part-writer";
import { afterAll, describe } from "vitest";

afterAll(useThreads(4));

describe.each([
  "transports/http",
  "hazards/bodies",
  "hazards/changing-files",
  "hazards/names",
  "hazards/partials",
  "hazards/ranges",
  "hazards/redirects",
  "hazards/single-use",
  "hazards/sockets",
  "http/replies",
  "http/whole-bodies",
])("%s, on 4 threads", async (suite) => {
  await import(`${import.meta.dirname}/../${suite}.test.ts`);
});
