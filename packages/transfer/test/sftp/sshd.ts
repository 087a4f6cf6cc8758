// A server on loopback comes with an `ssh` of its own, so that nobody's real config, agent or keys are read.
import { execFileSync } from "node:child_process";
import { chmodSync, mkdirSync, readFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { findProgram, onCleanUp, startDaemon, tempFolder, unusedPort, writeInto } from "@dl/test-origin";

/** Puts a script first on PATH as `ssh`. `calls` gives the arguments of each run. */
export function installSsh(command: string): { program: string; calls(): string[] } {
  const [folder, path] = [tempFolder(), process.env.PATH];
  const log = writeInto(folder, "calls", "");
  const program = writeInto(folder, "ssh", `#!/bin/sh\necho "$*" >> '${log}'\nexec ${command}\n`);
  chmodSync(program, 0o755);
  process.env.PATH = dirname(program) + delimiter + path;
  onCleanUp(() => Object.assign(process.env, { PATH: path }));
  return { program, calls: () => readFileSync(log, "utf8").split("\n").slice(0, -1) };
}

const REAL_SSH = findProgram("ssh");

/** The real sshd, for this user. A login starts in `home`. `configure` rewrites the client's config, with lines on top. */
export async function startSshd(...settings: string[]) {
  const [folder, home, port] = [tempFolder(), tempFolder(), await unusedPort()];
  const [hostKey, key] = [join(folder, "host"), join(folder, "client")];
  for (const path of [hostKey, key]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", path]);
  // Run by root, it wants this empty folder, which only its service would make.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  const server = [
    ...settings,
    `ListenAddress 127.0.0.1:${port}`,
    `HostKey ${hostKey}`,
    `AuthorizedKeysFile ${key}.pub`,
    `Subsystem sftp internal-sftp -d ${home}`,
    ...["PidFile none", "StrictModes no", "UsePAM no", "PermitUserRC no"],
  ];
  await startDaemon("sshd", ["-D", "-e", "-f", writeInto(folder, "sshd_config", server.join("\n"))], port);
  const known = writeInto(folder, "known_hosts", `server ${readFileSync(`${hostKey}.pub`)}`);
  const client = [
    ...[
      "Host *",
      "HostName 127.0.0.1",
      "HostKeyAlias server",
      `UserKnownHostsFile ${known}`,
      "GlobalKnownHostsFile none",
    ],
    ...[`IdentityFile ${key}`, "IdentitiesOnly yes", "IdentityAgent none"],
    // The default one takes a tenth of a second of processor time at each end.
    "KexAlgorithms curve25519-sha256",
  ];
  const configure = (...lines: string[]): string => writeInto(folder, "config", [...lines, ...client].join("\n"));
  const ssh = installSsh(`'${REAL_SSH}' -F '${configure()}' "$@"`);
  return { url: `sftp://127.0.0.1:${port}`, port, home, key, known, configure, ...ssh };
}
