export { challengesIn } from "./challenges.js";
export { expandOptionalHome, homeFolder } from "./home.js";
export * from "./index.js";
export { parseNameEncoding } from "./name-encoding.js";
export {
  defaultPortOf,
  SCHEME_PATTERNS,
  SCHEMES,
  type ServiceScheme,
  serviceSchemeOf,
  TRANSPORT_SCHEMES,
  type TransportScheme,
  transportOf,
  withoutLogin,
} from "./schemes.js";
export { nextLinkIn } from "./url.js";
