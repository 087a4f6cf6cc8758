import type { ChildProcessWithoutNullStreams } from "node:child_process";
import type { Socket } from "node:net";
import { DownloadError, errnoOf, originOf, toDownloadError } from "@dl/paths-errors";
import type { Line, SharedCarrier } from "../budget/line.js";
import type { Clock } from "../clock.js";
import { type Field, notSftp, type Packet, PacketReader, packetOf, REQUESTS, VERSION } from "./packets.js";
import { ReadWindow } from "./read-window.js";
import { errorOf, MASTER_IS_FULL, type SshDestination, sshIsMissing, startSsh, stopSsh } from "./ssh.js";

const LONGEST_IDLE_MS = 15_000;
/** How long the last words of `ssh` are waited for, since a proxy command may hold its output open. */
const LAST_WORDS_MS = 500;
const PRINTED_LENGTH = 4000;
/** Any other exit status of `ssh` is that of the server's program. */
const SSH_FAILED = 255;
/** A session that owes an answer and has been silent for longer than both is not worth another request. */
const DEAD = { ms: 1000, roundTrips: 4 };

export const loginKeyOf = ({ url, user }: SshDestination): string => `${user}@${originOf(url)}`;

/** One `ssh` process. Any number of requests may be under way on it, and the server answers them in any order. */
export class SftpSession implements SharedCarrier {
  readonly key: string;
  readonly window = new ReadWindow();
  /** Rejects with the reason why it could not log in. */
  readonly ready: Promise<void>;
  isReady = false;
  isRetiring = false;
  /** Those that use it now, and how many of them are too large to have company. */
  users = 0;
  largeUsers = 0;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #waiting = new Map<number | undefined, { resolve(packet: Packet): void; reject(error: Error): void }>();
  #nextId = 0;
  #heardAtMs: number;
  #ending: DownloadError | undefined;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    destination: SshDestination,
    private readonly line: Line,
    private readonly clock: Clock,
    private readonly depth: () => number,
    private readonly login: { readonly isOpen: boolean },
  ) {
    this.key = loginKeyOf(destination);
    this.#heardAtMs = clock.now();
    this.#child = startSsh(destination);
    this.#listen(destination);
    this.ready = this.#send(undefined, packetOf(REQUESTS.init, [VERSION])).then((greeting) => {
      while (greeting.hasMore) if (`${greeting.bytes()}` === "limits@openssh.com") this.window.allowLargeReads();
      this.isReady = true;
      line.host.reach.sawAnswer();
      line.serveSoon();
    });
    this.ready.catch(() => {});
  }

  get connected(): boolean {
    return this.#ending === undefined;
  }

  /** It was refused, or the server ended it once it had logged in, as a limit on logins does. No network is at fault. */
  get wasTurnedAway(): boolean {
    const isServersStatus = (this.#child.exitCode ?? SSH_FAILED) !== SSH_FAILED;
    return !this.isReady && (this.#ending?.retryable === false || isServersStatus);
  }

  get room(): number {
    const isOpen = this.isReady && this.connected && !this.isRetiring && this.largeUsers === 0;
    return isOpen ? this.depth() - this.users : 0;
  }

  /** For how long it has owed an answer and sent nothing. */
  get silentMs(): number {
    return this.#waiting.size > 0 ? this.clock.now() - this.#heardAtMs : 0;
  }

  /** Rejects only if the session ends, which need not be waited for. */
  ask(type: keyof typeof REQUESTS, ...fields: Field[]): Promise<Packet> {
    const id = this.#nextId++ >>> 0;
    const answer = this.#send(id, packetOf(REQUESTS[type], [id, ...fields]));
    answer.catch(() => {});
    return answer;
  }

  /** For a request that it has been given to. */
  enter(): void {
    if (this.users++ > 0) this.line.host.extraStreams++;
    clearTimeout(this.#idleTimer);
  }

  leave(): void {
    const deadAfterMs = Math.max(DEAD.ms, DEAD.roundTrips * this.line.host.path.roundTripMs);
    if (--this.users > 0) {
      this.line.host.extraStreams--;
      return this.line.serveSoon();
    }
    if (this.isReady && this.silentMs > deadAfterMs) this.close();
    this.isRetiring = false;
    this.#idleTimer = setTimeout(() => this.line.drop(this), LONGEST_IDLE_MS).unref();
    this.line.giveBack(this);
  }

  close(reason = new DownloadError("network", "The SFTP session was closed.")): void {
    if (this.#ending) return;
    this.#ending = reason;
    stopSsh(this.#child);
    for (const { reject } of this.#waiting.values()) reject(reason);
    this.#waiting.clear();
    this.line.drop(this);
  }

  #send(id: number | undefined, packet: Buffer): Promise<Packet> {
    if (this.#ending) return Promise.reject(this.#ending);
    const { stdin } = this.#child;
    if (this.#waiting.size === 0) this.#heardAtMs = this.clock.now();
    // Requests that are made together go in one write.
    if (!stdin.writableCorked) {
      stdin.cork();
      setImmediate(() => stdin.uncork());
    }
    stdin.write(packet);
    return new Promise((resolve, reject) => this.#waiting.set(id, { resolve, reject }));
  }

  #listen(destination: SshDestination): void {
    const child = this.#child;
    const reader = new PacketReader();
    let printed = "";
    const end = (): void => this.close(errorOf(printed, destination));
    child.on("error", (error) =>
      this.close(errnoOf(error) === "ENOENT" ? sshIsMissing(error) : toDownloadError(error)),
    );
    child.on("close", end).on("exit", () => setTimeout(end, LAST_WORDS_MS).unref());
    child.stdin.on("error", () => {});
    child.stderr.on("data", (chunk) => {
      printed = (printed + chunk).slice(-PRINTED_LENGTH);
      // `ssh` would go on to log in by itself, and fail where the master was opened with a password or a code.
      if (!this.isReady && MASTER_IS_FULL.test(printed) && this.login.isOpen) end();
    });
    child.stdout.on("data", (chunk: Buffer) => {
      this.#heardAtMs = this.clock.now();
      // What it printed on the way in does not explain a later end.
      if (!this.isReady) printed = "";
      try {
        for (const packet of reader.read(chunk)) this.#take(packet);
      } catch (error) {
        this.close(toDownloadError(error));
      }
    });
    // The engine's clock keeps the process alive while there is work, and `ssh` ends when its input does.
    for (const handle of [child, child.stdin, child.stdout, child.stderr]) (handle as Socket).unref();
  }

  #take(packet: Packet): void {
    const waiter = this.#waiting.get(packet.id);
    if (!waiter) throw notSftp();
    this.#waiting.delete(packet.id);
    waiter.resolve(packet);
  }
}
