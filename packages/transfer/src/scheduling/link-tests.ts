import type { Host } from "../budget/host.js";
import type { Download } from "../download/download.js";
import type { Version } from "../job.js";
import type { Flow, Link } from "../transport.js";
import type { LaneContext, Lanes } from "./lanes.js";

/** A test takes a round trip, so it pays only where files wait for so many. */
const LEAST_ROUNDS_WAITING = 3;
/** A test may have failed by chance, so another follows after so many files, and more rarely each time. */
const RETEST = { firstFiles: 32, factor: 8 };

/** Finds out whether a host's links work twice, by asking again for one that has been served and has nothing to lose. */
export class LinkTests {
  readonly #counts = new WeakMap<Host, { files: number; dueAfter: number }>();
  readonly #served = new WeakMap<Download, { url: URL; version: Version }>();
  readonly #open = new Map<Flow, Host>();

  constructor(
    private readonly around: LaneContext,
    private readonly lanes: Lanes,
    private readonly onEnd: (host: Host) => void,
  ) {}

  sawReply(download: Download, url: URL, version: Version): void {
    this.#served.set(download, { url, version });
  }

  /** A test takes the place of the file that it asks for, so that it never makes a crowd itself. */
  sawLaneReturned(download: Download, host: Host): void {
    if (host.isTestingLink || !this.lanes.awaitsLinkTest(host)) return;
    const served = download.isWhole && this.#served.get(download);
    if (!served || host.waitingTasks < LEAST_ROUNDS_WAITING * host.limit.modest) return;
    const count = this.#counts.get(host) ?? { files: 0, dueAfter: 0 };
    this.#counts.set(host, count);
    if (count.files++ < count.dueAfter) return;
    count.dueAfter = RETEST.factor * count.dueAfter || RETEST.firstFiles;
    const { url, version } = served;
    this.#ask(host, this.around.transports.for(url.protocol).link(url, download.terms), "facts", version);
  }

  stop(): void {
    for (const [flow, host] of this.#open) this.#close(flow, host);
  }

  /** Many servers refuse HEAD, as for a link that is signed for GET, so the file itself has the last word. */
  #ask(host: Host, link: Link, kind: "facts" | "file", served: Version): void {
    const end = (isSameFile: boolean): void => {
      this.#close(flow, host);
      if (isSameFile) host.path.sawLinkRepeated();
      else if (kind === "facts") this.#ask(host, link, "file", served);
      this.onEnd(host);
    };
    const ignore = (): void => {};
    const flow = link.open(
      { kind },
      {
        onSent: ignore,
        onReply: ({ version }) => end(version.size === served.size && version.tag === served.tag),
        onData: ignore,
        onEnd: ignore,
        onFault: () => end(false),
      },
    );
    this.#open.set(flow, host);
    host.isTestingLink = true;
  }

  #close(flow: Flow, host: Host): void {
    flow.stop();
    this.#open.delete(flow);
    host.isTestingLink = false;
  }
}
