/** A way to log in that a server or a proxy offers (RFC 9110, 11.3). */
interface Challenge {
  /** In lower case, as the parameters' names are. */
  scheme: string;
  parameters: Map<string, string>;
}

/** A scheme's name, or one of its parameters. */
const ITEM = /([^\s,="]+)(?:\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*)))?/g;

/** Those in a response's WWW-Authenticate or Proxy-Authenticate headers. */
export function challengesIn(header: string | string[] = ""): Challenge[] {
  const challenges: Challenge[] = [];
  for (const [, name = "", quoted, bare] of [header].flat().join(",").matchAll(ITEM)) {
    const value = quoted?.replace(/\\(.)/g, "$1") ?? bare;
    if (value === undefined) challenges.push({ scheme: name.toLowerCase(), parameters: new Map() });
    else challenges.at(-1)?.parameters.set(name.toLowerCase(), value);
  }
  return challenges;
}
