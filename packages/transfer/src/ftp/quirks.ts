/** What has been learned of one server. */
export interface FtpQuirks {
  /** It has offered or demanded TLS after the greeting, so no later connection goes without. */
  upgrades?: boolean;
  /** It loses a command that is sent before the last has been answered. */
  needsLockstep?: boolean;
  /** EPSV is unknown to it, or to a firewall on the way. */
  needsPasv?: boolean;
}
