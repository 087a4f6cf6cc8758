import type { Assembly, Piece } from "../download/assembly.js";
import type { Download } from "../download/download.js";
import type { Request } from "../download/request.js";
import { judgeLaggard, type LinkTimes, LONE_SILENCE_MS, SOONEST_VERDICT_MS } from "./laggards.js";
import { SMALLEST_PIECE } from "./shares.js";
import { mirrorsForExtras } from "./sharing.js";
import type { Survey } from "./survey.js";

type Lag = "silent" | "slow";

/**
 * Moves the work of connections that crawl or have gone silent to new ones.
 *
 * A link may work only once, so a first request is not closed on suspicion: it races its replacement, which goes
 * ahead of any waiting file.
 */
export function replaceLaggards(download: Download, survey: Survey): void {
  const { assembly, requests, mirrors } = download;
  const isYoung = ({ gauge }: Request): boolean => gauge.ageMs + gauge.silentMs(survey.nowMs) < SOONEST_VERDICT_MS;
  if (download.retries === 0 || requests.every(isYoung) || survey.isThrottled(download)) return;
  const hasOwnAlternative =
    requests.some((request) => survey.isFlowing(request)) || mirrors.some((mirror) => survey.room(mirror) > 0);
  // All are judged before any is replaced, which changes the standards.
  const lags = requests.map((each) => !each.paused && judge(each, assembly?.pieceOf(each), hasOwnAlternative, survey));
  for (const [index, request] of requests.entries()) {
    const lag = lags[index];
    if (!lag || request.isStopped) continue;
    const piece = assembly?.pieceOf(request);
    const isUnanswered = request.ask.kind !== "range" && request.stage === "sent";
    const isRacing = isUnanswered ? download.requests.length > 1 : piece && piece.position === piece.end;
    if (isRacing && assembly && download.requests.length === 1) raceAgain(download, assembly, survey);
    else if (isRacing) makeWay(download, request, survey);
    else if (isUnanswered) askAgain(download, request, survey);
    else if (piece && assembly?.version?.size !== undefined) replace(download, assembly, request, lag, survey);
  }
}

function judge(
  request: Request,
  piece: Piece | undefined,
  hasOwnAlternative: boolean,
  survey: Survey,
): Lag | undefined {
  const { gauge, mirror, estimate } = request;
  const host = mirror.servingHost;
  const { path } = host;
  const silentMs = gauge.silentMs(survey.nowMs);
  const siblingAgeMs = survey.typicalAgeAt(host);
  // Small files are gone before they can be measured, but their answers show that the host is well.
  const othersWereAnswered = survey.nowMs - path.answeredAtMs < silentMs / 2;
  // A stream has only a share of its connection, and may have to wait for its turn at that.
  const isShared = request.sharers > 1;
  const around: LinkTimes = {
    roundTripMs: Math.max(path.roundTripMs, path.shortestRoundTripMs + path.queueMs),
    setupMs: path.setupMs,
    pauseMs: Math.max(path.pause.at(survey.nowMs), path.assumedPause.at(survey.nowMs)),
    siblingBytesPerMs: isShared || survey.isOnFullLink(request) ? undefined : survey.speedAt(host, request),
    siblingAgeMs: siblingAgeMs ?? Infinity,
    hasAlternative: !isShared && (hasOwnAlternative || siblingAgeMs !== undefined || othersWereAnswered),
  };
  const { ageMs, bytesPerMs } = gauge;
  const remaining = piece ? piece.end - piece.position : 0;
  const answered = request.stage === "answered";
  return judgeLaggard({ answered, silentMs, ageMs, bytesPerMs, remaining, strikes: estimate.strikes }, around);
}

/** A replacement may have no connection but the one that it replaces. It gets that where links are known to work twice. */
function makeWay(download: Download, request: Request, { nowMs }: Survey): void {
  const isInTheWay = download.requests.some(({ stage }) => stage === "queued");
  const isLongSilent = request.gauge.silentMs(nowMs) > LONE_SILENCE_MS * 2 ** request.estimate.strikes;
  if (isInTheWay && isLongSilent && request.mirror.servingHost.path.repeatsLinks) download.close(request);
}

/** The piece that stood in for a silent first request has failed, and the host may have no spare connection to retry it. */
function raceAgain(download: Download, assembly: Assembly, survey: Survey): void {
  const mirror = mirrorsForExtras(download, assembly, survey).find((each) => survey.room(each) > 0);
  const [gap] = assembly.freeRanges();
  if (mirror && gap) download.fetchPiece(mirror, ...gap, { strikes: 0, ...survey.newcomer(mirror).expected });
}

/** A first request that is overdue on a host which answers others. Whichever of the two is answered first is used. */
function askAgain(download: Download, request: Request, survey: Survey): void {
  const { mirror } = request;
  if (!mirror.host.reach.hasAnswered || survey.mayBeInLine(request) || download.job.connections === 1) return;
  if (!mirror.hasRefusedExtra && survey.nowMs >= mirror.availableAtMs) download.repeat(request);
}

function replace(download: Download, assembly: Assembly, request: Request, lag: Lag, survey: Survey): void {
  const { mirror, gauge, estimate } = request;
  const { position, end } = assembly.pieceOf(request) as Piece;
  const { path } = mirror.servingHost;
  const usable = mirrorsForExtras(download, assembly, survey);
  const hasDelivered = assembly.hasDelivered(request);
  const isLead = request === assembly.lead;
  const mustStayOpen = isLead && !assembly.rangesAreProven;
  // A resume that has proved nothing yet is left to the timeout, since it may be the link's only use.
  if (!isLead && !assembly.rangesAreProven && download.requests.length === 1) return;
  if (mustStayOpen ? usable.length === 0 : !assembly.canBeJoined) return;
  const headStart =
    mustStayOpen && lag === "slow" ? SMALLEST_PIECE / 4 + Math.ceil(2 * gauge.bytesPerMs * path.setupMs) : 0;
  if (position + headStart >= end) return;

  const wasCutOff = lag === "silent" && hasDelivered;
  if (wasCutOff && !mustStayOpen) path.assumedPause.saw(0.85 * gauge.silentMs(survey.nowMs), survey.nowMs);
  download.note(`Replacing a ${lag} connection to ${mirror.servingHost.name}.`);
  if (mustStayOpen) assembly.shorten(request, position + headStart);
  else download.close(request);
  const elsewhere = hasDelivered ? undefined : usable.find((each) => each !== mirror && survey.spare(each) > 0);
  const next =
    elsewhere ?? (usable.includes(mirror) || (!mustStayOpen && assembly.canJoin(mirror)) ? mirror : usable[0]);
  if (!next) return;
  const strikes = wasCutOff ? 0 : estimate.strikes + 1;
  download.fetchPiece(next, position + headStart, end, { strikes, ...survey.newcomer(next).expected });
}
