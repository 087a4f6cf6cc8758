import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { unescape as decode } from "node:querystring";
import page from "#page";
import { answer, refusal } from "../rpc/messages.js";
import { RpcError, toFault } from "../rpc/rpc-error.js";
import { SAVE_NAME } from "../view/saving.js";
import { sendAttachment } from "./attachment.js";
import { callerOf, FOREIGN_HOST, type Handlers, MAX_REQUEST_BYTES, RPC_NAME, routeOf } from "./guards.js";
import { send } from "./replies.js";

const MAX_UPLOAD_BYTES = 32 * 1024 * 1024;

const JSON_HEADERS = { "content-type": "application/json; charset=utf-8" };
// Front ends run on origins of their own. Any may ask, because nothing a browser adds by itself authorises a call.
const RPC_HEADERS = { ...JSON_HEADERS, "access-control-allow-origin": "*" };

/** Serves the page, its uploads, finished files, and JSON-RPC over POST. */
export function createRequestListener(service: Handlers): RequestListener {
  return (request, response) => {
    if (!service.reach.answersTo(request.headers.host ?? "")) return send(response, 403, FOREIGN_HOST);
    const route = routeOf(request);
    if (route === RPC_NAME) return serveRpc(request, response, service);
    if (route === "upload" && request.method === "POST") return serveUpload(request, response, service);
    const isReading = request.method === "GET" || request.method === "HEAD";
    if (route === SAVE_NAME && isReading) return serveFile(request, response, service);
    if (route !== "") return send(response, 404, `Not found. The page is at / and JSON-RPC at /${RPC_NAME}.`);
    if (isReading) return send(response, 200, page.html, { "content-type": "text/html; charset=utf-8" });
    send(response, 405, `Send calls to /${RPC_NAME}.`, { allow: "GET, HEAD" });
  };
}

async function serveRpc(
  request: IncomingMessage,
  response: ServerResponse,
  { dispatch, gate, reach }: Handlers,
): Promise<void> {
  if (request.method === "OPTIONS") {
    return send(response, 200, "", {
      ...RPC_HEADERS,
      "access-control-allow-methods": "POST",
      "access-control-allow-headers": request.headers["access-control-request-headers"] ?? "content-type",
      "access-control-allow-private-network": "true",
      "access-control-max-age": "7200",
    });
  }
  if (request.method !== "POST") {
    const text = refusal(new RpcError("Send calls by POST or over a WebSocket."));
    return send(response, 405, text, { ...RPC_HEADERS, allow: "POST, OPTIONS" });
  }
  const body = await readBody(request, MAX_REQUEST_BYTES);
  if (!body) return send(response, 413, refusal(new RpcError("A request may be at most 2 MiB.")), RPC_HEADERS);
  const { text, failed } = await answer(new TextDecoder().decode(body), dispatch, gate(callerOf(request, reach)));
  send(response, failed ? 400 : 200, text, RPC_HEADERS);
}

/** Lists and torrents can be larger than a call, so here the token comes in a header, and is checked first. */
async function serveUpload(request: IncomingMessage, response: ServerResponse, service: Handlers): Promise<void> {
  const leaving = new AbortController();
  response.on("close", () => leaving.abort());
  try {
    await service.gate(callerOf(request, service.reach))(decode(String(request.headers["x-token"])));
    const body = await readBody(request, MAX_UPLOAD_BYTES);
    if (!body) throw new RpcError("A list or a torrent may be at most 32 MiB here. Use downloadpilot add for it.");
    send(response, 200, JSON.stringify({ result: await service.uploads.add(body, leaving.signal) }), JSON_HEADERS);
  } catch (error) {
    send(response, 400, refusal(error), JSON_HEADERS);
  }
}

async function serveFile(request: IncomingMessage, response: ServerResponse, { saving }: Handlers): Promise<void> {
  try {
    await sendAttachment(request, response, saving.pathFor(new URLSearchParams(request.url?.split("?")[1])));
  } catch (error) {
    if (response.headersSent) response.destroy();
    else send(response, 404, toFault(error).message);
  }
}

/** Gives undefined as soon as the body is too long. The rest is read and dropped, so that the sender sees our answer. */
function readBody(request: IncomingMessage, maxBytes: number): Promise<Buffer | undefined> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let length = 0;
    request.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length > maxBytes) resolve(undefined);
      else chunks.push(chunk);
    });
    request.on("end", () => resolve(Buffer.concat(chunks)));
  });
}
