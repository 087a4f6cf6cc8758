import { build, type Plugin } from "esbuild";

/**
 * An esbuild plugin that keeps a module, with all that it imports, as text that is compiled when it is first imported.
 * Code in a bundle costs every run the time to parse it or to load its bytecode, and text costs almost nothing. The
 * module gets its own copy of whatever it imports, so it must share no state with the rest.
 */
export function compiledOnDemand(filter: RegExp, plugins: Plugin[]): Plugin {
  return {
    name: "compiled-on-demand",
    setup({ onLoad }) {
      onLoad({ filter }, async ({ path }) => {
        const { outputFiles } = await build({
          entryPoints: [path],
          bundle: true,
          write: false,
          platform: "node",
          format: "cjs",
          target: "node20",
          minify: true,
          legalComments: "none",
          supported: { "dynamic-import": false },
          plugins,
        });
        const code = JSON.stringify(outputFiles[0]?.text);
        return {
          contents: `new Function("module", "exports", "require", ${code})(module, exports, require);`,
          loader: "js",
        };
      });
    },
  };
}
