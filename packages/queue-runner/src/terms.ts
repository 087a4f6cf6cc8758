import type { QueueItem } from "@dl/queue-store";
import type { Job } from "@dl/transfer";
import { isWorthKeeping } from "./partials.js";
import type { Services } from "./services.js";
import type { QueueJob, QueueRunnerOptions } from "./types.js";

/** What an item and the run say of how to fetch, once the folder has decided what to fetch and where. */
export class ItemTerms {
  constructor(
    private readonly options: Pick<QueueRunnerOptions, "headers" | "allowHtml">,
    private readonly services: Services,
  ) {}

  /** Changes the job, since this runs for every file. */
  apply(item: QueueItem, job: Job): QueueJob {
    const { id, resumeFrom, rate, connections, retries, timeoutSeconds } = item;
    const { keepPartial = () => true } = job;
    return Object.assign(job as QueueJob, this.accessFor(item, job.headers as QueueItem["headers"]), {
      context: { id },
      allowHtml: item.allowHtml || this.options.allowHtml,
      allowMetalink: item.allowMetalink,
      resumeFrom,
      rate,
      connections,
      retries,
      timeoutSeconds,
      // A new URL that fails says nothing against the bytes that came from the old one.
      keepPartial: resumeFrom
        ? job.keepPartial
        : (partial: Parameters<typeof isWorthKeeping>[0]) => isWorthKeeping(partial) && keepPartial(partial),
    });
  }

  /** What any request for the item's bytes needs. */
  accessFor(item: QueueItem, headers: QueueItem["headers"]): Pick<Job, "authorize" | "pace" | "headers"> {
    return {
      authorize: this.services.authorizerOf(item),
      pace: item.entry?.pace ?? item.listedBy?.entry?.pace,
      headers: merged(this.options.headers, headers),
    };
  }
}

/** Of two headers with one name, the later counts. */
function merged(shared: QueueItem["headers"], own: QueueItem["headers"]): QueueItem["headers"] {
  if (!shared || !own) return shared ?? own;
  const all = [...Object.entries(shared), ...Object.entries(own)];
  return Object.fromEntries(all.map(([name, value]) => [name.toLowerCase(), value]));
}
