// Every scheme that an address can have. Lists, locks, credentials and messages all go by these tables.

interface TransportTraits {
  port: number;
  /** It lists folders itself, so a URL that ends in a slash is never a file. */
  hasFolders?: boolean;
  /** The user's name in a URL is never a token, and says whose files are meant. */
  keepsUser?: boolean;
}

interface ServiceTraits {
  /** Its addresses have no `//`. */
  isBare?: boolean;
  /** Its addresses end in a file's path, as typed, which may be a series. */
  hasPaths?: boolean;
  /** It has many servers, and what follows the `//` may say which. */
  namesServer?: boolean;
}

/** Those of one file's URL. */
const TRANSPORTS = {
  https: { port: 443 },
  http: { port: 80 },
  ftp: { port: 21, hasFolders: true },
  ftps: { port: 990, hasFolders: true },
  sftp: { port: 22, hasFolders: true, keepsUser: true },
} satisfies Record<string, TransportTraits>;

/** Those of an address that is listed, and gives URLs. */
const SERVICES = {
  hf: { hasPaths: true },
  s3: { hasPaths: true },
  gs: { hasPaths: true },
  az: { hasPaths: true, namesServer: true },
  gh: {},
  oci: { namesServer: true },
  ollama: { namesServer: true },
  doi: { isBare: true },
  zenodo: { isBare: true },
} satisfies Record<string, ServiceTraits>;

export type TransportScheme = keyof typeof TRANSPORTS;
export type ServiceScheme = keyof typeof SERVICES;

function namesIn<T>(table: Record<string, T>, isWanted: (scheme: T) => unknown = () => true): string[] {
  return Object.keys(table).filter((name) => isWanted(table[name] as T));
}

const group = (names: readonly string[]): string => `(?:${names.join("|")})`;
const BARE = [...namesIn<ServiceTraits>(SERVICES, ({ isBare }) => isBare), "magnet"];
const startOf = (name: string): string => (BARE.includes(name) ? `${name}:` : `${name}://`);

export const TRANSPORT_SCHEMES = namesIn(TRANSPORTS) as readonly TransportScheme[];

/** What an address can start with. */
export const SCHEMES: readonly string[] = [...TRANSPORT_SCHEMES, ...namesIn(SERVICES), "magnet"].map(startOf);

/** Groups for a regular expression, each of which matches the names of one kind of scheme. */
export const SCHEME_PATTERNS = {
  transport: group(TRANSPORT_SCHEMES),
  withFolders: group(namesIn<TransportTraits>(TRANSPORTS, ({ hasFolders }) => hasFolders)),
  withPaths: group(namesIn<ServiceTraits>(SERVICES, ({ hasPaths }) => hasPaths)),
  withServer: group(namesIn<ServiceTraits>(SERVICES, ({ namesServer }) => namesServer)),
  bare: group(BARE),
} as const;

const TRANSPORT = new RegExp(`^(${SCHEME_PATTERNS.transport})://`, "i");
const SERVICE = new RegExp(`^${group(namesIn(SERVICES).map(startOf))}`, "i");

/** The scheme of a file's URL, in lower case. Undefined for any other text. */
export function transportOf(text: string): TransportScheme | undefined {
  return TRANSPORT.exec(text)?.[1]?.toLowerCase() as TransportScheme | undefined;
}

/** The same for a service's own address. */
export function serviceSchemeOf(text: string): ServiceScheme | undefined {
  return SERVICE.exec(text)?.[0].replace(/:.*/, "").toLowerCase() as ServiceScheme | undefined;
}

export function defaultPortOf(url: URL): number | undefined {
  const scheme = transportOf(url.href);
  return scheme && TRANSPORTS[scheme].port;
}

/** A URL that can be stored. The user's name mostly goes with the password, since tokens are often given in its place. */
export function withoutLogin(url: string): string {
  const scheme = url.includes("@") ? transportOf(url) : undefined;
  if (!scheme) return url;
  const { keepsUser }: TransportTraits = TRANSPORTS[scheme];
  return url.replace(/^(\w+:\/\/)([^/?#:]*)[^/?#]*@/, keepsUser ? "$1$2@" : "$1");
}
