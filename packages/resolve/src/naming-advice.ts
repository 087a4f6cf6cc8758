import type { Entry } from "@dl/manifest";
import { filenameFromUrl } from "@dl/paths-errors";

const SAMPLED_NAMES = 200;
const SCRIPT_NAME = /^(content|download|file|get|uc)$|\.(cgi|php|aspx?|ashx|jsp)$/i;
/** A number, a UUID, or a run of letters and digits that spells nothing. */
const BARE_ID = /^(\d+|[\da-f-]{16,}|(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[\dA-Za-z]{8,})$/;

/** For a list whose URLs end in something that is not their file's name. */
export function namingAdvice(head: readonly Entry[]): string | undefined {
  const sample = head.slice(0, SAMPLED_NAMES).filter(({ isNamed }) => !isNamed);
  const names = sample.map(({ url }) => filenameFromUrl(new URL(url)));
  const scripts = names.filter((name) => SCRIPT_NAME.test(name));
  const renamed = names.filter((name, index) => !sample[index]?.path.endsWith(name));
  const isMostly = scripts.length * 2 > names.length || (renamed.length > 0 && renamed.length * 2 >= names.length);
  if (isMostly) {
    return (
      `These URLs end in "${scripts[0] ?? renamed[0]}", which does not tell their files apart. ` +
      "--content-disposition takes the server's names, and --keep-paths keeps the URLs' folders."
    );
  }
  const id = names.find((name) => BARE_ID.test(name));
  return id && `A URL ends in "${id}", which becomes its file's name. --content-disposition takes the server's names.`;
}
