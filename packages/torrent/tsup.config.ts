import type { Options } from "tsup";
import { library } from "../../tools/tsup/library.ts";
import { bundledLicences } from "../../tools/tsup/licences.ts";

// webtorrent is bundled, as patched: from npm it would bring native addons and an install script.
export default {
  ...library,
  // Some of its packages are CommonJS, and require Node's own modules.
  banner: ({ format }) => ({
    js:
      format === "esm" ? 'const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);' : "",
  }),
  esbuildPlugins: [bundledLicences("dist/THIRD-PARTY-NOTICES.txt")],
} satisfies Options;
