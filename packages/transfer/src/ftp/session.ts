import { once } from "node:events";
import type { Socket } from "node:net";
import { connect as connectTls, type TLSSocket } from "node:tls";
import { DownloadError, errnoOf } from "@dl/paths-errors";
import type { Access } from "../access/access.js";
import { type Endpoint, endpointOf } from "../access/endpoint.js";
import type { Login } from "../access/login.js";
import { describeHandshakeFailure } from "../access/tls-errors.js";
import type { Carrier, Line } from "../budget/line.js";
import { asksForTls, folderIn, isFarewell, isPositive, portIn, refusal } from "./answers.js";
import { type Answer, Control } from "./control.js";
import type { DataStream } from "./data-stream.js";
import { toWire } from "./path.js";

/** What has been learned of one server. */
export interface Habits {
  /** It has offered or demanded TLS after the greeting, so no later connection goes without. */
  upgrades?: boolean;
  /** It loses a command that is sent before the last has been answered. */
  needsLockstep?: boolean;
  /** EPSV is unknown to it, or to a firewall on the way. */
  needsPasv?: boolean;
}

const LAST_WORD_MS = 1000;
const LONGEST_IDLE_MS = 10_000;
const ANONYMOUS: Login = { user: "anonymous", password: "anonymous@" };

/** One login to a server. With its data connection, it counts as one connection. */
export class Session implements Carrier {
  /** How far it has come. */
  stage: "connecting" | "connected" | "ready" = "connecting";
  /** The folder that the login starts in. */
  home: string | undefined;
  takesRest = false;
  /** It has left the folder that it started in. */
  hasMoved = false;
  /** It is opening a data connection. */
  isDialing = false;
  readonly #closing = new AbortController();
  readonly #endpoint: Endpoint;
  #control: Control | undefined;
  #data: Socket | undefined;
  #passive: Promise<Answer> | undefined;
  /** The server's last word on the latest transfer. */
  #final: Promise<Answer> | undefined;
  #idleTimer: NodeJS.Timeout | undefined;
  #protectsData = false;
  /** Servers want each data connection to resume the TLS session of the control connection. */
  #tlsSession: Buffer | undefined;

