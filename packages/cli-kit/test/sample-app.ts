// The smallest app that uses the whole kit.
import { basename, resolve } from "node:path";
import {
  checksumFlags,
  commandLineOnly,
  createReporter,
  defineCommand,
  describeLimits,
  fromEnvironment,
  integerFlag,
  interruptSignal,
  listFlag,
  listFlags,
  outputFlags,
  printLines,
  required,
  runCli,
  switchFlag,
  textFlag,
  transferFlags,
  transferSettings,
  usageError,
  withDefault,
} from "@dl/cli-kit";
import { openListAt, readChecksumFiles } from "@dl/resolve/internal";
import { createDownloader, shareOfLimits } from "@dl/transfer/internal";

const echo = defineCommand({
  name: "echo",
  summary: "Print the arguments",
  positionals: { source: required(textFlag("SOURCE", "Anything")) },
  flags: {
    outDir: required(textFlag("DIR", "A folder")),
    count: fromEnvironment("SAMPLE_COUNT", withDefault(integerFlag("N", "Times to print", { min: 1 }), 1)),
    apply: switchFlag("A switch"),
    tag: listFlag("TAG", "Labels"),
  },
  examples: [["echo a --out-dir b", "Print a and b"]],
  run: (args) => printLines(Array(args.count).fill(JSON.stringify(args))),
});

const limits = defineCommand({
  name: "limits",
  summary: "Describe the limits",
  flags: { shares: commandLineOnly(withDefault(integerFlag("N", "Shards"), 1)), ...transferFlags("2") },
  examples: [["limits --rate 1m", "Show a rate"]],
  async run(args) {
    const { options } = await transferSettings(args, { usualConnections: 2, urls: [] });
    await printLines(
      describeLimits({ ...options, ...shareOfLimits({ connectionsPerHost: 2, ...options }, args.shares) }),
    );
  },
});

const fetch = defineCommand({
  name: "fetch",
  summary: "Download the list on standard input",
  positionals: { later: listFlag("URL", "Added once the credentials are bound") },
  flags: {
    from: withDefault(textFlag("LIST", "The list"), "-"),
    ...transferFlags("2"),
    ...listFlags,
    ...checksumFlags,
    ...outputFlags,
  },
  examples: [["fetch < list.txt", "Download a list"]],
  async run(args) {
    const list = await openListAt(args.from, args, (url, limit) => {
      const reader = createDownloader();
      return reader.read(url, limit).finally(() => reader.close());
    });
    const { options, headers } = await transferSettings(args, { usualConnections: 2, urls: list.urls() });
    const reporter = createReporter(args, { identify: ({ context }) => ({ line: Number(context) }) });
    const downloader = createDownloader({ ...options, signal: interruptSignal(), onEvent: reporter.onEvent });
    const checksums = await readChecksumFiles(args, (url, limit) => downloader.read(url, { ...limit, headers }));
    const { entries, problems } = list.read({ checksums });
    for (const { url, path, checksum, line } of entries) {
      reporter.expect(1);
      downloader.add({ url, to: resolve(path), checksum, headers, resume: false, context: line });
    }
    for (const url of args.later) downloader.add({ url, to: resolve(basename(url)), headers, resume: false });
    for (const { line, message, isDownload } of problems)
      if (isDownload) reporter.failure(usageError(message), { identity: { line } });
    await downloader.close();
    const { failed, cancelled } = reporter.finish({ checksumsExpected: args.checksums.length > 0 });
    return failed + cancelled > 0 ? 1 : 0;
  },
});

void runCli({ name: "sample", version: "1.2.3", summary: "A sample", commands: [echo, limits, fetch] });
