import type { Socket } from "node:net";
import { FTPContext, FTPError } from "basic-ftp";

/** A server's reply. Its text, like a command's, has one character for each byte. */
export interface Answer {
  /** 0 when the connection ended instead. */
  code: number;
  text: string;
  /** The reply that follows a preliminary one. */
  final?: Promise<Answer>;
}

interface Awaited {
  /** Until it has been sent. */
  command?: string | undefined;
  resolve(answer: Answer): void;
  wasSentAhead?: boolean;
  hasBegun?: boolean;
}

/** A control connection, on which commands may be sent ahead of their answers. No promise of its own rejects. */
export class Control {
  readonly greeting: Promise<Answer>;
  readonly #ftp = new FTPContext(0, "latin1");
  readonly #awaited: Awaited[] = [];
  #ending: Answer | undefined;

  constructor(
    socket: Socket,
    private readonly sendsAhead: boolean,
    private readonly onClose: () => void,
  ) {
    this.greeting = new Promise((resolve) => this.#awaited.push({ resolve }));
    this.socket = socket;
    // One task that never ends hears every reply. basic-ftp's own allow one command at a time.
    void this.#ftp.handle(undefined, (reply) => {
      if (reply instanceof Error && !(reply instanceof FTPError)) this.#end({ code: 0, text: reply.message });
      else this.#hear({ code: reply.code, text: reply.message });
    });
  }

  get socket(): Socket {
    return this.#ftp.socket;
  }

  /** For when TLS has been started over it. */
  set socket(socket: Socket) {
    this.#ftp.socket = socket;
    socket.resume();
  }

  get isSecure(): boolean {
    return "encrypted" in this.socket;
  }

  get isOpen(): boolean {
    return this.#ending === undefined;
  }

  /** Whether every command has had its answer. */
  get isQuiet(): boolean {
    return this.#awaited.length === 0;
  }

  /** Whether a command that was sent ahead is still unanswered. */
  get isAhead(): boolean {
    return this.#awaited.some(({ wasSentAhead }) => wasSentAhead);
  }

  /** Throws for a command with a line break in it. */
  send(command: string): Promise<Answer> {
    if (this.#ending) return Promise.resolve(this.#ending);
    const isDue = this.sendsAhead || this.#awaited.length === 0;
    const wasSentAhead = isDue && this.#awaited.length > 0;
    if (isDue) this.#write(command);
    return new Promise((resolve) =>
      this.#awaited.push({ command: isDue ? undefined : command, resolve, wasSentAhead }),
    );
  }

  close(): void {
    this.#ftp.close();
  }

  #write(command: string): void {
    const { socket } = this;
    // Commands that are sent together share a packet.
    socket.cork();
    process.nextTick(() => socket.uncork());
    this.#ftp.send(command);
  }

  #hear(answer: Answer): void {
    const first = this.#awaited[0];
    // A reply to nothing would be taken for the next command's. It is nearly always a farewell, as 421 is.
    if (!first || answer.code === 421) return this.#end(answer);
    if (answer.code < 200) {
      if (first.hasBegun) return;
      const final = new Promise<Answer>((resolve) => this.#awaited.splice(0, 1, { resolve, hasBegun: true }));
      return first.resolve({ ...answer, final });
    }
    this.#awaited.shift();
    first.resolve(answer);
    const next = this.#awaited[0];
    if (next?.command) this.#write(next.command);
    if (next) next.command = undefined;
  }

  #end(answer: Answer): void {
    if (this.#ending) return;
    this.#ending = answer.code === 421 ? answer : { ...answer, code: 0 };
    this.#ftp.close();
    for (const { resolve } of this.#awaited.splice(0)) resolve(this.#ending);
    this.onClose();
  }
}
