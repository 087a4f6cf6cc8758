// Bearer tokens that a command of the user's prints, and prints again when they expire.
import { exec } from "node:child_process";
import { DownloadError, originOf, printable, redactText } from "@dl/paths-errors";
import type { Authorization } from "@dl/transfer";

const TIMEOUT_MS = 120_000;
/** After a fresh token is refused or the command fails, it is left alone for so long. A server may outlive the cause. */
const REST_MS = 60_000;

interface Token {
  value: Promise<string>;
  /** It replaced one that was refused, and no server has taken it yet. */
  isUnproven: boolean;
  askedAtMs: number;
}

class TokenCommand {
  #token: Token | undefined;

  constructor(private readonly command: string) {}

  async authorize(url: URL): Promise<Authorization> {
    const token = this.#token ?? this.#renew();
    return {
      url: url.href,
      headers: { authorization: `Bearer ${await token.value}` },
      onAccepted() {
        token.isUnproven = false;
      },
      onRefused: ({ status, reason = "" }) => {
        if (status !== 401 && !/token|expire/i.test(reason)) return false;
        if (token !== this.#token) return true;
        if (token.isUnproven && Date.now() - token.askedAtMs < REST_MS) return false;
        this.#renew();
        return true;
      },
    };
  }

  #renew(): Token {
    const token = { value: printedBy(this.command), isUnproven: this.#token !== undefined, askedAtMs: Date.now() };
    const forget = (): void => {
      this.#token = undefined;
    };
    token.value.catch(() => setTimeout(forget, REST_MS).unref());
    this.#token = token;
    return token;
  }
}

/** A run's commands, each for one host or origin. */
export class TokenCommands {
  readonly #byScope = new Map<string, TokenCommand>();

  constructor(commands: ReadonlyMap<string, string>) {
    for (const [scope, command] of commands) this.#byScope.set(scope, new TokenCommand(command));
  }

  /** For a downloader. As with a header, plain http gets a token after an https URL only if it was named as that. */
  readonly authorize = (url: URL, listed: URL): Promise<Authorization> | undefined => {
    const isDowngrade = listed.protocol === "https:" && url.protocol === "http:";
    const scopes = [originOf(url), ...(isDowngrade ? [] : [url.host, `http://${url.host}`])];
    return scopes
      .map((scope) => this.#byScope.get(scope))
      .find(Boolean)
      ?.authorize(url);
  };

  /** Gives the command of one scope to another, for a server that was not known at the start. */
  rebind(from: string, to: string): void {
    const command = this.#byScope.get(from);
    if (!command) return;
    this.#byScope.delete(from);
    if (!this.#byScope.has(to)) this.#byScope.set(to, command);
  }
}

/** No error quotes the command or what it printed as its token, since either may be a secret. */
function printedBy(command: string): Promise<string> {
  return new Promise((resolve, reject) => {
    const fail = (problem: string): void =>
      reject(
        new DownloadError("auth", printable(`The token command ${problem}.`), {
          hint: "It must print one token, and nothing else.",
        }),
      );
    const child = exec(command, { timeout: TIMEOUT_MS, windowsHide: true }, (error, stdout, stderr) => {
      const token = stdout.trim().replace(/^bearer +/i, "");
      const said = redactText(stderr.trim().split("\n")[0] ?? "")
        .slice(0, 200)
        .replace(/\.?\s*$/, "");
      if (error)
        fail(error.killed ? "did not end within 2 minutes" : `failed with status ${error.code}${said && `: ${said}`}`);
      else if (/^[!-~]+$/.test(token)) resolve(token);
      else fail(token ? "printed more than a token" : "printed nothing");
    });
    child.stdin?.end();
  });
}
