import { type DownloadError, printable } from "@dl/paths-errors";
import { plural } from "@dl/progress/internal";

type Cause = Pick<DownloadError, "code" | "httpStatus" | "message" | "hint">;

interface Group {
  place: string;
  first: Cause;
  members: Array<{ subject: string; message: string; hint: string | undefined }>;
}

/** A run's failures by host and cause, so that a thousand of one kind share one explanation. */
export class Failures {
  readonly #groups = new Map<string, Group>();
  #announcedGroups = 0;
  /** In a few words. */
  latest: string | undefined;

  /** `subject` names the file. A line of a list that cannot be used has no `url`. */
  add(url: string | undefined, subject: string, { code, httpStatus, message, hint }: Cause): void {
    const place = placeOf(url);
    const key = `${place} ${code} ${httpStatus}`;
    const group = this.#groups.get(key) ?? { place, first: { code, httpStatus, message, hint }, members: [] };
    this.#groups.set(key, group);
    group.members.push({ subject, message, hint });
    this.latest = printable(`${code} at ${place}`);
  }

  /** A line for each host and cause that has had none yet. */
  announce(): string[] {
    const groups = [...this.#groups.values()].slice(this.#announcedGroups);
    this.#announcedGroups = this.#groups.size;
    return groups.map(({ place, first, members }) =>
      sentences(`${place}, ${plural(members.length, "file")} so far: [${first.code}]`, [first.message, first.hint]),
    );
  }

  /** The largest group comes last, where it is still on the screen. What its members share is said once. */
  *lines(): Iterable<string> {
    if (this.#groups.size > 0) yield "Failed:";
    const groups = [...this.#groups.values()].sort((a, b) => a.members.length - b.members.length);
    for (const { place, first, members } of groups) {
      const sharesMessage = members.every(({ message }) => message === first.message);
      const sharesHint = members.every(({ hint }) => hint === first.hint);
      const shared = [sharesMessage && first.message, sharesHint && first.hint];
      yield `  ${sentences(`${place}, ${plural(members.length, "file")}:`, shared)}`;
      // Each line names its cause, for whoever searches a log for the URL.
      const cause = `[${first.code}]${sharesMessage && first.httpStatus ? ` HTTP ${first.httpStatus}` : ""}`;
      for (const { subject, message, hint } of members) {
        yield `    ${sentences(`${subject} ${cause}`, [!sharesMessage && message, !sharesHint && hint])}`;
      }
    }
  }
}

function placeOf(url: string | undefined): string {
  if (url === undefined) return "The list";
  const { host, protocol = url } = URL.parse(url) ?? {};
  return host || protocol;
}

function sentences(start: string, texts: ReadonlyArray<string | false | undefined>): string {
  return printable([start, ...texts.flatMap((text) => (text ? text.replace(/(?<![.?!])$/, ".") : []))].join(" "));
}
