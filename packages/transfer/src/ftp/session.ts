import type { Socket } from "node:net";
import { DownloadError, errnoOf } from "@dl/paths-errors";
import type { Access } from "../access/access.js";
import { type Endpoint, endpointOf } from "../access/endpoint.js";
import type { Login } from "../access/login.js";
import type { Carrier, Line } from "../budget/line.js";
import { asksForTls, isPositive, portIn, refusal } from "./answers.js";
import { type Answer, Control } from "./control.js";
import type { DataStream } from "./data-stream.js";
import { type FtpFeatures, logIn, setUp } from "./log-in.js";
import type { FtpQuirks } from "./quirks.js";
import { SessionTls } from "./tls.js";

/** A second, counted in steps so that a pause of our own is not held against the server. */
const LAST_WORD = { steps: 10, stepMs: 100 };
const LONGEST_IDLE_MS = 10_000;

/** One login to a server. With its data connection, it counts as one connection. */
export class FtpSession implements Carrier {
  /** How far it has come. */
  stage: "connecting" | "connected" | "ready" = "connecting";
  features: FtpFeatures = { home: undefined, takesRest: false, protectsData: false };
  /** It has left the folder that it started in. */
  hasMoved = false;
  /** It is opening a data connection. */
  isDialing = false;
  readonly #closing = new AbortController();
  readonly #endpoint: Endpoint;
  readonly #tls: SessionTls;
  #control: Control | undefined;
  #data: Socket | undefined;
  #passive: Promise<Answer> | undefined;
  /** The server's last word on the latest transfer. */
  #final: Promise<Answer> | undefined;
  /** Whether the server closed that transfer itself, after all of its bytes. */
  #hasEnded = false;
  #idleTimer: NodeJS.Timeout | undefined;

  constructor(
    private readonly url: URL,
    private readonly login: Login | undefined,
    private readonly access: Access,
    private readonly quirks: FtpQuirks,
    private readonly line: Line,
  ) {
    this.#endpoint = endpointOf(url);
    this.#tls = new SessionTls(this.#endpoint, access.trust, this.#closing.signal);
  }

  get connected(): boolean {
    return this.stage === "ready" && this.#control?.isOpen === true;
  }

  get isAhead(): boolean {
    return this.#control?.isAhead ?? false;
  }

  serves(url: URL, login: Login | undefined): boolean {
    const { user, password } = this.login ?? {};
    return url.protocol === this.url.protocol && login?.user === user && login?.password === password;
  }

