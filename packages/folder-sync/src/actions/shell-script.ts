import { DownloadError } from "@dl/paths-errors";

/** Holds the path while an action runs. `cmd.exe` has no arguments, so there it is the only way in. */
export const PATH_VARIABLE = "DL_FILE";

const NESTED_SHELL = /\b[a-z]*sh\s+-[a-z]*c\s+(['"])(?:(?!\1).)*\{\}/s;
const CLOSERS: Record<string, string> = { "'": "'", '"': '"', "(": ")", "$(": ")" };

/** The command for `sh -c`, with each `{}` reading the script's first argument as one word, however it is quoted. */
export function posixScript(command: string): string {
  if (NESTED_SHELL.test(command)) {
    throw new DownloadError("validation", "A second shell would run the file's name as part of its script.", {
      hint: `The command already runs in a shell. Leave out the inner one, or use "$${PATH_VARIABLE}" in it.`,
    });
  }
  const awaited: string[] = [];
  return command.replace(/\{\}|\\.|\$\(|['"()]/gs, (token) => {
    const closer = awaited.at(-1);
    if (token === "{}") return closer === "'" ? `'"$1"'` : closer === '"' ? `\${1}` : '"$1"';
    // A backslash escapes nothing between single quotes.
    if (token === closer || (closer === "'" && token === "\\'")) awaited.pop();
    else if (token in CLOSERS && closer !== "'" && (closer !== '"' || token === "$(")) {
      awaited.push(CLOSERS[token] as string);
    }
    return token;
  });
}

/** The same for `cmd.exe`, which expands a variable once. A name on Windows cannot hold the quote that would end it. */
export function windowsScript(command: string): string {
  let isQuoted = false;
  return command.replace(/\{\}|"/g, (token) => {
    if (token === "{}") return isQuoted ? `%${PATH_VARIABLE}%` : `"%${PATH_VARIABLE}%"`;
    isQuoted = !isQuoted;
    return token;
  });
}
