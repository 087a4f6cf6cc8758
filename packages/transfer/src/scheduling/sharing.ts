import type { Host } from "../budget/host.js";
import type { Assembly, Piece } from "../download/assembly.js";
import type { Download } from "../download/download.js";
import type { Mirror } from "../download/mirror.js";
import type { Request } from "../download/request.js";
import {
  type BusyWorker,
  commonEndMs,
  finishMs,
  longestPiece,
  SMALLEST_PIECE,
  shareOfBusy,
  shareOfFree,
  shareUntil,
  type Worker,
} from "./shares.js";
import type { Survey } from "./survey.js";

const MiB = 1024 * 1024;
const SMALLEST_STREAM_PIECE = MiB;
/** What a request keeps when its fair share would leave the next one beyond the horizon. */
const STRIDE_BYTES = 48 * MiB;
const SHORT_JOB_ROUND_TRIPS = 100;
const OVERDUE_MS = 100;
/** A connection so many times slower than the rest is helped whatever that wastes, which is little. */
const RESCUE_FACTOR = 3;
/** So is one that leaves the link underused, if no more than this share of what it has left is sent twice. */
const STRAGGLER_WASTE = 0.2;

/** A mirror that could be asked for one more piece of a file. */
interface Opening {
  download: Download;
  assembly: Assembly;
  mirror: Mirror;
}

/** Whether it is worth surveying the connections for this download's sake. */
export function isDivisible({ assembly, requests, isOver }: Download): boolean {
  if (isOver || !assembly?.mayBeSplit || requests.some((request) => !assembly.pieceOf(request))) return false;
  return requests.some(({ stage }) => stage === "answered" || assembly.rangesAreProven);
}

/** The mirrors that may be asked for one more piece. One that is in doubt gets one request at a time. */
export function mirrorsForExtras(
  { mirrors, requests, job }: Download,
  assembly: Assembly,
  { nowMs }: Survey,
): Mirror[] {
  if (requests.length >= (job.connections ?? Infinity)) return [];
  return mirrors.filter((mirror) => {
    if (!assembly.canJoin(mirror) || nowMs < mirror.extraAtMs) return false;
    const isAsking = (each: Request): boolean =>
      each.mirror === mirror && each.ask.kind === "range" && each.stage !== "answered";
    return !mirror.isInDoubt || !requests.some(isAsking);
  });
}

/** Gives every spare connection a piece, for as long as that brings the end nearer. Hosts take turns. False if none got one. */
export function shareOut(downloads: readonly Download[], survey: Survey): boolean {
  let hasShared = false;
  const byHost = new Map<Host, Set<Download>>();
  for (const download of downloads) {
    if (survey.isThrottled(download) || survey.expectsRivals(download.assembly?.lead)) continue;
    for (const { host } of download.mirrors) byHost.set(host, (byHost.get(host) ?? new Set<Download>()).add(download));
  }
  while (byHost.size > 0) {
    for (const [host, rivals] of byHost) {
      const openings = [...rivals].flatMap((download) => openingsOf(download, survey));
      if (shareOnce(host, openings, survey)) hasShared = true;
      else byHost.delete(host);
    }
  }
  return hasShared;
}

function openingsOf(download: Download, survey: Survey): Opening[] {
  const { assembly } = download;
  if (!assembly || download.isOver) return [];
  const mirrors = mirrorsForExtras(download, assembly, survey).filter((mirror) => survey.spare(mirror) > 0);
  return mirrors.map((mirror) => ({ download, assembly, mirror }));
}

