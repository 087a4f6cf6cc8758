// The flags that people bring from curl, wget, aria2, hf and aws, where it is plain what they mean.

/** Stands for a folder to download into, which some commands call `--dir` and others `--out`. */
export const FOLDER = "<folder>";
/** Stands for what is done anyway. */
export const NOTHING = "<nothing>";

const NUMBER = /^\d+$/;
const URL_LIKE = /^[a-z][a-z\d+]+:/i;

/**
 * Their spellings, and ours in order of preference: the first that the command has counts. With a third part, the flag
 * takes a value, and means this only if that accepts it.
 */
type ForeignFlag = readonly [theirs: string, ours: string, accepts?: (value: string) => boolean];

const any = (): boolean => true;
const isNumber = (value: string): boolean => NUMBER.test(value);
const isPath = (value: string): boolean => !URL_LIKE.test(value) && !/^-./.test(value);

const FOREIGN_FLAGS: readonly ForeignFlag[] = [
  ["-o --output --output-document", "out", any],
  // wget's takes a name. curl's takes none, but often has other letters after it.
  ["-O", "out", (value) => isPath(value) && !/^[JLSfs#]+$/.test(value)],
  // curl's -d is a body to post.
  ["-d", FOLDER, (value) => isPath(value) && !/[=@{]/.test(value)],
  ["-P --dir --directory-prefix --output-dir --local-dir", FOLDER, any],
  ["-i --input-file", "from list", any],
  ["-c --continue", `resume ${NOTHING}`],
  ["-C --continue-at", `resume ${NOTHING}`, (value) => value === "-"],
  ["-x -s --max-connection-per-server --split", "per-host-concurrency", isNumber],
  ["-x --all-proxy", "proxy", any],
  ["-q -s -nv --silent --no-verbose --no-progress-meter", "quiet"],
  ["-v", "verbose"],
  ["-H", "header", any],
  ["-u", "user", any],
  ["-j --max-concurrent-downloads", "workers", any],
  ["--parallel-max", "max-connections", any],
  ["--limit-rate", "rate", any],
  ["--max-overall-download-limit", "total-rate", any],
  ["--retry", "retries", any],
  ["--connect-timeout", "timeout", any],
  ["--load-cookies", "cookies", any],
  ["--netrc-path", "netrc-file", any],
  ["--ca-certificate", "cacert", any],
  ["--endpoint-url", "endpoint", any],
  ["-nc --no-clobber", `skip-existing ${NOTHING}`],
  ["-J --remote-header-name --content-disposition", `content-disposition ${NOTHING}`],
  ["-g --globoff", "no-follow"],
  ["--force-directories", "keep-paths"],
  ["-B", "base", any],
  ["-O --remote-name -L --location -f --fail -S --show-error -Z --parallel --compressed", NOTHING],
  ["-N --timestamping -R --remote-time --create-dirs --progress-bar --show-progress -# -np --no-parent", NOTHING],
  ["-nH --no-host-directories", NOTHING],
];

export interface Meaning {
  /** One of the command's flags, `FOLDER` or `NOTHING`. */
  ours: string;
  takesValue: boolean;
}

/** What a flag means to a command with the `known` flags, given what follows it. */
export function meaningOf(flag: string, value: string | undefined, known: readonly string[]): Meaning | undefined {
  const has = (name: string): boolean =>
    name === NOTHING || (name === FOLDER ? known.includes("dir") || known.includes("out") : known.includes(name));
  for (const [theirs, names, accepts] of FOREIGN_FLAGS) {
    const ours = theirs.split(" ").includes(flag) && names.split(" ").find(has);
    if (ours && (!accepts || (value !== undefined && accepts(value)))) return { ours, takesValue: !!accepts };
  }
  return undefined;
}

/** The one-letter spelling of one of our flags, where the tools agree on it. */
export function letterOf(name: string): string | undefined {
  const theirs = FOREIGN_FLAGS.find(([, ours]) => ours.split(" ").includes(name))?.[0];
  return /^-([^xg])( |$)/.exec(theirs ?? "")?.[1];
}
