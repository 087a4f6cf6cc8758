import { validateHeaderName, validateHeaderValue } from "node:http";
import { isCredentialHeader } from "@dl/paths-errors";
import type { AddressOptions, QueueLimits, QueueRunner } from "@dl/queue-runner";
import { type Rate, rateAt, type Timetable } from "@dl/token-bucket";
import type { DownloadFolder } from "../folder.js";
import { type Methods, method, ok } from "../rpc/method.js";
import { RpcError } from "../rpc/rpc-error.js";
import { transferFields } from "./download-options.js";
import { headersFrom } from "./headers.js";
import { STORED, type StoredSetting } from "./names.js";
import {
  type Aria2Options,
  FIXED_OPTIONS,
  optionsSchema,
  parseCount,
  parseSpeed,
  parseSwitch,
  readOption,
  refuseIgnored,
  refuseUnsupported,
  withoutUndefined,
} from "./options.js";

/** The options that later additions start from. */
const INHERITED = [
  "dir",
  "referer",
  "user-agent",
  "header",
  STORED.fileRate,
  STORED.fileConnections,
  STORED.retries,
  STORED.timeoutSeconds,
  "follow-torrent",
];
const LOGINS = ["http-user", "http-passwd", "ftp-user", "ftp-passwd"];

export interface GlobalOptions {
  /** The fields of a new item with these URLs, from its own options and the global ones. */
  fieldsFor(urls: readonly string[], given?: Aria2Options): AddressOptions;
  /** Whether the URL of a `.torrent` file stands for the torrent. */
  followsTorrents(given?: Aria2Options): boolean;
  /** The total rate that the server was started with, if that is a timetable. */
  timetable: Timetable | undefined;
  methods: Methods;
}

/** Applies what the queue has stored, except for the settings that `isFixed` for this start. */
export function openGlobalOptions(
  runner: QueueRunner,
  folder: DownloadFolder,
  isFixed: (setting: StoredSetting) => boolean,
): GlobalOptions {
  const inherited: Record<string, string | undefined> = {
    dir: folder.root,
    [STORED.fileRate]: "0",
    "follow-torrent": "false",
  };

  const started = runner.limits();

  /** To clear a limit is to go back to the timetable, if there is one. */
  function rateIn(given: Aria2Options, name: "totalRate" | "uploadRate"): Rate | undefined {
    const rate = readOption(given, STORED[name], parseSpeed);
    return rate === 0 ? (timetableIn(started[name]) ?? 0) : rate;
  }

  function fieldsFor(urls: readonly string[], given: Aria2Options = {}): AddressOptions {
    refuseUnsupported(given);
    const options = { ...inherited, ...given, dir: given.dir || inherited.dir };
    return {
      ...folder.confine(options.dir, given.out),
      checkFolder: folder.confine,
      ...transferFields(options, urls),
      headers: { ...headersFrom(inherited, urls[0]), ...headersFrom(given, urls[0]) },
      paused: readOption(given, "pause", parseSwitch),
    };
  }

  function current(): Aria2Options {
    const { maxFiles, connectionsPerHost, totalRate, uploadRate } = runner.limits();
    return {
      ...FIXED_OPTIONS,
      ...inherited,
      [STORED.maxFiles]: maxFiles?.toString(),
      [STORED.connectionsPerHost]: connectionsPerHost?.toString(),
      [STORED.totalRate]: String(rateNow(totalRate)),
      [STORED.uploadRate]: String(rateNow(uploadRate)),
    };
  }

  /** Checks every option before it changes any. */
  function apply(given: Aria2Options): void {
    const limits: QueueLimits = withoutUndefined({
      totalRate: rateIn(given, "totalRate"),
      uploadRate: rateIn(given, "uploadRate"),
      maxFiles: readOption(given, STORED.maxFiles, parseCount),
      connectionsPerHost: readOption(given, STORED.connectionsPerHost, parseCount),
    });
    const defaults = only(given, (name) => INHERITED.includes(name));
    const { rate } = transferFields(defaults, []);
    const dir = given.dir === undefined ? undefined : folder.confine(given.dir).dir;
    runner.setLimits(limits);
    Object.assign(inherited, defaults, withoutUndefined({ dir, [STORED.fileRate]: rate?.toString() }));
  }

  function change(given: Aria2Options): Promise<string> {
    const stored = only(given, (name) => Object.values<string>(STORED).includes(name));
    refuseUnsupported(given);
    checkSharedHeaders(given);
    refuseIgnored(
      only(given, (name) => !INHERITED.includes(name) && !Object.hasOwn(stored, name)),
      current(),
    );
    apply(given);
    Object.assign(settings, stored);
    return ok(runner.saveSettings({ ...settings }));
  }

  const settings = { ...runner.settings() };
  const free = Object.entries(STORED).flatMap(([setting, name]) => (isFixed(setting as StoredSetting) ? [] : name));
  apply(only(settings, (name) => (free as string[]).includes(name)));

  return {
    fieldsFor,
    followsTorrents: (given) => /^(true|mem)$/.test(given?.["follow-torrent"] || inherited["follow-torrent"] || ""),
    timetable: timetableIn(started.totalRate),
    methods: { "aria2.getGlobalOption": current, "aria2.changeGlobalOption": method([optionsSchema], change) },
  };
}

function timetableIn(rate: Rate | undefined): Timetable | undefined {
  return typeof rate === "object" ? rate : undefined;
}

/** In bytes a second; 0 when there is no limit. */
function rateNow(rate: Rate = 0): number {
  return Math.round(rateAt(rate, new Date()));
}

function checkSharedHeaders(given: Aria2Options): void {
  const headers = headersFrom(only(given, (name) => !LOGINS.includes(name)));
  // A bad one would have every later addition refused.
  for (const [name, value] of Object.entries(headers)) {
    validateHeaderName(name);
    validateHeaderValue(name, value);
  }
  const header = Object.keys(headers).find(isCredentialHeader);
  const name = LOGINS.find((each) => given[each]) ?? (header && `${header} header`);
  if (!name) return;
  throw new RpcError(
    `A global ${name} would be sent to every site. Give it with each download, or start the server with --header-for or --netrc.`,
  );
}

function only(options: Aria2Options, isWanted: (name: string) => boolean): Aria2Options {
  return Object.fromEntries(Object.entries(options).filter(([name]) => isWanted(name)));
}
