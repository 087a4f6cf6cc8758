import { originOf, parseDownloadUrl, toDownloadError } from "@dl/paths-errors";
import type { Ask, Flow, Sink, Terms, Transport, TransportContext } from "./transport.js";

export interface LazyOrder<Habits> {
  url: URL;
  terms: Terms;
  /** What is remembered of the URL's origin. */
  habits: Habits;
  ask: Ask;
}

type RequestClass<Habits> = new (context: TransportContext, order: LazyOrder<Habits>, sink: Sink) => Flow;

/** The links of a transport that has no redirects, and whose code may still be loading. */
export function lazyLinks<Habits>(
  context: TransportContext,
  loading: Promise<RequestClass<Habits>>,
  newHabits: () => Habits,
): Transport["link"] {
  const habitsByOrigin = new Map<string, Habits>();
  return (url, terms) => {
    const habits = habitsByOrigin.get(originOf(url)) ?? newHabits();
    habitsByOrigin.set(originOf(url), habits);
    const host = context.hosts.of(url);
    return {
      servingHost: host,
      open(ask, sink) {
        let flow: Flow | undefined;
        let isStopped = false;
        const start = async (): Promise<void> => {
          const [Request, given] = [await loading, await terms.authorize?.(url.href)];
          const order = { url: given ? parseDownloadUrl(given.url) : url, terms, habits, ask };
          if (!isStopped) flow = new Request(context, order, sink);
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
