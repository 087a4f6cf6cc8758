// The system's `ssh`, so that the user's config, agent, jump hosts and known hosts all apply.
import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { DownloadError, type DownloadErrorCode, printable } from "@dl/paths-errors";
import { endpointOf } from "../access/endpoint.js";

/** None asks a question, and none is for a shell, as what the user's config sets may be. */
const OPTIONS = [
  "BatchMode=yes",
  "ClearAllForwardings=yes",
  "ControlMaster=no",
  "ForwardAgent=no",
  "ForwardX11=no",
  "PermitLocalCommand=no",
  "RemoteCommand=none",
  "RequestTTY=no",
];
// A config file may put either into a ProxyCommand, which a shell reads.
const HOST = /^[\w:][\w.:-]*$/;
const USER = /^\w([\w.@+\\-]*\w)?$/;
const HAS_SESSIONS = process.platform !== "win32";

export interface SshDestination {
  url: URL;
  /** By default, that of the user's config. */
  user: string | undefined;
}

/** Throws for a host or a user that could be read as anything else. */
export function startSsh({ url, user }: SshDestination): ChildProcessWithoutNullStreams {
  const { hostname } = endpointOf(url);
  if (!HOST.test(hostname) || (user !== undefined && !USER.test(user))) {
    throw new DownloadError("validation", "The URL's host or user has a character that is not given to ssh.", {
      hint: "Give it an alias in ~/.ssh/config.",
    });
  }
  const options = [...OPTIONS, ...(url.port ? [`Port=${url.port}`] : [])].flatMap((option) => ["-o", option]);
  // A jump host's ssh gets none of these options. With no terminal and no askpass, it cannot prompt either.
  return spawn("ssh", [...options, ...(user ? ["-l", user] : []), "-s", "--", hostname, "sftp"], {
    detached: HAS_SESSIONS,
    windowsHide: true,
    env: { ...process.env, SSH_ASKPASS_REQUIRE: "never" },
  });
}

/** Ends its proxy command too. */
export function stopSsh(child: ChildProcessWithoutNullStreams): void {
  if (child.pid === undefined || child.exitCode !== null || child.signalCode !== null) return;
  child.stdin.destroy();
  try {
    process.kill(HAS_SESSIONS ? -child.pid : child.pid);
  } catch {
    // It has just ended by itself.
  }
}

/** What sshd does to one login too many. */
export const CROWDED = /exchange_identification|Connection (closed|reset) by/;

/** What `ssh` prints when its master connection has as many sessions as sshd's `MaxSessions`. */
export const MASTER_IS_FULL = /Session open refused by peer(?=\s*$|.*Permission denied)/s;

/** Why `ssh` ended, from the last of what it printed. */
export function errorOf(printed: string, { url }: SshDestination): DownloadError {
  const byHand = `\`ssh ${url.port ? `-p ${url.port} ` : ""}${url.hostname}\``;
  const causes: Array<[RegExp, DownloadErrorCode, string]> = [
    [MASTER_IS_FULL, "auth", "The master connection has no session to spare. Close one, or open it with ssh -N."],
    [
      /.*host key for .* has changed.*/i,
      "auth",
      `Ask its owner whether the key should have changed. ${byHand} says how to replace it.`,
    ],
    [
      /Host key verification failed/,
      "auth",
      `Its key is not known yet. Run ${byHand} once, and check the fingerprint that it shows.`,
    ],
    [
      /.*(Permission denied \(|Too many authentication).*/,
      "auth",
      "Check the user, and name a key in ~/.ssh/config or load it with ssh-add. No password is asked for or sent.",
    ],
    [/subsystem request failed/, "http_client", "The server does not offer SFTP."],
    [
      /.*(Unable to negotiate|Bad (configuration|owner)|bad configuration).*/,
      "validation",
      `Mend ~/.ssh/config until ${byHand} works.`,
    ],
    [/Could not resolve hostname.*/, "dns", "Check the host's name."],
  ];
  const failed = (code: DownloadErrorCode, reason: string, hint?: string): DownloadError =>
    new DownloadError(
      code,
      printable(`ssh to ${url.host} failed: ${reason.trim().slice(0, 300).replace(/\.$/, "")}.`),
      { hint },
    );
  for (const [pattern, code, hint] of causes) {
    const [line] = pattern.exec(printed) ?? [];
    if (line) return failed(code, line, hint);
  }
  return failed("network", printed.trim().split("\n").at(-1) || "the connection ended");
}

export function sshIsMissing(cause: unknown): DownloadError {
  return new DownloadError("validation", "sftp:// needs the program ssh, which cannot be run.", {
    hint: "Install OpenSSH's client.",
    cause,
  });
}
