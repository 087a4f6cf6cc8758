import { once } from "node:events";
import { connect } from "node:net";
import { findProgram, startProcess, tempFolder, unusedPort, waitFor, writeInto } from "@dl/test-origin";

export interface Vsftpd {
  port: number;
  url: string;
  /** What it serves. */
  root: string;
}

/** Starts vsftpd on loopback, as this user and for anonymous logins. `settings` are laid over its configuration. */
export async function startVsftpd(
  settings: Record<string, string | number> = {},
  root = tempFolder(),
): Promise<Vsftpd> {
  const port = await unusedPort();
  const configuration = {
    listen: "YES",
    listen_address: "127.0.0.1",
    listen_port: port,
    run_as_launching_user: "YES",
    seccomp_sandbox: "NO",
    isolate: "NO",
    isolate_network: "NO",
    anonymous_enable: "YES",
    anon_root: root,
    anon_world_readable_only: "NO",
    ...settings,
  };
  const lines = Object.entries(configuration).map(([name, value]) => `${name}=${value}\n`);
  startProcess([findProgram("vsftpd") ?? "vsftpd", writeInto(tempFolder(), "vsftpd.conf", lines.join(""))]);
  await waitFor(async () => {
    const probe = connect(port, "127.0.0.1");
    // It counts as a client until its process has ended.
    await once(probe.resume().end(), "close");
    return true;
  });
  return { port, url: `ftp://127.0.0.1:${port}`, root };
}
