import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Metafile, Plugin } from "esbuild";

/**
 * An esbuild plugin that writes the licence of every third-party package in a bundle to `outputPath`.
 * Keep "license" out of that name: pnpm would take the file for the package's own, and leave ours out of the tarball.
 */
export function bundledLicences(outputPath: string): Plugin {
  // A plugin can serve several builds, whose packages add up.
  const folders = new Set<string>();
  return {
    name: "bundled-licences",
    setup(build) {
      build.initialOptions.metafile = true;
      build.onEnd(({ metafile }) => {
        if (!metafile) return;
        for (const folder of packageFoldersIn(metafile)) folders.add(folder);
        if (folders.size === 0) return;
        const notices = [...folders].map(noticeOf).sort();
        mkdirSync(dirname(outputPath), { recursive: true });
        writeFileSync(outputPath, ["This bundle includes the following packages.", ...notices].join(RULE));
      });
    },
  };
}

const RULE = `\n\n${"-".repeat(80)}\n\n`;

function packageFoldersIn({ outputs }: Metafile): string[] {
  return Object.values(outputs)
    .flatMap(({ inputs }) => Object.keys(inputs))
    .flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []);
}

function noticeOf(folder: string): string {
  const { name, version, license, author } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
  const texts = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .map((file) => readFileSync(join(folder, file), "utf8").trim());
  if (texts.length === 0 && !license) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const holder = author?.name ?? author;
  return [`${name} ${version} (${license ?? "see below"})${holder ? `, by ${holder}` : ""}`, ...texts].join("\n\n");
}
