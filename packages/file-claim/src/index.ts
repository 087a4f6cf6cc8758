export { isBusy, removeFile, renameSyncPatiently, whenNotBusy } from "./busy-files.js";
export {
  type Claim,
  type ClaimOptions,
  claimPath,
  isInUse,
  liveOwner,
  tryClaim,
  type WaitOptions,
  waitForClaim,
  waitForClaimSync,
} from "./claim.js";
export type { ClaimOwner } from "./claim-file.js";
export {
  canVerifyProcessIdentity,
  childIdentity,
  type Liveness,
  livenessOf,
  ownIdentity,
  type ProcessIdentity,
} from "./identity.js";
export { killProcessTree, powerShellCommand, systemProgram } from "./platform.js";
export { type ReplaceOptions, replaceFile, replaceFileSync } from "./replace-file.js";
