import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { pipeline } from "node:stream";
import { text } from "node:stream/consumers";
import { createServer as createTlsServer } from "node:tls";
import { onCleanUp, startOrigin } from "@dl/test-origin";

/** Serves `port` under /downloads, and strips that prefix. While `isSuspended`, it answers nothing. */
export async function startProxy(port: number) {
  const state = { isSuspended: false };
  const proxy = createServer((incoming, outgoing) => {
    if (state.isSuspended) return;
    const { method, headers, url } = incoming;
    if (!url.startsWith("/downloads")) return outgoing.writeHead(404).end();
    const path = url.replace(/^\/downloads\/?/, "/");
    const forwarded = request({ host: "127.0.0.1", port, method, headers, path }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(forwarded.on("error", () => outgoing.writeHead(502).end("Bad Gateway")));
  });
  await once(proxy.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => proxy.close().closeAllConnections());
  const own = proxy.address().port;
  return Object.assign(state, { port: own, url: `http://127.0.0.1:${own}/downloads` });
}

export async function startTlsFront(port: number, { certFile, keyFile }) {
  const front = createTlsServer({ cert: readFileSync(certFile), key: readFileSync(keyFile) }, (socket) =>
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => {}),
  );
  await once(front.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => void front.close());
  return `https://127.0.0.1:${front.address().port}`;
}

/** Sends whoever has no session to a form, whose password is hunter2. */
export async function startLoginSite(files) {
  const origin = await startOrigin();
  const session = `session=${randomUUID()}`;
  const html = { "content-type": "text/html" };
  const form = '<form method="post"><label>Password <input name="password"></label><button>Log in</button></form>';
  origin.route("/login", async (exchange) => {
    if ((await text(exchange.request)) !== "password=hunter2") exchange.reply(200, html, `<!doctype html>${form}`);
    else exchange.reply(200, { ...html, "set-cookie": session }, "<!doctype html>Welcome");
  });
  for (const [path, file] of Object.entries(files)) {
    origin.route(path, (exchange) =>
      exchange.headers.cookie?.includes(session) ? exchange.send(file) : exchange.redirect(`/login?next=${path}`),
    );
  }
  return origin;
}
