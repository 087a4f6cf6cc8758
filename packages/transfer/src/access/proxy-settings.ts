import { DownloadError } from "@dl/paths-errors";
import { type Endpoint, endpointOf } from "./endpoint.js";
import { type Login, loginIn } from "./login.js";
import { parseNoProxy } from "./no-proxy.js";

export interface ProxyServer extends Endpoint {
  kind: "http" | "https" | "socks";
  login: Login | undefined;
}

const KINDS: Record<string, ProxyServer["kind"]> = {
  "http:": "http",
  "https:": "https",
  "socks:": "socks",
  "socks5:": "socks",
  "socks5h:": "socks",
};

/** Says which proxy a URL goes through. One that is given outright takes everything, whatever NO_PROXY says. */
export function createProxyChooser(given: string | false | undefined): (url: URL) => ProxyServer | undefined {
  if (given !== undefined) {
    const proxy = given ? parseProxy(given, "The proxy") : undefined;
    return () => proxy;
  }
  const forHttp = proxyFromEnvironment("http_proxy");
  const forHttps = proxyFromEnvironment("https_proxy");
  const isExempt = parseNoProxy(variable("no_proxy")?.value ?? "");
  return (url) => {
    if (isExempt(endpointOf(url))) return undefined;
    // Whoever has set any proxy does not expect FTP to go round it. A bad ftp_proxy stops only a run that needs it.
    if (url.protocol.startsWith("ftp")) return proxyFromEnvironment("ftp_proxy") ?? forHttps ?? forHttp;
    return url.protocol === "https:" ? forHttps : forHttp;
  };
}

function proxyFromEnvironment(name: string): ProxyServer | undefined {
  const found = variable(name) ?? variable("all_proxy");
  return found && parseProxy(found.value, `The proxy in ${found.name}`);
}

/** Lower case wins, and an empty variable is not set. */
function variable(lowerCase: string): { name: string; value: string } | undefined {
  return [lowerCase, lowerCase.toUpperCase()]
    .map((name) => ({ name, value: process.env[name]?.trim() ?? "" }))
    .find(({ value }) => value !== "");
}

function parseProxy(text: string, subject: string): ProxyServer {
  const url = URL.parse(text.includes("://") ? text : `http://${text}`);
  const kind = KINDS[url?.protocol ?? ""];
  // An unescaped "/", "?" or "#" in a password ends the host early, and would send the rest to the wrong machine.
  const isWhole = url?.hostname && !`${url.pathname}${url.search}${url.hash}`.includes("@");
  if (url && kind && isWhole) return { ...endpointOf(url), kind, login: loginIn(url) };
  // The text is not quoted: when it is malformed there is no telling which part is the password.
  const problem = url && !kind ? `uses ${url.protocol.slice(0, -1)}, which is not supported` : "is not a valid URL";
  throw new DownloadError("validation", `${subject} ${problem}.`, {
    hint: "Write http://HOST:PORT, https://HOST:PORT or socks5://HOST:PORT. Percent-encode a USER:PASSWORD@ before the host.",
  });
}
