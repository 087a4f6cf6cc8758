import { originOf } from "@dl/paths-errors";
import type { Flow, Transport, TransportContext } from "../transport.js";
import type { Habits } from "./habits.js";

/** FTP and FTPS. All else in this folder loads with the first request. */
export function createFtpTransport(context: TransportContext): Transport {
  const loading = import("./request.js");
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
          void loading.then(({ FtpRequest }) => {
            if (!isStopped) flow = new FtpRequest(context, { url, terms, habits, ask }, sink);
          });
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