  constructor(
    private readonly url: URL,
    private readonly login: Login | undefined,
    private readonly access: Access,
    private readonly habits: Habits,
    private readonly line: Line,
  ) {
    this.#endpoint = endpointOf(url);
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
    const { login = ANONYMOUS, habits, url } = this;
    const [user, password] = [toWire(login.user, "The user name"), toWire(login.password, "The password")];
    const isSecret = !/^(anonymous|ftp)$/i.test(user);
    const refuse = (answer: Answer): DownloadError =>
      refusal(answer, { host: url.host, step: "login", secrets: isSecret ? [password, user] : [] });

    await this.#connect();
    const { greeting } = this.#control as Control;
    const greeted = await ((await greeting).final ?? greeting);
    if (greeted.code > 0) this.line.host.reach.sawAnswer();
    if (!isPositive(greeted)) throw refuse(greeted);
    if (!this.#isSecure && (isSecret || habits.upgrades || url.protocol === "ftps:")) await this.#upgrade(refuse);

    const named = this.#send(`USER ${user}`);
    // A real password waits, since the server may be about to say that it would travel in the clear.
    const early = isSecret ? undefined : this.#send(`PASS ${password}`);
    const answer = (await named).code === 331 ? await (early ?? this.#send(`PASS ${password}`)) : await named;
    if (asksForTls(answer) && !this.#isSecure && !isSecret) {
      habits.upgrades = true;
      return this.logIn(wantsData);
    }
    if (!isPositive(answer)) throw refuse(answer);
    await this.#setUp(wantsData);
  }

  /** See `Conversation`. */
  async begin(commands: string[]): Promise<{ answers: Answer[]; stream: DataStream | undefined }> {
    await this.#settle();
    this.#final = undefined;
    const dialing = this.#dialData(await this.#dataPort());
    // A server that is in no hurry may need the connection to be there first.
    if (this.habits.needsLockstep) await dialing;
    const [answers, socket] = await Promise.all([this.ask(commands), dialing]);
    const answer = answers.at(-1) as Answer;
    // Some servers say nothing before 226 when there is nothing to send.
    const final = answer.final ?? (isPositive(answer) ? Promise.resolve(answer) : undefined);
    this.#final = final;
    return { answers, stream: final && { socket, final, settle: () => this.#settle() } };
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
    const leave = (): void => {
      // With no home to build paths on, they would start in the folder that was listed.
      if (!control?.isQuiet || this.isDialing || (this.hasMoved && !this.home)) this.close();
      this.#idleTimer = setTimeout(() => this.line.drop(this), LONGEST_IDLE_MS).unref();
      this.line.giveBack(this);
    };
    control?.socket.unref();
    const settling = this.#settle();
    if (this.#final && !control?.isQuiet) void settling.then(leave);
    else leave();
  }

  close(): void {
    this.#closing.abort();
    this.#control?.close();
    this.#data?.destroy();
  }

  #send(command: string): Promise<Answer> {
    return (this.#control as Control).send(command);
  }

  get #isSecure(): boolean {
    return "encrypted" in (this.#control as Control).socket;
  }

  async #connect(): Promise<void> {
    const { url, habits } = this;
    this.#control?.close();
    let socket = await this.access.dial(url, this.#endpoint, this.#closing.signal);
    this.stage = "connected";
    if (url.protocol === "ftps:" && !habits.upgrades) {
      try {
        socket = await this.#secure(socket);
      } catch (error) {
        // It greeted us in the clear: ftps:// is also written for servers that start TLS on request.
        if (!/WRONG_VERSION|PACKET_LENGTH/.test(errnoOf((error as Error).cause) ?? "")) throw error;
        habits.upgrades = true;
        return this.#connect();
      }
    }
    this.#control = new Control(socket, !habits.needsLockstep, () => this.line.drop(this));
    if (this.#closing.signal.aborted) this.#control.close();
  }

  async #upgrade(refuse: (answer: Answer) => DownloadError): Promise<void> {
    const control = this.#control as Control;
    const answer = await control.send("AUTH TLS");
    if (answer.code === 234 && control.isOpen) {
      control.socket = await this.#secure(control.socket);
      this.habits.upgrades = true;
    } else if (!control.isOpen) throw refuse(isFarewell(answer) ? answer : { code: 0, text: "" });
    else if (this.habits.upgrades) throw this.#noTls("its login");
  }

  async #setUp(wantsData: boolean): Promise<void> {
    const protection = this.#isSecure ? ["PBSZ 0", "PROT P"].map((command) => this.#send(command)) : [];
    // Without this, Windows servers take names to be in their own code page.
    void this.#send("OPTS UTF8 ON");
    const asked = [this.#send("TYPE I"), this.#send("REST 0"), this.#send("PWD")] as const;
    if (wantsData) this.#passive = this.#askForPort();
    const [type, rest, folder] = await Promise.all(asked);
    if (!isPositive(type)) throw refusal(type, { host: this.url.host, step: "other" });
    this.#protectsData = protection[1] !== undefined && isPositive(await protection[1]);
    if (!this.#protectsData && this.url.protocol === "ftps:") throw this.#noTls("its files");
    this.takesRest = rest.code === 350;
    this.home = folderIn(folder);
    this.stage = "ready";
  }

  async #dataPort(): Promise<number> {
    let answer = await (this.#passive ?? this.#askForPort());
    this.#passive = undefined;
    if (answer.code >= 500) {
      this.habits.needsPasv = !this.habits.needsPasv;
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
    const { needsPasv } = this.habits;
    this.isDialing = true;
    try {
      this.#data = await access.dial(
        url,
        { hostname, port, authority: `${url.hostname}:${port}` },
        this.#closing.signal,
      );
    } catch (error) {
      if (!this.#closing.signal.aborted) this.habits.needsPasv = !needsPasv;
      throw error;
    }
    this.isDialing = false;
    this.#data.on("error", () => {});
    // The server shakes hands only once it has taken the command, so that cannot be waited for.
    if (this.#protectsData) this.#data = await this.#startTls(this.#data);
    if (this.#closing.signal.aborted) this.#data.destroy();
    return this.#data;
  }

  /** Closing the data connection ends a transfer on every server, which ABOR does not, and it gets one reply. */
  async #settle(): Promise<void> {
    this.#data?.destroy();
    if (!this.#final || this.#control?.isQuiet) return;
    // After a long transfer, a router may have forgotten the control connection.
    const timer = setTimeout(() => this.close(), LAST_WORD_MS).unref();
    await this.#final;
    clearTimeout(timer);
  }

  #askForPort(): Promise<Answer> {
    return this.#send(this.habits.needsPasv ? "PASV" : "EPSV");
  }

  async #secure(plain: Socket): Promise<TLSSocket> {
    const socket = await this.#startTls(plain);
    try {
      await once(socket, "secureConnect", { signal: this.#closing.signal });
      return socket;
    } catch (cause) {
      socket.destroy();
      throw describeHandshakeFailure(cause, this.#endpoint.authority);
    }
  }

  async #startTls(plain: Socket): Promise<TLSSocket> {
    const trust = await this.access.tlsOptions(this.#endpoint.hostname);
    if (plain.destroyed) throw describeHandshakeFailure({ code: "ECONNRESET" }, this.#endpoint.authority);
    return connectTls({ ...trust, socket: plain, session: this.#tlsSession })
      .on("error", () => {})
      .on("session", (session) => {
        this.#tlsSession = session;
      });
  }

  #noTls(what: string): DownloadError {
    return new DownloadError("tls", `${this.url.host} would not use TLS for ${what}.`, {
      hint: this.url.protocol === "ftps:" ? "If it has no TLS, use ftp:// in place of ftps://." : undefined,
    });
  }
}
