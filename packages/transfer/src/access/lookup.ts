import dns, { type LookupAddress } from "node:dns";
import { readFile } from "node:fs/promises";
import { errnoOf } from "@dl/paths-errors";

const SCOUT_TIMEOUT_MS = 2000;
const HOSTS_FILE =
  process.platform === "win32" ? `${process.env.SystemRoot}\\System32\\drivers\\etc\\hosts` : "/etc/hosts";

/** These belong to the process, as its thread pool does. */
const running = new Map<string, Promise<LookupAddress[]>>();
const waiting = new Map<() => void, string>();
let unvouchedCount = 0;
let hostsFileWords: Promise<Set<string>> | undefined;

/**
 * Asks the system for a name's addresses, without letting dead names hold up live ones.
 *
 * The system's lookup cannot be cancelled, and holds a thread for 10 s or more when a name's servers are silent. libuv
 * keeps half of its threads from lookups, so the disk never waits. Of the other half, names that nothing vouches for
 * get half. The rest wait for one of those, or until a plain DNS query, which needs no thread, shows that the name is
 * answered. The addresses always come from the system, so that the hosts file and a VPN's rules apply.
 */
export function lookUp(hostname: string, signal: AbortSignal): Promise<LookupAddress[]> {
  if (running.has(hostname)) return askSystem(hostname);
  const threads = Number(process.env.UV_THREADPOOL_SIZE) || 4;
  if (unvouchedCount < Math.max(1, Math.floor(threads / 4))) return askUnvouched(hostname);
  return new Promise((resolve, reject) => {
    const scout = new dns.promises.Resolver({ timeout: SCOUT_TIMEOUT_MS, tries: 2 });
    const leave = (): boolean => {
      scout.cancel();
      return waiting.delete(takeTurn);
    };
    const takeTurn = (): unknown => leave() && resolve(askUnvouched(hostname));
    waiting.set(takeTurn, hostname);
    signal.addEventListener("abort", () => leave() && reject(signal.reason));
    const vouch = (isQuick: boolean): unknown => isQuick && leave() && resolve(askSystem(hostname));
    void isLocal(hostname).then(vouch);
    void isAnswered(hostname, scout).then(vouch);
  });
}

export function isLookingUp(hostname: string): boolean {
  return running.has(hostname) || [...waiting.values()].includes(hostname);
}

function askSystem(hostname: string): Promise<LookupAddress[]> {
  const lookup =
    running.get(hostname) ?? dns.promises.lookup(hostname, { all: true }).finally(() => running.delete(hostname));
  running.set(hostname, lookup);
  return lookup;
}

async function askUnvouched(hostname: string): Promise<LookupAddress[]> {
  unvouchedCount++;
  try {
    return await askSystem(hostname);
  } finally {
    unvouchedCount--;
    const [next] = waiting.keys();
    next?.();
  }
}

async function isLocal(hostname: string): Promise<boolean> {
  hostsFileWords ??= readFile(HOSTS_FILE, "latin1").then(
    (text) => new Set(text.toLowerCase().replace(/#.*/g, "").split(/\s+/)),
    () => new Set(),
  );
  return hostname === "localhost" || (await hostsFileWords).has(hostname);
}

/** That there is no such name is an answer too, which the system will get as quickly. */
async function isAnswered(hostname: string, scout: dns.promises.Resolver): Promise<boolean> {
  try {
    scout.setServers(dns.promises.getServers());
    await scout.resolve4(hostname);
    return true;
  } catch (error) {
    return errnoOf(error) === dns.NOTFOUND || errnoOf(error) === dns.NODATA;
  }
}
