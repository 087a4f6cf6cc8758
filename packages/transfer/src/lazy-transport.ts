import { originOf, parseDownloadUrl, toDownloadError } from "@dl/paths-errors";
import type { LinkRequest, QueuedRequest } from "./queued-request.js";
import type { Flow, Sink, Transport, TransportContext } from "./transport.js";

type RequestClass<Quirks> = new (
  context: TransportContext,
  asked: LinkRequest<Quirks>,
  sink: Sink,
) => QueuedRequest<Quirks>;

/** The links of a transport that has no redirects, and whose code may still be loading. */
export function lazyLinks<Quirks>(
  context: TransportContext,
  loading: Promise<RequestClass<Quirks>>,
  newQuirks: () => Quirks,
): Transport["link"] {
  const quirksByOrigin = new Map<string, Quirks>();
  return (url, terms) => {
    const quirks = quirksByOrigin.get(originOf(url)) ?? newQuirks();
    quirksByOrigin.set(originOf(url), quirks);
    const host = context.hosts.of(url);
    return {
      servingHost: host,
      open(ask, sink) {
        let flow: Flow | undefined;
        let isStopped = false;
        const start = async (): Promise<void> => {
          const [Request, given] = [await loading, await terms.authorize?.(url.href)];
          const asked = { url: given ? parseDownloadUrl(given.url) : url, terms, quirks, ask };
          if (isStopped) return;
          const request = new Request(context, asked, sink);
          flow = request;
          request.enqueue();
        };
        start().catch(
          (error) => isStopped || sink.onFault({ error: toDownloadError(error), phase: "status", url, host }),
        );
        return {
          get paused() {
            return flow?.paused ?? false;
          },
          get streams() {
            return flow?.streams;
          },
          holdUntil: (ready) => flow?.holdUntil(ready),
          stop() {
            isStopped = true;
            flow?.stop();
          },
        };
      },
    };
  };
}
