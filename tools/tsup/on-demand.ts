import { build, type Plugin } from "esbuild";

/**
 * An esbuild plugin that keeps each module whose specifier matches, with all that it imports, as text that is compiled
 * when the module is first run. Code in a bundle costs the time to parse it in every run that has no bytecode, and
 * text costs almost nothing. The module gets its own copy of whatever it imports, so it must share no state.
 */
export function compiledOnDemand(filter: RegExp, plugins: Plugin[]): Plugin {
  const namespace = "on-demand";
  return {
    name: namespace,
    setup({ onResolve, onLoad }) {
      onResolve({ filter }, ({ path, resolveDir }) => ({ path, namespace, pluginData: resolveDir }));
      onLoad({ filter, namespace }, async ({ path, pluginData: resolveDir }) => {
        const { outputFiles } = await build({
          stdin: { contents: `module.exports = require(${JSON.stringify(path)});`, resolveDir },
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
        return {
          contents: `new Function("module", "require", ${JSON.stringify(outputFiles[0]?.text)})(module, require);`,
        };
      });
    },
  };
}
