import { challengesIn, DownloadError } from "@dl/paths-errors/internal";

type Header = string | string[] | undefined;

const SCHEME_NAMES = new Map([
  ["ntlm", "NTLM"],
  ["negotiate", "Negotiate (Kerberos)"],
  ["kerberos", "Kerberos"],
  ["digest", "Digest"],
]);

/** The error for a proxy that has refused a request for want of a login. `subject` names it, as in "The proxy". */
export function proxyLoginError(
  subject: string,
  wasGiven: boolean,
  httpStatus?: number,
  header?: Header,
): DownloadError {
  const demanded = demandedBeyond(["basic"], header);
  const problem = demanded
    ? `takes only a login by ${demanded}, which is not supported`
    : wasGiven
      ? "refused the login"
      : "needs a login";
  const hint = demanded
    ? "Run a local relay that logs in for you, such as Px or Cntlm, and give its address as the proxy."
    : `${wasGiven ? "Check the" : "Put"} USER:PASSWORD@ before the host in the proxy's URL, percent-encoded.`;
  return new DownloadError("auth", `${subject} ${problem}.`, { httpStatus, hint });
}

/** What to say of a server that no password or token of the user's can satisfy. */
export function unsupportedLoginAdvice(header: Header): string | undefined {
  const demanded = demandedBeyond(["basic", "digest", "bearer"], header);
  return (
    demanded &&
    `It takes only a login by ${demanded}, which is not supported. Log in with a browser, and pass on its cookies.`
  );
}

/** The names of the schemes on offer, unless one of them is `supported`. */
function demandedBeyond(supported: string[], header: Header): string | undefined {
  const schemes = new Set(challengesIn(header).map(({ scheme }) => scheme));
  if (supported.some((scheme) => schemes.has(scheme))) return undefined;
  return [...schemes].flatMap((scheme) => SCHEME_NAMES.get(scheme) ?? []).join(" or ") || undefined;
}
