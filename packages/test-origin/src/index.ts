export { PACKED_AT, tarOf, zipOf } from "./archives.js";
export { bundleScript } from "./bundle.js";
export { type Certificates, makeCertificates } from "./certificates.js";
export { cleanUp, onCleanUp } from "./clean-up.js";
export { type TestFile, testFile } from "./content.js";
export { startDaemon, unusedPort } from "./daemon.js";
export type { Exchange, LoggedRequest, Quirks } from "./exchange.js";
export { filesContaining, listFiles, sha256At, tempFolder, writeInto } from "./folders.js";
export { type Nginx, startNginx } from "./nginx.js";
export { type Handler, type Origin, type OriginOptions, startOrigin } from "./origin.js";
export {
  findProgram,
  hasPrograms,
  type ProcessOptions,
  type ProcessResult,
  type RunningProcess,
  runProcess,
  startProcess,
} from "./processes.js";
export { type RunningProxy, startMicrosocks, startTinyproxy } from "./proxies.js";
export { type LinkShape, SimulatedLink } from "./simulated-link.js";
export { simulatedPlatform, simulateOrigin } from "./simulated-network.js";
export { isThorough, rounds } from "./thoroughness.js";
export { virtualTime } from "./time.js";
export { gate, waitFor } from "./waiting.js";
export type { ConnectionShape } from "./wire.js";

export const KiB = 1024;
export const MiB = 1024 * KiB;
