// The flags that people bring from curl, wget and aria2.

/** Each of ours, with the spellings that are safe to take for it. The first match in a command counts. */
const ALIASES: ReadonlyArray<readonly [ours: string, theirs: string]> = [
  ["out", "-o --output --output-document"],
  ["dir", "-d -P --directory-prefix --output-dir"],
  ["from", "-i --input-file"],
  ["list", "-i --input-file"],
  ["resume", "-c --continue"],
  ["quiet", "-q --silent"],
  ["verbose", "-v"],
  ["header", "-H"],
  ["user", "-u"],
  ["workers", "-j --max-concurrent-downloads"],
  ["per-host-concurrency", "--max-connection-per-server --split"],
  ["max-connections", "--parallel-max"],
  ["rate", "--limit-rate"],
  ["total-rate", "--max-overall-download-limit"],
  ["retries", "--retry"],
  ["timeout", "--connect-timeout"],
  ["cookies", "--load-cookies"],
  ["netrc-file", "--netrc-path"],
  ["proxy", "--all-proxy"],
  ["cacert", "--ca-certificate"],
  ["skip-existing", "-nc --no-clobber"],
  ["base", "-B"],
];

const NOT_NEEDED = "Leave it out:";

/** For the rest: the tools disagree on them, or they need a word. An answer may name a flag of another command. */
const ANSWERS: ReadonlyArray<readonly [theirs: string, answer: string]> = [
  ["-O --remote-name", "For wget's -O, use --out FILE, or --out - for standard output. curl's -O is the default."],
  ["-J --remote-header-name --content-disposition", "Lists take --content-disposition, and get does so unasked."],
  ["-x", "Use --per-host-concurrency N for aria2's -x, --proxy URL for curl's, and --keep-paths for wget's."],
  ["-s", "Use --quiet for curl's -s, and --per-host-concurrency N for aria2's."],
  ["-nv --no-verbose --no-progress-meter", "Use --quiet."],
  ["-S --show-error -f --fail", `${NOT_NEEDED} a failure is always shown, and gives exit status 1.`],
  ["-L --location --max-redirect --max-redirs", `${NOT_NEEDED} redirects are followed.`],
  ["-c -C --continue --continue-at", "Use --resume with dropdeck. downloadpilot resumes when a command is repeated."],
  ["-i --input-file", 'Use "dropdeck fetch LIST --out DIR --apply", or "downloadpilot add --from LIST".'],
  ["-d -P --dir --directory-prefix --output-dir", "Use --out DIR/."],
  ["-j --max-concurrent-downloads", "Use --per-host-concurrency N for each host, and --max-connections N for all."],
  ["--compressed", `${NOT_NEEDED} a file is saved as the server has it.`],
  ["-g --globoff", "Use --no-follow."],
  ["-Z --parallel", `${NOT_NEEDED} files are fetched side by side.`],
  [
    "-k --insecure --no-check-certificate --check-certificate",
    "Certificates are always checked: trust one with --cacert FILE.",
  ],
  ["--min-split-size --file-allocation --retry-wait --retry-delay --waitretry", `${NOT_NEEDED} this adjusts itself.`],
  [
    "-r -m --recursive --mirror",
    "For a whole folder, give its URL with a / at the end. For aria2's -m, use --retries N.",
  ],
  ["-np --no-parent -nH --no-host-directories", `${NOT_NEEDED} paths are relative to the folder's URL.`],
  ["--accept --reject --select-file", "Use --include GLOB and --exclude GLOB."],
  ["--force-directories", "Use --keep-paths."],
  ["-N -z --timestamping --time-cond --conditional-get", `${NOT_NEEDED} a file that is up to date is kept.`],
  ["-R --remote-time --create-dirs --progress-bar --show-progress -#", `${NOT_NEEDED} that is the default.`],
  ["-nc --no-clobber", `${NOT_NEEDED} a file that is there is replaced only with --force.`],
  ["--allow-overwrite", "Use --force."],
  ["-t -T --tries --max-tries --read-timeout", "Use --retries N for tries, and --timeout SECONDS for waits."],
  ["-w --wait", "Use --requests-per-second N; 0.5 is one every two seconds."],
  ["--max-download-limit", "Use --rate RATE, which holds for each host."],
  ["--http-user --http-passwd --http-password --password --ftp-user --ftp-passwd", "Use --user NAME:PASSWORD."],
  ["--oauth2-bearer", "Use --header 'Authorization: Bearer TOKEN'."],
  ["-n", "Use --netrc for curl's -n. Without it, netrc is not read."],
  ["-b --cookie", "Use --cookies FILE or --header 'Cookie: a=1' for curl's -b, and --detach for wget's."],
  ["-A", "Use --user-agent TEXT for curl's -A, and --include GLOB for wget's."],
  ["-U", "Use --user-agent TEXT. For curl's -U, put the login in the URL of --proxy."],
  ["-e", "Use --referer URL."],
  ["--no-proxy --noproxy", "Use --proxy off."],
  ["--socks5 --socks5-hostname", "Use --proxy socks5://HOST:PORT."],
  ["-D --daemon --background", 'Use "downloadpilot run --detach".'],
  ["-V --check-integrity", 'Use "dropdeck verify". For the version, use --version.'],
  ["--dry-run --spider", '"dropdeck fetch" is a dry run until --apply is given.'],
  ["--enable-rpc --rpc-secret --rpc-listen-port", 'Use "downloadpilot serve", with --port and --secret-file.'],
  ["--on-download-complete", "Use --exec COMMAND, with {} for the file's path."],
  ["--http2 --enable-http-pipelining", "Use --pipeline N."],
  ["--conf-path --no-conf -K", "Use --config FILE, which is JSON, or --no-config."],
  ["--save-session", "Use --failed FILE, or a queue."],
];

/** Our name for a flag as it was typed, if it is one of `known`. */
export function aliasOf(typed: string, known: readonly string[]): string | undefined {
  return ALIASES.find(([ours, theirs]) => known.includes(ours) && theirs.split(" ").includes(typed))?.[0];
}

/** The one-letter spelling of one of our flags. */
export function letterOf(name: string): string | undefined {
  return /^-(\w)( |$)/.exec(ALIASES.find(([ours]) => ours === name)?.[1] ?? "")?.[1];
}

/** What to use for a flag that the command lacks, or for each of a cluster such as `-fsSL`, and what is safe to show. */
export function answerTo(typed: string, known: readonly string[]): { shown: string; answer: string | undefined } {
  const answerOne = (flag: string): string | undefined => {
    const ours = aliasOf(flag, known);
    return ours ? `Use --${ours}.` : ANSWERS.find(([theirs]) => theirs.split(" ").includes(flag))?.[1];
  };
  const answer = answerOne(typed);
  if (answer || /^--[a-z][a-z\d-]+$/.test(typed)) return { shown: typed, answer };
  // In curl's `-uname:password`, all but the first letter is the value.
  const letters = Array.from(/^-((?:(?![uUHbx])[a-zA-Z]){2,6})-?$/.exec(typed)?.[1] ?? "", (letter) => `-${letter}`);
  if (letters.length > 0 && letters.every(answerOne)) {
    return { shown: typed, answer: letters.map((letter) => `${letter}: ${answerOne(letter)}`).join(" ") };
  }
  const shown = /^-+.?/.exec(typed)?.[0] ?? "";
  if (aliasOf(shown, known)) return { shown: `${shown}VALUE`, answer: `Put a space after ${shown}.` };
  return { shown, answer: answerOne(shown) };
}
