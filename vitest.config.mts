import { defineConfig } from "vitest/config";
import { THREAD_CODE, threadCodeModule } from "./tools/tsup/thread-code.ts";

export default defineConfig({
  plugins: [{ name: "thread-code", load: (id) => (THREAD_CODE.test(id) ? threadCodeModule(id) : undefined) }],
  ssr: { resolve: { conditions: ["@dl/source", "node"] } },
  test: {
    include: ["{apps,packages}/*/test/**/*.test.ts", "tools/test/**/*.test.ts"],
    globalSetup: "tools/test/own-home.ts",
    isolate: false,
    setupFiles: "tools/test/fresh-start.ts",
    // Generous, because tests assert outcomes and never speed.
    testTimeout: 60_000,
    hookTimeout: 60_000,
    // Most tests wait on sockets and child processes, so more files than cores can run at once.
    maxWorkers: 4,
  },
});
