// What to say to the flags of other tools that cannot simply be obeyed.

const NOT_NEEDED = "Leave it out:";

/** The tools disagree on them, or they need a word. An answer may name a flag of another command. */
const ANSWERS: ReadonlyArray<readonly [theirs: string, answer: string]> = [
  ["--max-redirect --max-redirs", `${NOT_NEEDED} redirects are followed.`],
  ["-i --input-file", 'Use "dropdeck fetch LIST --out DIR --apply", or "downloadpilot add --from LIST".'],
  ["-d --data", "Only GET requests are made. For a folder, use --out DIR/."],
  ["--repo-type", "Put it in the address: hf://datasets/owner/name."],
  ["--token", "Set HF_TOKEN, which keeps it out of the list of processes."],
  ["--cache-dir", "Use --hf-cache, with HF_HUB_CACHE for its place."],
  ["-j --max-concurrent-downloads", "Use --per-host-concurrency N for each host, and --max-connections N for all."],
  [
    "-k --insecure --no-check-certificate --check-certificate",
    "Certificates are always checked: trust one with --cacert FILE.",
  ],
  ["--min-split-size --file-allocation --retry-wait --retry-delay --waitretry", `${NOT_NEEDED} this adjusts itself.`],
  [
    "-r -m --recursive --mirror",
    "For a whole folder, give its URL with a / at the end. For aria2's -m, use --retries N.",
  ],
  ["--accept --reject --select-file", "Use --include GLOB and --exclude GLOB."],
  ["-z --time-cond --conditional-get", `${NOT_NEEDED} a file that is up to date is kept.`],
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

export function answerTo(flag: string): string | undefined {
  return ANSWERS.find(([theirs]) => theirs.split(" ").includes(flag))?.[1];
}
