const SERVICE_SCHEMES = ["hf://", "s3://", "gs://", "gh://", "doi:", "zenodo:"] as const;
const SERVICE_SCHEME = new RegExp(`^(${SERVICE_SCHEMES.join("|")})`, "i");

export type ServiceScheme = (typeof SERVICE_SCHEMES)[number];

/** What an address can start with. */
export const SCHEMES: readonly string[] = ["https://", "http://", "ftp://", "ftps://", ...SERVICE_SCHEMES, "magnet:"];

/** The scheme of a service's own that an address starts with. */
export function serviceSchemeOf(address: string): ServiceScheme | undefined {
  return SERVICE_SCHEME.exec(address)?.[0].toLowerCase() as ServiceScheme | undefined;
}

/** Whether text is an address of any scheme, rather than a path on this machine. */
export function isRemote(text: string): boolean {
  return /^[a-z][a-z\d+.-]+:\/\//i.test(text) || isMagnet(text) || serviceSchemeOf(text) !== undefined;
}

export function isMagnet(text: string): boolean {
  return /^magnet:\?/i.test(text);
}
