import { createHash, timingSafeEqual } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { isGuessable } from "../secret.js";
import { RpcError } from "./rpc-error.js";

const FREE_GUESSES = 3;
const GUESS_MS = 1000;

const UNAUTHORIZED = new RpcError("Unauthorized");
const TOO_MANY = new RpcError("Too many wrong secrets have come from this address. Try again in a moment.");
const GUESSABLE = new RpcError(
  "This server's secret is too easy to guess, so other web pages may not call it. Use 24 or more random characters.",
);

/** One connection. It is `trusted` from its first call with the right secret. */
export interface Caller {
  address: string;
  trusted: boolean;
  /** A web page other than ours, which may be any site that the user has open. */
  isForeignPage: boolean;
}

/** Rejects unless the token is `token:` and the secret. */
export type Admit = (token: unknown) => Promise<void>;

/** Gives the check for the calls of one message. */
export type Gate = (caller: Caller) => Admit;

/** Where other machines can call, a message counts as one guess however many calls it holds, and guesses are slowed. */
export function createGate(secret: string, isExposed: boolean): Gate {
  const expected = digest(`token:${secret}`);
  const admitsPages = !isGuessable(secret);
  // Digests have one length, so the comparison reveals neither the secret's characters nor how many there are.
  const isRight = (token: string): boolean => timingSafeEqual(digest(token), expected);
  const guess = slowGuesses(isRight);

  return (caller) => {
    let firstGuess: Promise<boolean> | undefined;
    return async (token) => {
      // Before the comparison, so that a right guess looks like a wrong one.
      if (caller.isForeignPage && !admitsPages) throw GUESSABLE;
      if (typeof token !== "string") throw UNAUTHORIZED;
      if (isExposed && !caller.trusted) {
        firstGuess ??= guess(caller.address, token);
        if (!(await firstGuess)) throw UNAUTHORIZED;
      }
      if (!isRight(token)) throw UNAUTHORIZED;
      caller.trusted = true;
    };
  };
}

/**
 * After a few wrong guesses, an address gets one a second. A right guess waits too, or its speed would give it away.
 * Repeating a wrong one costs nothing, so that a client with an old secret does not lock out its neighbours.
 */
function slowGuesses(isRight: (token: string) => boolean): (address: string, token: string) => Promise<boolean> {
  const guessers = new Map<string, { dueAt: number; recent: string[] }>();
  const waitOf = (address: string): number => (guessers.get(address)?.dueAt ?? 0) - performance.now();

  return async (address, token) => {
    const mark = digest(token).toString("hex");
    if (guessers.get(address)?.recent.includes(mark)) return false;
    // A timer can fire a little early.
    if (waitOf(address) > 0) await sleep(waitOf(address) + 5);
    if (waitOf(address) > 0) throw TOO_MANY;
    if (isRight(token)) return true;

    const forgivenAt = performance.now() - FREE_GUESSES * GUESS_MS;
    const { dueAt = forgivenAt, recent = [] } = guessers.get(address) ?? {};
    guessers.delete(address);
    for (const [oldest, guesser] of guessers) {
      if (guesser.dueAt > forgivenAt) break;
      guessers.delete(oldest);
    }
    guessers.set(address, {
      dueAt: Math.max(dueAt, forgivenAt) + GUESS_MS,
      recent: [...recent.slice(-FREE_GUESSES), mark],
    });
    return false;
  };
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}
