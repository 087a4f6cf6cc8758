const HIDDEN = "***";
const LIKELY_HOST = /^(localhost|[\w-]+(\.[\w-]*)+|\[[\w:.]+\])(:\d+)?$/i;
const HOST_AFTER_LOGIN = /@([\w.-]+|\[[\w:.]+\])(:\d+)?([/?#]|$)(?![^?]*@[\w-]+\.)/;

/** A URL without its credentials, parameters' values and fragment. Takes malformed URLs too, since errors quote those. */
export function redactUrl(url: string | URL): string {
  if (typeof url === "string" && !/[^!-~]|[?#@;]/.test(url)) return url;
  const [, path = "", query] = /^([^?#]*)(?:\?([^#]*))?/.exec(hideUserInfo(String(url))) ?? [];
  const address = path.replace(/(;[\w.-]+=)[^;/]+/g, `$1${HIDDEN}`);
  if (query === undefined) return printable(address);
  const fields = query.split("&").map((field) => {
    // These say which torrent a magnet link is for. Only its trackers can hold a key.
    if (/^magnet:$/i.test(address) && /^(xt|dn)=/.test(field)) return field;
    const equals = field.indexOf("=");
    // A bare token, padded with "=" or not, has no name that is safe to show.
    return equals > 0 && /[^=]/.test(field.slice(equals)) ? `${field.slice(0, equals)}=${HIDDEN}` : HIDDEN;
  });
  return printable(`${address}?${fields.join("&")}`);
}

// The user name goes too: tokens are often given in its place.
function hideUserInfo(url: string): string {
  const [, scheme = "", authority = "", rest = ""] = /^([^/]*\/\/)?([^/]*)(.*)$/s.exec(url) ?? [];
  const host = authority.slice(authority.lastIndexOf("@") + 1);
  // A "/" in a password ends the authority early, and leaves something that does not look like a host.
  const afterPassword = authority.includes(":") && !LIKELY_HOST.test(host) ? HOST_AFTER_LOGIN.exec(rest) : null;
  if (afterPassword) return `${scheme}${HIDDEN}${rest.slice(afterPassword.index)}`;
  return host === authority ? url : `${scheme}${HIDDEN}@${host}${rest}`;
}

/** Redacts every URL in a message. */
export function redactText(text: string): string {
  return text.replace(/:\/\/[^\s"<>]+/g, redactUrl);
}

/** Replaces control characters and direction overrides, so that text from a server or a list cannot drive a terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu, "\ufffd");
}

/** Whether a header's name says that its value is a secret. */
export function isCredentialHeader(name: string): boolean {
  return /auth|cookie|token|secret|key|passw|session|signature|credential|jwt|bearer/i.test(name);
}
