import type { DownloadError } from "@dl/paths-errors";
import type { Clock } from "../clock.js";
import type { SftpSession } from "./session.js";

/** For so long, one refusal answers for all the files that are waiting. */
const REFUSAL_HOLDS_MS = 2000;
/** From ten unfinished logins on, sshd drops new ones at random, whoever they come from. */
const LOGINS_AT_ONCE = 8;

/** How one user's logins at one server have gone. Servers ban a client whose logins keep failing. */
export class Login {
  #sessions: SftpSession[] = [];
  #refusal: { error: DownloadError; untilMs: number } | undefined;

  constructor(private readonly clock: Clock) {}

  /** Whether a session is in, so that the refusal of another is about their number. */
  get isOpen(): boolean {
    return this.#sessions.some(({ connected, isReady }) => connected && isReady);
  }

  /** A session that must log in before another may try. The first goes alone, so a wrong key fails only once. */
  get ahead(): SftpSession | undefined {
    const starting = this.#sessions.filter(({ connected, isReady }) => connected && !isReady);
    return starting.length >= (this.isOpen ? LOGINS_AT_ONCE : 1) ? starting[0] : undefined;
  }

  get refusal(): DownloadError | undefined {
    return this.#refusal && this.clock.now() < this.#refusal.untilMs ? this.#refusal.error : undefined;
  }

  add(session: SftpSession): SftpSession {
    this.#sessions = [...this.#sessions.filter(({ connected }) => connected), session];
    session.ready.catch((error: DownloadError) => {
      if (!error.retryable && !this.isOpen) this.#refusal = { error, untilMs: this.clock.now() + REFUSAL_HOLDS_MS };
    });
    return session;
  }
}
