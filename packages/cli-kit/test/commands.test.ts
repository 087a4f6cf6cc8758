import { chmodSync } from "node:fs";
import { hasPrograms, runProcess, tempFolder, writeInto } from "@dl/test-origin";
import { expect, test } from "vitest";
import { useSampleApp } from "./harness.ts";

const app = useSampleApp();

test.each([
  "echo 007 --out-dir - --apply --tag a --tag 1e3",
  "echo --apply 007 --tag a --tag=1e3 --out-dir=-",
  "--tag a --out-dir x --apply echo --tag 1e3 --out-dir - -- 007",
])("flags go anywhere, and values stay as typed: %s", async (line) => {
  const { stdout } = await app.run(line.split(" "));
  expect(JSON.parse(stdout)).toEqual({ source: "007", outDir: "-", count: 1, apply: true, tag: ["a", "1e3"] });
});

test("other tools' spellings work where they mean one thing", async () => {
  const { stdout } = await app.run(["--limit-rate=1k", "limits", "--max-connection-per-server", "5"]);
  expect(stdout).toContain("Each host: rate 1.0 KiB/s; 5 connections");
});

test("a dash is a positional", async () => {
  const { stdout } = await app.run(["echo", "--apply", "-", "--out-dir", "d"]);
  expect(JSON.parse(stdout)).toMatchObject({ source: "-", apply: true });
});

test.each([
  ["", "No command given. Use one of echo, limits, fetch"],
  ["ehco a", '"ehco" is not a command. Did you mean echo?'],
  ["help limit", "Did you mean limits?"],
  ["https://a:hunter2@example.com/", "The first argument is not a command."],
  ["echo --out-dir d", "echo needs SOURCE."],
  ["echo a", "echo needs --out-dir DIR."],
  ["echo a --out-dir", "--out-dir needs a value."],
  ["echo a --out-dir --apply", "--out-dir needs a value."],
  ["echo a --out-dir d --apply=yes", "--apply takes no value."],
  ["echo a --out-dir=", "--out-dir: The value is empty."],
  ["echo a --out-dir d --aply", "echo has no flag --aply. Did you mean --apply?"],
  ["echo a --out-dir d --count 0", '--count: "0" is not a whole number from 1 up.'],
  ["echo a --out-dir d --count -2", '--count: "-2" is not a whole number from 1 up.'],
  ["limits --rate fast", '--rate: "fast" is not a rate.'],
  ["limits --per-host-concurrency 1.5", "is not a whole number from 1 to 1024."],
  ["limits --timeout 0", "--timeout: Give more than 0 seconds"],
  ["limits --host-limit example.com", "--host-limit: Give a host and its limits."],
  ["limits --host-limit example.com/x=1m", "--host-limit: That is not a host."],
  ["limits --cookies nowhere.txt", "--cookies: Cannot read nowhere.txt"],
  ["limits --proxy ftp://ada:hunter2@example.com", "proxy"],
  ["limits --header Range:bytes=0-", "range header cannot be set"],
  ["limits --header Authorization: Bearer hunter2", "Put quotes round a value that has spaces."],
  ["limits --header hunter2", "--header: That is not a header."],
  ["limits --header-for Authorization:hunter2", "That is not a host."],
  ["limits --user hunter2", "--user: Give NAME:PASSWORD."],
  ["limits --password=hunter2", "limits has no flag --password."],
  ["limits -r", "has no flag -r. For a whole folder, give its URL with a / at the end"],
  ["limits -fLk", "has no flag -k. Certificates are always checked"],
  ["limits -rat 1m", "Did you mean --rate?"],
  ["limits --no-check-certificate", "--cacert"],
  ["limits -H hunter2", "--header: That is not a header."],
  ["limits -Xada:hunter2", "has no flag -X."],
])("%j is one line, with no secret, and exit 1", async (line, message) => {
  const { code, stdout, stderr } = await app.run(line.split(" ").filter(Boolean));
  expect({ code, stdout }).toEqual({ code: 1, stdout: "" });
  expect(stderr).toMatch(/^sample: .*\n$/);
  expect(stderr).toContain(message);
  expect(stderr).not.toContain("hunter2");
});

test.each(["help", "-h", "--help"])("%s lists the commands, with examples", async (word) => {
  const { code, stdout } = await app.run([word]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/sample echo a --out-dir b[\s\S]*sample limits +Describe the limits/);
});

test.each(["help echo", "echo -h", "echo --count 0 --help"])("%s shows the command's flags", async (line) => {
  const { code, stdout } = await app.run(line.split(" "));
  expect(code).toBe(0);
  expect(stdout).toMatch(/# Print a and b[\s\S]*--count +N +Times to print \(or \$SAMPLE_COUNT, default 1\)/);
});

test.each(["version", "--version"])("%s prints the version", async (word) => {
  expect(await app.run([word])).toMatchObject({ code: 0, stdout: "sample 1.2.3\n" });
});

test.skipIf(!hasPrograms("bash"))("bash completes commands and flags", async () => {
  const script = `sample() { "${app.command.join('" "')}" "$@"; }
    eval "$(sample completion)"
    offer() { COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1)); _sample_yargs_completions; echo "\${COMPREPLY[*]}"; }
    offer sample li; offer sample limits --per; offer sample echo --ap`;
  const { stdout } = await runProcess(["bash", "-c", script], { env: { SHELL: "/bin/bash", ZSH_NAME: undefined } });
  expect(stdout).toBe("limits\n--per-host-concurrency\n--apply\n");
});

test.skipIf(!hasPrograms("fish"))("fish completes commands and flags", async () => {
  const bin = tempFolder();
  chmodSync(writeInto(bin, "sample", `#!/bin/sh\nexec "${app.command.join('" "')}" "$@"`), 0o755);
  const script = "sample completion fish | source; complete -C 'sample li'; complete -C 'sample limits --per'";
  const { stdout } = await runProcess(["fish", "-c", script], {
    cwd: tempFolder(),
    env: { PATH: `${bin}:${process.env.PATH}` },
  });
  expect(stdout).toBe("limits\n--per-host-concurrency\n");
});

test("a reader that leaves early is no error", async () => {
  const { child, result } = app.start(["echo", "a", "--out-dir", "d", "--count", "200000"]);
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await result).toMatchObject({ code: 0, stderr: "" });
});

test("a dry run describes every limit, and a shard takes its share of each", async () => {
  const { stdout } = await app.run([
    ...["limits", "--shares", "4", "--rate", "08:00,4m 18:00,off", "--total-rate", "8m", "--requests-per-second", "2"],
    ...["--host-limit", "A.example=Sat-00:00,4096,8", "--host-limit", "https://b.example:8443/=,12"],
    ...["--host-limit", "c.example=09:00,4096", "--pipeline", "8"],
  ]);
  expect(stdout.trim().split("\n")).toEqual([
    "Each host: rate 1.0 MiB/s from 08:00, unlimited from 18:00; 1 connection; 0.5 requests a second",
    "Host a.example: rate 1.0 KiB/s from Sat 00:00; 2 connections; 0.5 requests a second",
    "Host b.example:8443: rate 1.0 MiB/s from 08:00, unlimited from 18:00; 3 connections; 0.5 requests a second",
    "Host c.example: rate 1.0 KiB/s from 09:00; 1 connection; 0.5 requests a second",
    "All hosts: rate 2.0 MiB/s; 64 connections",
    "Each connection: up to 8 requests in flight",
  ]);
});
