import { originOf, parseDownloadUrl, toDownloadError } from "@dl/paths-errors";
import type { Flow, Transport, TransportContext } from "../transport.js";
import type { Habits } from "./habits.js";

/** FTP and FTPS. All else in this folder loads with the first request. */
export function createFtpTransport(context: TransportContext): Transport {
  const loading = import("./request.js").then(({ FtpRequest }) => FtpRequest);
  const habitsByOrigin = new Map<string, Habits>();
  return {
    link(url, terms) {
      const habits = habitsByOrigin.get(originOf(url)) ?? {};
      habitsByOrigin.set(originOf(url), habits);
      return {
        servingHost: context.hosts.of(url),
        open(ask, sink) {
          let flow: Flow | undefined;
          let isStopped = false;
          const host = context.hosts.of(url);
          const start = async (): Promise<void> => {
            const [FtpRequest, given] = [await loading, await terms.authorize?.(url.href)];
            const order = { url: given ? parseDownloadUrl(given.url) : url, terms, habits, ask };
            if (!isStopped) flow = new FtpRequest(context, order, sink);
          };
          start().catch(
            (error) => isStopped || sink.onFault({ error: toDownloadError(error), phase: "status", url, host }),
          );
          return {
            get paused() {
              return flow?.paused ?? false;
            },
            holdUntil: (ready) => flow?.holdUntil(ready),
            stop() {
              isStopped = true;
              flow?.stop();
            },
          };
        },
      };
    },
    depth: () => 1,
  };
}
