import { build, type Plugin } from "esbuild";

/** `name.code.ts` stands for `name.ts` as a thread runs it. */
export const THREAD_CODE = /\.code\.ts$/;

/** The module that takes the place of the `.code.ts` file at `path`. */
export async function threadCodeModule(path: string, plugins: Plugin[] = []): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [path.replace(THREAD_CODE, ".ts")],
    bundle: true,
    write: false,
    platform: "node",
    format: "cjs",
    target: "node20",
    conditions: ["@dl/source"],
    minify: true,
    legalComments: "none",
    supported: { "dynamic-import": false },
    plugins,
  });
  return `export const code = ${JSON.stringify(outputFiles[0]?.text)};`;
}

/**
 * An esbuild plugin that puts the modules which run on other threads inside the build, each with all that it imports.
 * A file of its own would be lost in a single executable and in a user's bundle.
 */
export function threadCode(plugins: Plugin[], filter = THREAD_CODE): Plugin {
  return {
    name: "thread-code",
    setup({ onLoad }) {
      onLoad({ filter }, async ({ path }) => ({ contents: await threadCodeModule(path, plugins) }));
    },
  };
}
