import { execFile } from "node:child_process";
import { DownloadError, printable } from "@dl/paths-errors";
import { wordsOf } from "./aws-files.js";

export interface AwsKeys {
  accessKeyId: string;
  secretAccessKey: string;
  sessionToken?: string | undefined;
}

/** Long enough for someone to touch a key or answer a prompt. */
const PATIENCE_MS = 5 * 60_000;
const RENEW_EARLY_MS = 5 * 60_000;
/** Keys that are about to expire, or a program that fails, must not start a process for each request. */
const LEAST_INTERVAL_MS = 10_000;

/** Keys from a profile's `credential_process`, which is run when they are first needed and again before they expire. */
export function keysFromProcess(command: string, profile: string, env: NodeJS.ProcessEnv): () => Promise<AwsKeys> {
  let keys: Promise<AwsKeys> | undefined;
  let renewAt = Infinity;
  return () => {
    if (keys && Date.now() < renewAt) return keys;
    renewAt = Infinity;
    const renewBefore = (expiry: number): void => {
      renewAt = Math.max(expiry - RENEW_EARLY_MS, Date.now() + LEAST_INTERVAL_MS);
    };
    const answer = run(command, profile, env);
    answer.then(
      ({ expiry }) => renewBefore(expiry),
      () => renewBefore(0),
    );
    keys = answer;
    return keys;
  };
}

function run(command: string, profile: string, env: NodeJS.ProcessEnv): Promise<AwsKeys & { expiry: number }> {
  const [program = "", ...words] = wordsOf(command);
  return new Promise((resolve, reject) => {
    const child = execFile(
      program,
      words,
      { env, timeout: PATIENCE_MS, windowsHide: true },
      (error, output, complaint) => {
        // Neither the command nor its output is quoted, since either may hold a secret.
        const keys = error ? undefined : keysIn(output);
        if (keys) return resolve(keys);
        const cause = error
          ? complaint.trim().split("\n").at(-1)?.slice(0, 200) || `it ended with ${error.code ?? error.signal}`
          : "it printed no keys in version 1 of the format";
        const message = printable(
          `The credential_process of the AWS profile ${profile} failed: ${cause.replace(/\.$/, "")}.`,
        );
        reject(
          new DownloadError("auth", message, {
            hint: "Run it by hand to see why, or add --no-sign-request for a public bucket.",
          }),
        );
      },
    );
    child.stdin?.end();
  });
}

function keysIn(output: string): (AwsKeys & { expiry: number }) | undefined {
  try {
    const { Version, AccessKeyId, SecretAccessKey, SessionToken, Expiration } = JSON.parse(output);
    if (Version !== 1 || typeof AccessKeyId !== "string" || typeof SecretAccessKey !== "string") return undefined;
    const expiry = Date.parse(Expiration) || Infinity;
    return {
      accessKeyId: AccessKeyId,
      secretAccessKey: SecretAccessKey,
      sessionToken: SessionToken || undefined,
      expiry,
    };
  } catch {
    return undefined;
  }
}
