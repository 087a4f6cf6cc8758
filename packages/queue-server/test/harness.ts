import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type QueueServerOptions, serveQueue } from "@dl/queue-server";
import {
  gate,
  MiB,
  type Origin,
  onCleanUp,
  startOrigin,
  tempFolder,
  testFile,
  waitFor,
  writeInto,
} from "@dl/test-origin";
import { vi } from "vitest";
import { WebSocket } from "ws";
import { startHub } from "../../sources/test/stand-ins.js";

/** A server on a free port, with an origin to download from. Pass `root` again to restart on the same queue. */
export async function startServer({
  root = tempFolder(),
  ...options
}: Partial<QueueServerOptions> & { root?: string } = {}) {
  const queue = join(root, "queue.json");
  const dir = options.dir ?? join(root, "downloads");
  const origin = await startOrigin();
  const server = await serveQueue(queue, { port: 0, proxy: false, torrents: { dht: false }, ...options, dir });
  onCleanUp(server.stop);
  const token = `token:${server.secret}`;

  const post = (body) =>
    fetch(server.rpcUrl, { method: "POST", body: typeof body === "string" ? body : JSON.stringify(body) });
  async function send(method, params) {
    const { result, error } = await (await post({ jsonrpc: "2.0", id: 1, method, params })).json();
    if (error) throw new Error(error.message);
    return result;
  }
  const call = (method, ...params) => send(method.includes(".") ? method : `aria2.${method}`, [token, ...params]);
  const multicall = (calls) =>
    send("system.multicall", [
      calls.map(([name, ...params]) => ({ methodName: `aria2.${name}`, params: [token, ...params] })),
    ]);
  const until = (gid, wanted) =>
    waitFor(async () => {
      const status = await call("tellStatus", gid);
      return (typeof wanted === "string" ? status.status === wanted : wanted(status)) && status;
    });
  /** Adds a download, and gives its status once it has stopped. */
  const download = async (url, given = {}) =>
    until(await call("addUri", [url].flat(), given), ({ status }) => status === "complete" || status === "error");
  /** Sends a list, a torrent or a Metalink as the page does. */
  async function upload(input, options = {}) {
    const body = new Blob([JSON.stringify(options), "\n", input]);
    const headers = { "x-token": encodeURIComponent(token) };
    const { result, error } = await (
      await fetch(new URL("upload", server.rpcUrl), { method: "POST", headers, body })
    ).json();
    if (error) throw new Error(error.message);
    return result;
  }
  /** Uploads, and takes every file of whatever is offered. */
  async function uploadAll(input, options = {}) {
    const reports = [await upload(input, options)];
    for (const { token, files } of reports[0].choices)
      reports.push(await call("queue.choose", token, "1".repeat(files.length)));
    return {
      added: reports.reduce((sum, { added }) => sum + added, 0),
      skipped: reports.flatMap(({ skipped }) => skipped),
    };
  }
  const rows = async (query = {}) =>
    (await call("queue.view", { filter: "all", search: "", group: "", offset: 0, count: 50, held: [], ...query })).rows;
  const rowWith = (facts) =>
    waitFor(async () =>
      (await rows()).find((row) => Object.entries(facts).every(([name, value]) => row[name] === value)),
    );
  const stored = () => JSON.parse(readFileSync(queue, "utf8")).items;

  return {
    root,
    queue,
    dir,
    origin,
    server,
    token,
    post,
    call,
    multicall,
    until,
    download,
    upload,
    uploadAll,
    rows,
    rowWith,
    stored,
  };
}

/** Makes `hf://team/set` a private model with these files, until the environment is unstubbed. */
export async function startModel(files) {
  const hub = await startHub(files instanceof Map ? files : new Map(Object.entries(files)), { token: "hf_secret" });
  vi.stubEnv("HF_ENDPOINT", hub.url(""));
  vi.stubEnv("HF_TOKEN", "hf_secret");
  vi.stubEnv("HF_HOME", tempFolder());
  return hub;
}

/** A 4 MiB file of which nothing past `held` bytes is sent until `release()`. */
export function heldFile(origin: Origin, path: string, held = 2 * MiB) {
  const file = testFile(4 * MiB);
  const { opened, open } = gate();
  const url = origin.route(path, (exchange) =>
    exchange.send(file, { hold: { afterBytes: Math.max(0, held - (exchange.range?.start ?? 0)), until: opened } }),
  );
  return { file, url, held, release: open };
}

export const PAUSED = { status: "queued", paused: true };
export const FAILED = { status: "failed", error: { code: "not_found", message: "Gone." } };

/** A folder with a queue of these items. Each is done, and named after its index, unless it says otherwise. */
export function queueOf(items) {
  const root = tempFolder();
  const itemAt = (item, index) => ({
    url: `http://127.0.0.1:9/file-${index}`,
    out: `file-${index}`,
    base: "downloads",
    status: "done",
    ...item,
  });
  writeInto(root, "queue.json", JSON.stringify({ items: items.map(itemAt) }));
  return root;
}

export async function openSocket(url: string, options = {}) {
  const socket = new WebSocket(url.replace("http", "ws"), options);
  const messages = [];
  socket.on("message", (data) => messages.push(JSON.parse(String(data))));
  await new Promise((resolve, reject) => socket.on("open", resolve).on("error", reject));
  onCleanUp(() => socket.terminate());
  let lastId = 0;
  function ask(method, params) {
    const id = ++lastId;
    socket.send(JSON.stringify({ id, method, params }));
    return waitFor(() => messages.find((message) => message.id === id));
  }
  return { socket, ask, notifications: () => messages.filter((message) => message.method) };
}
