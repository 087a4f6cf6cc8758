import { readFileSync } from "node:fs";
import type { Plugin } from "esbuild";

const PARSER_LOADER = "function lazyllhttp () {";

/**
 * Stops V8 from optimising undici's WebAssembly parser in the background, which a short run would wait for before it
 * could exit: downloading one small file takes over 100 ms less. The flag is set at the last moment, because Node loads
 * its own modules slowly once any flag has changed. It is only for a bundle that owns its process.
 */
export const quickUndici: Plugin = {
  name: "quick-undici",
  setup(build) {
    build.onLoad({ filter: /undici[/\\]lib[/\\]dispatcher[/\\]client-h1\.js$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      if (!source.includes(PARSER_LOADER)) throw new Error(`${path} has changed: update tools/tsup/quick-undici.ts.`);
      return { contents: source.replace(PARSER_LOADER, "$& require('node:v8').setFlagsFromString('--liftoff-only');") };
    });
  },
};
