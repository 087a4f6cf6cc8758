// Real servers, each started on a loopback port until `cleanUp`.
import { chmodSync } from "node:fs";
import { startNginx, tempFolder, unusedPort, writeInto } from "@dl/test-origin";
import { startDaemon } from "../../test-origin/src/daemon.ts";

async function serve(program, argumentsFor) {
  const port = await unusedPort();
  await startDaemon(program, argumentsFor(port), port);
  return `http://127.0.0.1:${port}`;
}

const apache = (indexOptions) => (root) => {
  // Started by root, it serves as nobody.
  chmodSync(root, 0o755);
  const folder = tempFolder();
  const modules = ["mpm_event", "authz_core", "dir", "autoindex"].map(
    (name) => `LoadModule ${name}_module /usr/lib/apache2/modules/mod_${name}.so`,
  );
  const settings = [
    `ServerRoot "${folder}"`,
    "ServerName localhost",
    "PidFile pid",
    "ErrorLog log",
    "User nobody",
    "Group nogroup",
  ];
  const site = [
    `DocumentRoot "${root}"`,
    "Options Indexes FollowSymLinks",
    `IndexOptions Charset=UTF-8 ${indexOptions}`,
  ];
  const config = (port) => [...modules, ...settings, ...site, `Listen 127.0.0.1:${port}`].join("\n");
  return serve("apache2", (port) => ["-DFOREGROUND", "-f", writeInto(folder, "httpd.conf", config(port))]);
};

function caddy(root) {
  const folder = tempFolder();
  const config = (port) => ({
    admin: { disabled: true, config: { persist: false } },
    storage: { module: "file_system", root: folder },
    apps: {
      http: {
        servers: {
          files: {
            listen: [`127.0.0.1:${port}`],
            routes: [{ handle: [{ handler: "file_server", root, browse: {} }] }],
          },
        },
      },
    },
  });
  return serve("caddy", (port) => ["run", "--config", writeInto(folder, "caddy.json", JSON.stringify(config(port)))]);
}

export const INDEX_SERVERS = [
  {
    name: "nginx",
    program: "nginx",
    showsDates: true,
    start: async (root) => (await startNginx({ root, directives: "autoindex on;" })).http,
  },
  {
    name: "Apache, as a table",
    program: "apache2",
    showsDates: true,
    start: apache("FancyIndexing HTMLTable IconsAreLinks"),
  },
  { name: "Apache, as text", program: "apache2", showsDates: true, start: apache("FancyIndexing") },
  { name: "Apache, as a list", program: "apache2", showsDates: false, start: apache("") },
  { name: "Caddy", program: "caddy", showsDates: true, start: caddy },
  {
    name: "Python",
    program: "python3",
    showsDates: false,
    start: (root) =>
      serve("python3", (port) => ["-m", "http.server", "--bind", "127.0.0.1", "--directory", root, String(port)]),
  },
];
