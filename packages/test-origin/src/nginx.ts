import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Certificates, makeCertificates } from "./certificates.js";
import { startDaemon, unusedPort } from "./daemon.js";
import { tempFolder, writeInto } from "./folders.js";

export interface NginxOptions {
  /** The folder to serve. */
  root: string;
  /** Asks for basic auth, with passwords by user name. */
  users?: Record<string, string>;
  /** Offers HTTP/2 on the TLS port. */
  http2?: boolean;
  /** Default true. A benchmark turns it off. */
  log?: boolean;
  /** More directives for the `server` block. `limit_conn` can use the zone `clients`. */
  directives?: string;
}

export interface NginxRequest {
  method: string;
  /** Such as `HTTP/2.0`. */
  protocol: string;
  path: string;
  query: string;
  status: number;
  bodyBytes: number;
  connection: number;
  tlsResumed: boolean;
}

export interface Nginx {
  /** `http://127.0.0.1:port` */
  http: string;
  /** `https://127.0.0.1:port`, signed by `certificates.ca`. */
  https: string;
  certificates: Certificates;
  /** The access log. nginx writes a line just after it has sent the response. */
  requests(): NginxRequest[];
}

/** Real nginx on two loopback ports, until `cleanUp`. Needs the programs `nginx` and `openssl`. */
export async function startNginx({ root, users, http2, log = true, directives = "" }: NginxOptions): Promise<Nginx> {
  const folder = tempFolder();
  const certificates = makeCertificates();
  const [httpPort, httpsPort] = await Promise.all([unusedPort(), unusedPort()]);
  const passwords = Object.entries(users ?? {}).map(([user, password]) => `${user}:{PLAIN}${password}\n`);
  const temporary = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((kind) => `${kind}_temp_path tmp;`);
  const config = `
    daemon off;
    pid nginx.pid;
    ${process.getuid?.() === 0 ? "user root;" : ""}
    events { worker_connections 1000; }
    http {
      ${temporary.join(" ")}
      log_format json escape=json '{"method":"$request_method","path":"$uri","query":"$args","status":$status,'
        '"protocol":"$server_protocol","bodyBytes":$body_bytes_sent,"connection":$connection,"tlsResumed":$tls_resumed}';
      map $ssl_session_reused $tls_resumed { r true; default false; }
      access_log ${log ? "access.log json" : "off"};
      limit_conn_zone $binary_remote_addr zone=clients:64k;
      default_type application/octet-stream;
      sendfile on;
      keepalive_requests 1000000;
      server {
        listen 127.0.0.1:${httpPort};
        listen 127.0.0.1:${httpsPort} ssl ${http2 ? "http2" : ""};
        ssl_protocols TLSv1.2 TLSv1.3;
        ssl_certificate "${certificates.chain}";
        ssl_certificate_key "${certificates.key}";
        root "${root}";
        ${users ? `auth_basic data; auth_basic_user_file "${writeInto(folder, "users", passwords.join(""))}";` : ""}
        ${directives}
      }
    }`;
  await startDaemon("nginx", ["-p", folder, "-e", "stderr", "-c", writeInto(folder, "nginx.conf", config)], httpsPort);
  return {
    http: `http://127.0.0.1:${httpPort}`,
    https: `https://127.0.0.1:${httpsPort}`,
    certificates,
    requests() {
      const lines = readFileSync(join(folder, "access.log"), "utf8").split("\n").slice(0, -1);
      return lines.map((line) => JSON.parse(line));
    },
  };
}
