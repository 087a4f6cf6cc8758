import { SMALL_FILE_BYTES } from "@dl/part-writer/internal";
import type { Host } from "../budget/host.js";
import { soon } from "../clock.js";
import type { Download } from "../download/download.js";
import type { LaneContext, Lanes } from "./lanes.js";

/** A test takes a round trip, so it pays only where files wait for so many. */
const LEAST_ROUNDS_WAITING = 3;
/** A test may have failed by chance, so another follows after so many files, and more rarely each time. */
const RETEST = { firstFiles: 32, factor: 8 };

/** Finds out whether a host's links work twice, by asking again for one that has been served and has nothing to lose. */
export class LinkTests {
  readonly #counts = new WeakMap<Host, { files: number; dueAfter: number }>();
  readonly #open = new Set<() => void>();

  constructor(
    private readonly around: LaneContext,
    private readonly lanes: Lanes,
    private readonly onEnd: (host: Host) => void,
  ) {}

  /** A test takes the place of the file that it asks for, so that it never makes a crowd itself. */
  sawLaneReturned(download: Download, host: Host): void {
    if (host.isTestingLink || !this.lanes.awaitsLinkTest(host)) return;
    const url = download.isWhole && download.mirrors.find((each) => each.host === host && each.record.hasAnswered)?.url;
    if (!url || host.waitingTasks < LEAST_ROUNDS_WAITING * host.limit.modest) return;
    const count = this.#counts.get(host) ?? { files: 0, dueAfter: 0 };
    this.#counts.set(host, count);
    if (count.files++ < count.dueAfter) return;
    count.dueAfter = RETEST.factor * count.dueAfter || RETEST.firstFiles;
    this.#ask(host, url, download);
  }

  stop(): void {
    for (const close of this.#open) close();
  }

  /**
   * Not with HEAD, which a server may answer for a link that it would not serve. The length tells the file from a 200
   * that says that the link is used, so a body is read only where none is stated, and never far.
   */
  #ask(host: Host, url: URL, download: Download): void {
    const { clock, transports } = this.around;
    const servedBytes = download.progress().bytes;
    let bytes = 0;
    const close = (): void => {
      flow.stop();
      cancelAlarm();
      if (this.#open.delete(close)) host.isTestingLink = false;
    };
    const end = (length?: number): void => {
      close();
      if (length === servedBytes) host.path.sawLinkRepeated();
      this.onEnd(host);
    };
    const cancelAlarm = clock.alarm(clock.now() + download.terms.timeoutMs, () => end());
    const link = transports.for(url.protocol).link(url, download.terms);
    const flow = link.open(
      { kind: "file" },
      {
        onSent() {},
        onReply({ version: { size } }) {
          // A body that came with its head is read first, which keeps the connection.
          if (size !== undefined) soon(() => end(size));
        },
        onData(chunk) {
          bytes += chunk.length;
          if (bytes > SMALL_FILE_BYTES) end();
        },
        onEnd: () => end(bytes),
        onFault: () => end(),
      },
    );
    this.#open.add(close);
    host.isTestingLink = true;
  }
}