/** Finds one piece for one connection of `host`. The other hosts' openings count towards when all could be done. */
function shareOnce(host: Host, openings: readonly Opening[], survey: Survey): boolean {
  const here = openings.filter(({ mirror }) => mirror.host === host);
  if (!here[0]) return false;
  const busy = here.flatMap((opening) =>
    opening.download.requests.map((request) => {
      const piece = opening.assembly.pieceOf(request) as Piece;
      return { opening, request, piece, worker: survey.estimate(request, piece) };
    }),
  );
  const free = here.flatMap((opening) => opening.assembly.freeRanges().map((range) => ({ opening, range })));
  const spare = [...new Map(openings.map(({ mirror }) => [mirror.host, mirror])).values()].flatMap((mirror) =>
    Array<Worker>(spareFor(mirror, here, survey)).fill(survey.newcomer(mirror)),
  );
  const atWork = busy.map(({ worker }) => worker);
  const workers = [...atWork, ...spare];
  const freeBytes = free.reduce((sum, { range }) => sum + range[1] - range[0], 0);
  const { roundTripMs } = here[0].mirror.servingHost.path;
  const endMs = commonEndMs(atWork, spare, freeBytes, roundTripMs);

  for (const { opening, range } of free) {
    const [start, end] = range;
    if (start >= opening.assembly.horizon) continue;
    const thief = survey.newcomer(opening.mirror);
    const length = shareOfFree(
      end - start,
      Math.min(shareUntil(thief, endMs), orderedPieceLength(opening, workers), shortPieceLength(opening, thief, endMs)),
    );
    opening.download.fetchPiece(opening.mirror, start, start + length, { strikes: 0, ...thief.expected });
    return true;
  }

  const waste = survey.wasteAt(host);
  const bytesToCome = atWork.reduce((sum, { remaining }) => sum + remaining, freeBytes);
  const servers = new Set(here.flatMap(({ download }) => download.mirrors.map(({ servingHost }) => servingHost)));
  const allowance = waste.allowanceOf([...servers].reduce((sum, { path }) => sum + path.receivedBytes, bytesToCome));
  for (const { opening, request, piece, worker } of busy.sort((a, b) => finishMs(b.worker) - finishMs(a.worker))) {
    const { download, assembly, mirror } = opening;
    if (survey.isOnFullLink(request) && !waste.isCut(request)) continue;
    const thief = survey.newcomer(mirror);
    const mustLeave = bytesToLeave(opening, request, worker, thief, survey);
    const share = shareOfBusy(thief, worker, shareUntil(thief, endMs), mustLeave, roundTripMs);
    if (share === 0) continue;
    const isRescue = worker.bytesPerMs * RESCUE_FACTOR < thief.bytesPerMs || worker.delayMs > 2 * thief.delayMs;
    const cost = waste.costOf(request, worker.bytesPerMs);
    const isStraggler = host.limit.controller.hasSlowed && cost < STRAGGLER_WASTE * worker.remaining;
    if (!isRescue && !isStraggler && cost > allowance) continue;
    const longest = orderedPieceLength(opening, workers);
    const taken = shareOfFree(share, shortPieceLength(opening, thief, endMs));
    const { position, end } = piece;
    const { horizon } = assembly;
    const wanted = share > longest ? Math.min(end - share, position + longest) : end - taken;
    // Too far ahead, it asks for all that follows a stride instead, and is robbed in its turn. Until it is, the file
    // can be finished with no further request, which matters when a signed link expires.
    const isStride = wanted >= horizon;
    const start = isStride ? position + STRIDE_BYTES : wanted;
    if (start >= horizon) continue;
    const length =
      isStride && longest === Infinity && taken === share
        ? end - start
        : shareOfFree(end - start, Math.min(taken, longest));
    const strikes = assembly.hasDelivered(request) ? 0 : request.estimate.strikes + 1;
    waste.charge(request, worker.bytesPerMs);
    if (start === position) download.close(request);
    else assembly.shorten(request, start);
    download.fetchPiece(mirror, start, start + length, { strikes, ...thief.expected });
    return true;
  }
  return false;
}

/** The connections to `mirror` that these files could still use. */
function spareFor(mirror: Mirror, here: readonly Opening[], survey: Survey): number {
  const allowed = here.reduce(
    (sum, { download }) => sum + (download.job.connections ?? Infinity) - download.requests.length,
    0,
  );
  return Math.min(survey.spare(mirror), allowed);
}

/** A request may lose all of its piece once it has made progress or is overdue; sooner, two could rob each other for ever. */
function bytesToLeave(
  { download, assembly }: Opening,
  request: Request,
  victim: BusyWorker,
  thief: Worker,
  survey: Survey,
): number {
  const { nowMs } = survey;
  const { setupMs, pause } = request.mirror.servingHost.path;
  const isOverdue =
    request.gauge.silentMs(nowMs) > setupMs + pause.at(nowMs) + OVERDUE_MS * 2 ** request.estimate.strikes;
  if (assembly.rangesAreProven && (assembly.hasDelivered(request) || isOverdue) && download.retries > 0) return 0;
  const isFlowingLead = request === assembly.lead && survey.isFlowing(request);
  return SMALLEST_PIECE / 4 + (isFlowingLead ? Math.ceil(victim.bytesPerMs * thief.delayMs) : 0);
}

/**
 * Short pieces leave work free, which others would otherwise have to cut from busy connections. That matters while
 * connections are being added, and where the job is so short that a round trip's bytes are much of a piece.
 */
function shortPieceLength({ mirror }: Opening, thief: Worker, endMs: number): number {
  const { host, servingHost } = mirror;
  const { shortestRoundTripMs, shortJobMs: shortMs } = servingHost.path;
  const isShortJob = host.limit.given === undefined && endMs < SHORT_JOB_ROUND_TRIPS * shortestRoundTripMs;
  const lengthMs =
    host.limit.controller.isSearching || (host.waitingTasks > 0 && host.pace === "bulk")
      ? shortMs
      : isShortJob
        ? Math.max(shortMs, endMs / 2)
        : Infinity;
  return endMs < 1.5 * shortMs ? Infinity : Math.floor(thief.bytesPerMs * lengthMs);
}

/** A stream's pieces must fit its buffer, and a file's should keep its hash close behind. */
function orderedPieceLength({ download, assembly: { writer }, mirror }: Opening, workers: readonly Worker[]): number {
  const window = writer.horizon - writer.held.prefix;
  if (window < Infinity) return Math.max(SMALLEST_STREAM_PIECE, Math.floor(window / (2 * workers.length)));
  const { path } = mirror.servingHost;
  return longestPiece(workers, {
    size: writer.content.size ?? 0,
    fetchedBytes: download.tally.fetchedBytes,
    bytesPerMs: download.tally.bytesPerSecond / 1000,
    roundTripMs: path.shortestRoundTripMs,
    isFollowed: download.job.onPrefix !== undefined,
    isHostMeasured: path.bytesPerMs !== undefined,
  });
}
