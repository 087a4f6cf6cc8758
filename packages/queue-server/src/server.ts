import { resolve } from "node:path";
import { toDownloadError } from "@dl/paths-errors";
import {
  openQueueRunner,
  type QueueEvent,
  type QueueRunner,
  type QueueRunnerOptions,
  type RunSummary,
} from "@dl/queue-runner";
import { addingMethods } from "./aria2/adding.js";
import { controlMethods } from "./aria2/control.js";
import { downloadOptionMethods } from "./aria2/download-options.js";
import { trackDownloads } from "./aria2/downloads.js";
import { openGlobalOptions } from "./aria2/global-options.js";
import type { StoredSetting } from "./aria2/names.js";
import { readingMethods } from "./aria2/reading.js";
import { folderOf } from "./aria2/status.js";
import { openFolder } from "./folder.js";
import { RPC_NAME } from "./http/guards.js";
import { openListener } from "./http/listener.js";
import { type ReachOptions, reachOf } from "./http/reach.js";
import { createRequestListener } from "./http/requests.js";
import { createSockets } from "./http/sockets.js";
import { loadCredentials, type TlsFiles } from "./http/tls.js";
import { createDispatcher } from "./rpc/dispatcher.js";
import { createGate } from "./rpc/gate.js";
import { notification } from "./rpc/messages.js";
import { loadSecret, pageUrlOf, requireStrong } from "./secret.js";
import { viewMethods } from "./view/methods.js";
import { createSaving } from "./view/saving.js";
import { createUploads } from "./view/uploads.js";

/** Where aria2's clients look unless told otherwise. */
const DEFAULT_PORT = 6800;

export interface QueueServerOptions extends Omit<QueueRunnerOptions, "stayOpen">, ReachOptions {
  /** The only folder that calls may write in. It is made if it is missing. */
  dir: string;
  /** Default 6800; 0 takes any free port. */
  port?: number;
  /** Serve HTTPS rather than HTTP. */
  tls?: TlsFiles;
  /** Holds the secret that every call must give, and is made if it is missing. Default `<queue file>.secret`. */
  secretFile?: string;
  /** The settings that win over what the page or a client has stored. Default: those that are given here. */
  fixed?: readonly StoredSetting[];
  /** Hears every event of the queue's runner. */
  onEvent?: (event: QueueEvent) => void;
}

export interface QueueServer {
  port: number;
  /** The address for aria2's clients, which may also open it as a WebSocket. */
  rpcUrl: string;
  /** The same as other machines would write it, when it listens beyond loopback. */
  networkUrls: string[];
  /** Opens the page signed in. */
  pageUrl: string;
  secret: string;
  secretFile: string;
  /** Stops downloading and listening. Unfinished items stay queued, with their partials. */
  stop(): Promise<RunSummary>;
  /** Resolves once stopped: by `stop()`, `signal`, a client's `shutdown`, or the error in the summary. */
  finished: Promise<RunSummary>;
}

/** Works a queue file, which is made if it is missing, and serves it. Rejects with a `DownloadError`. */
export async function serveQueue(queueFile: string, options: QueueServerOptions): Promise<QueueServer> {
  const { dir, port, listen, allowHosts, tls, secretFile, fixed, onEvent, ...runnerOptions } = options;
  const ownFiles = [options.ownFiles, secretFile, tls?.certFile, tls?.keyFile].flatMap((file) => file ?? []);
  const runner = await openQueueRunner(queueFile, { ...runnerOptions, ownFiles, stayOpen: true });
  if (onEvent) runner.subscribe(onEvent);
  try {
    return await expose(runner, queueFile, options);
  } catch (error) {
    await runner.stop();
    throw toDownloadError(error);
  }
}

async function expose(runner: QueueRunner, queueFile: string, options: QueueServerOptions): Promise<QueueServer> {
  const folder = openFolder(options.dir, queueFile);
  // A download can wait for days. Throwing here fails it, before anything is written.
  runner.subscribe((event) => {
    if (event.type !== "transfer" || event.event.type !== "start") return;
    const item = runner.get(event.event.transfer.job.context.id);
    if (item && "confined" in item) folder.recheck(folderOf(runner, item));
  });
  const given: Partial<Record<StoredSetting, unknown>> = { ...options, ...options.torrents };
  const global = openGlobalOptions(
    runner,
    folder,
    (name) => options.fixed?.includes(name) ?? given[name] !== undefined,
  );
  const secretFile = resolve(options.secretFile ?? `${queueFile}.secret`);
  const secret = await loadSecret(secretFile);
  const reach = reachOf(options);
  if (reach.isExposed) requireStrong(secret, secretFile);
  const credentials = options.tls && (await loadCredentials(options.tls));
  const downloads = trackDownloads(runner, (name, gid) => sockets.broadcast(notification(name, gid)));
  const saving = createSaving(runner, downloads, folder.root, secret);
  const uploads = createUploads(runner, global, folder);
  const methods = {
    ...readingMethods(runner, downloads),
    ...controlMethods(runner, downloads),
    ...addingMethods(runner, downloads, global),
    ...downloadOptionMethods(runner, downloads, folder),
    ...global.methods,
    ...viewMethods(runner, downloads, { saving, uploads, global }, folder.root),
  };
  const service = {
    reach,
    gate: createGate(secret, reach.isExposed),
    dispatch: createDispatcher(methods),
    uploads,
    saving,
  };
  const sockets = createSockets(service);
  const binding = { address: reach.address, port: options.port ?? DEFAULT_PORT, credentials };
  const { port, close } = await openListener(binding, createRequestListener(service), sockets);
  const finished = runner.finished.finally(close);
  const rpcUrlAt = (host: string): string => `${credentials ? "https" : "http"}://${host}:${port}/${RPC_NAME}`;
  const rpcUrl = rpcUrlAt(reach.localHost);
  return {
    port,
    rpcUrl,
    networkUrls: reach.otherHosts.map(rpcUrlAt),
    pageUrl: pageUrlOf(rpcUrl, secret),
    secret,
    secretFile,
    stop: () => runner.stop().then(() => finished),
    finished,
  };
}
