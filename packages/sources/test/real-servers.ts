// Real servers, each started on a loopback port until `cleanUp`.

import { once } from "node:events";
import { chmodSync } from "node:fs";
import { createServer } from "node:http";
import { onCleanUp, startNginx, tempFolder, unusedPort, writeInto } from "@dl/test-origin";
import serveIndex from "serve-index";
import serveStatic from "serve-static";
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

function h2o(root) {
  chmodSync(root, 0o755);
  const config = (port) =>
    JSON.stringify({
      listen: { host: "127.0.0.1", port },
      "num-threads": 1,
      hosts: { default: { paths: { "/": { "file.dir": root, "file.dirlisting": "ON" } } } },
    });
  return serve("h2o", (port) => ["-c", writeInto(tempFolder(), "h2o.conf", config(port))]);
}

async function express(root) {
  const [files, index] = [serveStatic(root), serveIndex(root)];
  const server = createServer((request, response) =>
    files(request, response, () => index(request, response, () => response.writeHead(404).end())),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  onCleanUp(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

export const INDEX_SERVERS = [
  { name: "h2o", program: "h2o", showsDates: false, start: h2o },
  { name: "serve-index", showsDates: true, start: express },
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
