/** The scheme, host and port that a credential is bound to. `URL.origin` is "null" for ftps and most other schemes. */
export function originOf(url: string | URL): string {
  const { protocol, host } = typeof url === "string" ? new URL(url) : url;
  return `${protocol}//${host}`;
}
