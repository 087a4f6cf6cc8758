import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";
import { THREAD_CODE, threadCodeModule } from "./tools/tsup/thread-code.ts";

const fromSource = {
  plugins: [{ name: "thread-code", load: (id: string) => (THREAD_CODE.test(id) ? threadCodeModule(id) : undefined) }],
  ssr: { resolve: { conditions: ["@dl/source", "node"] } },
};
// Generous, because tests assert outcomes and never speed.
const patience = { testTimeout: 60_000, hookTimeout: 60_000 };

/** Virtual time waits for every real timer in its process, so those tests cannot follow others that may leave one. */
const ENGINE_TESTS = "packages/transfer/test";
const inVirtualTime = readdirSync(join(import.meta.dirname, ENGINE_TESTS), { recursive: true, encoding: "utf8" })
  .filter((name) => name.endsWith(".test.ts"))
  .map((name) => `${ENGINE_TESTS}/${name.replaceAll("\\", "/")}`)
  .filter((path) => readFileSync(join(import.meta.dirname, path), "utf8").includes("simulateOrigin"));

export default defineConfig({
  ...fromSource,
  test: {
    globalSetup: "tools/test/own-home.ts",
    // Most tests wait on sockets and child processes, so more files than cores can run at once.
    maxWorkers: 4,
    projects: [
      { ...fromSource, test: { ...patience, name: "virtual", include: inVirtualTime } },
      {
        ...fromSource,
        test: {
          ...patience,
          name: "real",
          include: ["{apps,packages}/*/test/**/*.test.ts", "tools/test/**/*.test.ts"],
          exclude: inVirtualTime,
          isolate: false,
          setupFiles: "tools/test/fresh-start.ts",
        },
      },
    ],
  },
});