  ask(commands: string[]): Promise<Answer[]> {
    return Promise.all(commands.map((command) => this.#send(command)));
  }

  /** `wantsData` saves a round trip, by asking for the first data port at once. */
  async logIn(wantsData: boolean): Promise<void> {
    const { url, login, quirks } = this;
    const visit = { url, login, quirks, tls: this.#tls, connect: () => this.#connect() };
    const control = await this.access.trust.withSystemStore(() => logIn(visit));
    const settingUp = setUp(control, url);
    if (wantsData) this.#passive = this.#askForPort();
    this.features = await settingUp;
    this.stage = "ready";
  }

  /** See `Conversation`. */
  async begin(commands: string[]): Promise<{ answers: Answer[]; stream: DataStream | undefined }> {
    this.#data?.destroy();
    this.#final = undefined;
    this.#hasEnded = false;
    const dialing = this.#dialData(await this.#dataPort());
    // A server that is in no hurry may need the connection to be there first.
    if (this.quirks.needsLockstep) await dialing;
    const [answers, socket] = await Promise.all([this.ask(commands), dialing]);
    const answer = answers.at(-1) as Answer;
    // It gives files only over TLS.
    if (!this.#control?.isSecure && asksForTls(answer, "transfer")) {
      this.quirks.upgrades = true;
      this.close();
      throw new DownloadError("network", `${this.url.host} asks for TLS.`);
    }
    // Some servers say nothing before 226 when there is nothing to send.
    const final = answer.final ?? (isPositive(answer) ? Promise.resolve(answer) : undefined);
    this.#final = final;
    const sawEnd = (): void => {
      this.#hasEnded = true;
    };
    return { answers, stream: final && { socket, final, sawEnd } };
  }

  /** For a session that has been taken from its line. */
  wake(): void {
    clearTimeout(this.#idleTimer);
    this.#final = undefined;
    this.#control?.socket.ref();
  }

  /** Returns it to its line, at once or when the server has heard the end of its transfer. */
  giveBack(): void {
    const control = this.#control;
    const leave = (isClean: boolean): void => {
      // With no home to build paths on, they would start in the folder that was listed.
      if (!isClean || this.isDialing || (this.hasMoved && !this.features.home)) this.close();
      this.#idleTimer = setTimeout(() => this.line.drop(this), LONGEST_IDLE_MS).unref();
      this.line.giveBack(this);
    };
    control?.socket.unref();
    // Closing the data connection ends a transfer on every server, which ABOR does not, and it gets one reply.
    this.#data?.destroy();
    if (!this.#final || control?.isQuiet) return leave(control?.isQuiet === true);
    const settling = this.#awaitLastWord(this.#final);
    // Servers hold that reply until they know that we have the last byte. The next command need not wait for it.
    if (this.#hasEnded) leave(true);
    else void settling.then(() => leave(true));
  }

  close(): void {
    this.#closing.abort();
    this.#control?.close();
    this.#data?.destroy();
  }

  #send(command: string): Promise<Answer> {
    return (this.#control as Control).send(command);
  }

  async #connect(): Promise<{ control: Control; greeting: Answer }> {
    const { url, quirks } = this;
    this.#control?.close();
    let socket = await this.access.dial(url, this.#endpoint, this.#closing.signal);
    this.stage = "connected";
    if (url.protocol === "ftps:" && !quirks.upgrades) {
      try {
        socket = await this.#tls.shakeHands(socket);
      } catch (error) {
        // It greeted us in the clear: ftps:// is also written for servers that start TLS on request.
        if (!/WRONG_VERSION|PACKET_LENGTH/.test(errnoOf((error as Error).cause) ?? "")) throw error;
        quirks.upgrades = true;
        return this.#connect();
      }
    }
    const control = new Control(socket, !quirks.needsLockstep, () => this.line.drop(this));
    this.#control = control;
    if (this.#closing.signal.aborted) control.close();
    const greeting = await ((await control.greeting).final ?? control.greeting);
    if (greeting.code > 0) this.line.host.reach.sawAnswer();
    return { control, greeting };
  }

  async #dataPort(): Promise<number> {
    let answer = await (this.#passive ?? this.#askForPort());
    this.#passive = undefined;
    if (answer.code >= 500) {
      this.quirks.needsPasv = !this.quirks.needsPasv;
      answer = await this.#askForPort();
    }
    const port = portIn(answer);
    if (port) return port;
    throw refusal(answer, { host: this.url.host, step: "other" });
  }

  async #dialData(port: number): Promise<Socket> {
    const { url, access } = this;
    // The very machine that we are logged in to, which its name may not lead to again.
    const hostname = (!access.isProxied(url) && this.#control?.socket.remoteAddress) || this.#endpoint.hostname;
    const { needsPasv } = this.quirks;
    this.isDialing = true;
    try {
      this.#data = await access.dial(
        url,
        { hostname, port, authority: `${url.hostname}:${port}` },
        this.#closing.signal,
      );
    } catch (error) {
      if (!this.#closing.signal.aborted) this.quirks.needsPasv = !needsPasv;
      throw error;
    }
    this.isDialing = false;
    this.#data.on("error", () => {});
    // The server shakes hands only once it has taken the command, so that cannot be waited for.
    if (this.features.protectsData) this.#data = await this.#tls.start(this.#data);
    if (this.#closing.signal.aborted) this.#data.destroy();
    return this.#data;
  }

  /** After a long transfer, a router may have forgotten the control connection. */
  async #awaitLastWord(final: Promise<Answer>): Promise<void> {
    let steps = 0;
    const timer = setInterval(() => ++steps === LAST_WORD.steps && this.close(), LAST_WORD.stepMs).unref();
    const { code } = await final;
    clearInterval(timer);
    // Any other is the answer to a later command.
    if (code !== 226 && code !== 250 && code < 400) this.close();
  }

  #askForPort(): Promise<Answer> {
    return this.#send(this.quirks.needsPasv ? "PASV" : "EPSV");
  }
}
