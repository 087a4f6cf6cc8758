// The suites about sockets and seams once more, with every connection on another thread.
import { useThreads } from "@dl/part-writer";
import { afterAll, describe } from "vitest";

afterAll(useThreads(4));

describe.each([
  "transports/http",
  "hazards/bodies",
  "hazards/changing-files",
  "hazards/partials",
  "hazards/ranges",
  "hazards/redirects",
  "hazards/sockets",
  "http/replies",
  "http/whole-bodies",
])("%s, on 4 threads", async (suite) => {
  await import(`${import.meta.dirname}/../${suite}.test.ts`);
});
