import { execFileSync, spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  bundleScript,
  findProgram,
  type LinkShape,
  startProcess,
  tempFolder,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { ROOT } from "./places.js";

export const LINK_PROGRAMS = ["unshare", "nsenter", "ip", "perl", "nginx", "openssl"];
/** From a range that is kept for benchmarks (RFC 2544). The namespace has no way out. */
const [NEAR_END, FAR_END] = ["198.18.0.1", "198.18.0.2"];
const IN_NAMESPACE = ["unshare", "--map-root-user", "--net"];
/** Node has no ioctl. This makes the device `wire` (TUNSETIFF), and runs its arguments with the descriptor as the third. */
const WITH_DEVICE = `use Fcntl; $^F = 99;
  sysopen(my $tun, "/dev/net/tun", O_RDWR | O_NONBLOCK) or die "$!\\n";
  ioctl($tun, 0x400454ca, my $request = pack("Z16 s x22", "wire", 0x1001)) or die "$!\\n";
  splice(@ARGV, 2, 0, fileno($tun)); exec(@ARGV);`;

export interface KernelLink {
  /** Of nginx, which offers HTTP/2. */
  base: string;
  /** The path of its certificate. */
  ca: string;
  /** Put before a command, it runs that at the near end. */
  enter: string[];
  stop(): Promise<void>;
}

/** Why this machine cannot make such a link, if it cannot. */
export function obstacleToLinks(): string | undefined {
  const [program = "", ...args] = [...IN_NAMESPACE, "perl", "-e", WITH_DEVICE, "true", ""];
  return spawnSync(program, args).status === 0 ? undefined : "it needs a network namespace and /dev/net/tun";
}

/** Serves the folder `root` across the kernel's own TCP, on a link of this shape, until `stop` or `cleanUp`. */
export async function startKernelLink(root: string, shape: LinkShape, congestionControl: string): Promise<KernelLink> {
  const script = await bundleScript('import "./tun-relay.js";', join(ROOT, "tools/bench"));
  const relay = startProcess([
    ...IN_NAMESPACE,
    "perl",
    "-e",
    WITH_DEVICE,
    process.execPath,
    script,
    JSON.stringify(shape),
  ]);
  await waitFor(() => relay.output.stdout !== "");
  const enter = ["nsenter", `--target=${relay.child.pid}`, "--user", "--net", "--preserve-credentials"];
  const inside = (command: string[], input?: string): unknown =>
    execFileSync("nsenter", [...enter.slice(1), ...command], { input });
  const orders = [
    "link set lo up",
    "link set wire txqueuelen 10000 up",
    `address add ${NEAR_END}/32 dev wire`,
    `route add ${FAR_END}/32 dev wire congctl ${congestionControl}`,
  ];
  inside([findProgram("ip") as string, "-batch", "-"], orders.join("\n"));
  // Otherwise each client would start from what the kernel had learned with the last.
  inside(["tee", "/proc/sys/net/ipv4/tcp_no_metrics_save"], "1");

  const folder = tempFolder();
  const certify = `req -x509 -days 2 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem -out ca.pem -subj /CN=${FAR_END} -addext subjectAltName=IP:${FAR_END}`;
  execFileSync("openssl", certify.split(" "), { cwd: folder, stdio: "pipe" });
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path tmp;`);
  const config = `daemon off; master_process off; user root; pid nginx.pid;
    events { worker_connections 1000; }
    http {
      ${temporary.join(" ")} access_log off; default_type application/octet-stream;
      server { listen 443 ssl http2; ssl_protocols TLSv1.3; ssl_certificate ca.pem; ssl_certificate_key key.pem; root "${root}"; }
    }`;
  const nginx = startProcess([
    ...enter,
    findProgram("nginx") as string,
    "-p",
    folder,
    "-e",
    "stderr",
    "-c",
    writeInto(folder, "nginx.conf", config),
  ]);
  await waitFor(() => existsSync(join(folder, "nginx.pid")));
  async function stop(): Promise<void> {
    for (const { child } of [nginx, relay]) child.kill("SIGKILL");
    await Promise.all([nginx.result, relay.result]);
  }
  return { base: `https://${FAR_END}`, ca: join(folder, "ca.pem"), enter, stop };
}
