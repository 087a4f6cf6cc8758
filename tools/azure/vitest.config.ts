import { defineConfig } from "vitest/config";

export default defineConfig({
  ssr: { resolve: { conditions: ["@dl/source", "node"] } },
  test: { include: ["tools/azure/*.test.ts"], testTimeout: 300_000, hookTimeout: 300_000 },
});
