import { runCli } from "@dl/cli-kit";
import { expect, onTestFinished, test, vi } from "vitest";
import { program } from "../src/program.js";

/** Reads a command line with the real commands' flags, and gives the arguments or the complaint. */
async function read(line) {
  const run = vi.fn();
  const commands = program.commands.map((each) => ({
    ...each,
    run: (args) => run({ command: each.name, ...args }),
  }));
  const complaints = vi.spyOn(process.stderr, "write").mockReturnValue(true);
  onTestFinished(() => {
    complaints.mockRestore();
    process.exitCode = undefined;
  });
  await runCli({ ...program, commands, argv: line.replaceAll("URL", URL).split(" ") });
  return (run.mock.lastCall ?? complaints.mock.lastCall)[0];
}
const URL = "https://example.com/a.iso";
// Each run listens for a reader that leaves.
for (const stream of [process.stdout, process.stderr]) stream.setMaxListeners(0);

test.each([
  ["URL", { command: "get", addresses: [URL] }],
  ["-c -x16 -s 16 -d isos URL", { command: "get", addresses: [URL], perHostConcurrency: 16, out: "isos/" }],
  ["-d isos -o b.iso URL", { out: "isos/b.iso" }],
  ["-qO- URL", { quiet: true, out: "-", addresses: [URL] }],
  ["-O b.iso URL", { out: "b.iso" }],
  ["-fsSLO URL", { quiet: true, out: undefined, addresses: [URL] }],
  ["-OJL -C - URL", { out: undefined, addresses: [URL] }],
  ["-x socks5://127.0.0.1:1 -uada:pw URL", { proxy: "socks5://127.0.0.1:1", user: "ada:pw" }],
  ["add -P isos URL", { command: "add", dir: "isos" }],
  ["hf://a/b --local-dir m --revision v1 --include *.json", { out: "m/", revision: "v1", include: ["*.json"] }],
  ["get --include *.json hf://a/b", { include: ["*.json"], addresses: ["hf://a/b"] }],
  [
    "s3://b/ --endpoint-url http://127.0.0.1:1 --no-sign-request --profile p",
    { endpoint: "http://127.0.0.1:1", noSignRequest: true, profile: "p" },
  ],
])("%s means what it does elsewhere", async (line, args) => {
  expect(await read(line)).toMatchObject(args);
});

test.each([
  ["hf://a/b --include *.json *.txt", "write --include A --include B"],
  ["-d a=1 URL", "Only GET requests are made"],
  ["-forc URL", "Did you mean --force?"],
])("%s is answered, not guessed at", async (line, answer) => {
  expect(await read(line)).toContain(answer);
});
