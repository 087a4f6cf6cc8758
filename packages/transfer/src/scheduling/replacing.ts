import type { Download } from "../download/download.js";
import type { Reader } from "../download/reader.js";
import { judgeLaggard, LONE_SILENCE_MS, typical } from "./laggards.js";
import { SMALLEST_PIECE } from "./shares.js";
import { extraSources, startPiece } from "./sharing.js";
import type { Survey } from "./survey.js";

type Fault = "silent" | "slow";

/**
 * Moves the work of connections that crawl or have gone silent to new ones.
 *
 * A link may work only once, so a first request is not closed on suspicion: it races its replacement, which goes
 * ahead of any waiting file.
 */
export function replaceLaggards(download: Download, survey: Survey): void {
  const { assembly } = download;
  const suspects = [...assembly.readers].filter((reader) => !reader.paused);
  if (suspects.length === 0 || survey.isThrottled(download)) return;
  // All are judged before any is replaced, which changes the standards.
  for (const [reader, fault] of suspects.map((each) => [each, judge(download, each, survey)] as const)) {
    if (!fault || reader.stopped) continue;
    const isUnanswered = typeof reader.task === "string" && reader.stage === "sent";
    const isRacing = isUnanswered ? assembly.readers.size > 1 : reader.position === reader.end;
    if (isRacing) makeWay(download, reader, survey);
    else if (isUnanswered) askAgain(download, reader, survey);
    else if (assembly.version?.size !== undefined && (!reader.whole || reader === assembly.lead)) {
      replace(download, reader, fault, survey);
    }
  }
}

function judge({ assembly }: Download, reader: Reader, survey: Survey): Fault | undefined {
  const { gauge, source, strikes } = reader;
  const host = source.servingHost;
  const { roundTripMs, setupMs } = host.path;
  const siblings = survey.flowingAt(host);
  const othersFlow = siblings.length > 0 || [...assembly.readers].some((other) => survey.isFlowing(other));
  const silentMs = gauge.silentMs(survey.nowMs);
  // Small files are gone before they can be measured, but their answers show that the host is well.
  const othersWereAnswered = survey.nowMs - host.path.answeredAtMs < silentMs / 2;
  return judgeLaggard(
    {
      answered: reader.stage === "answered",
      silentMs,
      ageMs: gauge.ageMs,
      bytesPerMs: gauge.bytesPerMs,
      remaining: reader.end - reader.position,
      strikes,
    },
    {
      roundTripMs,
      setupMs,
      pauseMs: Math.max(host.path.pause.at(survey.nowMs), host.path.assumedPause.at(survey.nowMs)),
      siblingBytesPerMs: survey.speedAt(host, reader),
      siblingAgeMs: typical(siblings.map((each) => each.gauge.ageMs)) ?? Infinity,
      hasAlternative: othersFlow || othersWereAnswered || assembly.sources.some((each) => survey.spare(each) > 0),
    },
  );
}

/** A replacement may have no connection but the one that it replaces. It gets that where links are known to work twice. */
function makeWay(download: Download, reader: Reader, { nowMs }: Survey): void {
  const isInTheWay = [...download.assembly.readers].some((other) => other.stage === "queued");
  const isLongSilent = reader.gauge.silentMs(nowMs) > LONE_SILENCE_MS * 2 ** reader.strikes;
  if (isInTheWay && isLongSilent && reader.source.servingHost.path.repeatsLinks) download.close(reader);
}

/** A first request that is overdue on a host which answers others. Whichever of the two is answered first is used. */
function askAgain(download: Download, reader: Reader, { nowMs }: Survey): void {
  const { source } = reader;
  const { host } = source;
  const isPipelined = download.network.pool.depth(host) > 1;
  if (!host.reach.hasAnswered || isPipelined || source.extraFailures > 0 || source.refusesExtras) return;
  if (nowMs < source.availableAtMs) return;
  download.emit({ type: "note", message: `Asking ${host.name} again on another connection.` });
  download.repeat(reader).strikes = reader.strikes + 1;
}

function replace(download: Download, reader: Reader, fault: Fault, survey: Survey): void {
  const { assembly } = download;
  const { source, gauge, position, end } = reader;
  const { path } = source.servingHost;
  const usable = extraSources(download, survey);
  const mustStayOpen = reader === assembly.lead && !assembly.rangesAreProven;
  // A resume that has proved nothing yet is left to the timeout, since it may be the link's only use.
  if (!reader.whole && !assembly.rangesAreProven && assembly.readers.size === 1) return;
  if (mustStayOpen ? usable.length === 0 : !assembly.sources.some((each) => assembly.canJoin(each))) return;
  const headStart =
    mustStayOpen && fault === "slow" ? SMALLEST_PIECE / 4 + Math.ceil(2 * gauge.bytesPerMs * path.setupMs) : 0;
  if (position + headStart >= end) return;

  if (fault === "silent" && reader.hasDelivered && !mustStayOpen)
    path.assumedPause.saw(0.85 * gauge.silentMs(survey.nowMs), survey.nowMs);
  download.emit({ type: "note", message: `Replacing a ${fault} connection to ${source.servingHost.name}.` });
  if (mustStayOpen) reader.end = position + headStart;
  else download.close(reader);
  const elsewhere = reader.hasDelivered ? undefined : usable.find((each) => each !== source && survey.spare(each) > 0);
  const next =
    elsewhere ?? (usable.includes(source) || (!mustStayOpen && assembly.canJoin(source)) ? source : usable[0]);
  if (!next) return;
  const successor = startPiece(download, next, position + headStart, end, survey.newcomer(next));
  successor.strikes = fault === "silent" && reader.hasDelivered ? 0 : reader.strikes + 1;
}
