// Each service that lists its files, and how ours and its usual tools are told to copy it.
import { findProgram, writeInto } from "@dl/test-origin";
import type { Workspace } from "./job.js";
import { app } from "./places.js";
import { type StartService, startHub, startS3, startWebFolder } from "./stand-ins.mjs";

export type SyncCommand = (server: string, connections: number | undefined, workspace: Workspace) => string[];

export interface Service {
  start: StartService;
  /** By the name of the program. */
  clients: Record<string, SyncCommand>;
}

/** The program was renamed in 2025. */
export const HF = findProgram("hf") ? "hf" : "huggingface-cli";

const words = (text: string): string[] => text.split(" ");

function ours(addressAt: (server: string) => string): Record<string, SyncCommand> {
  const flags: SyncCommand = (server, connections, { out }) => [
    addressAt(server),
    `--endpoint=${server}`,
    `--out=${out}`,
    ...(connections ? [`--per-host-concurrency=${connections}`] : []),
  ];
  return {
    dropdeck: (...args) => [...app("dropdeck"), "fetch", ...flags(...args), "--apply", "--quiet"],
    downloadpilot: (...args) => [...app("downloadpilot"), "get", ...flags(...args), "--quiet"],
  };
}

function rclone(remote: string, connections: number | undefined, { out }: Workspace, flags: string): string[] {
  const budget = `--transfers=${connections} --checkers=${connections} --multi-thread-cutoff=4M --multi-thread-streams=${connections}`;
  return ["rclone", "copy", remote, out, ...words(`--quiet --config= ${budget} ${flags}`)];
}

export const HUB: Service = {
  start: startHub,
  clients: {
    ...ours(() => "hf://team/set"),
    [HF]: (server, connections, { out }) => [
      ...words(`env HF_ENDPOINT=${server} ${HF} download team/set --quiet --max-workers=${connections}`),
      `--local-dir=${out}`,
    ],
  },
};

export const BUCKET: Service = {
  start: startS3,
  clients: {
    ...ours(() => "s3://store/"),
    aws(server, connections, { out, scratch }) {
      writeInto(
        scratch,
        ".aws/config",
        `[default]\nregion = us-east-1\ns3 =\n  max_concurrent_requests = ${connections}\n  multipart_chunksize = 5MB\n`,
      );
      return [...words(`aws --endpoint-url=${server} --no-sign-request s3 sync --quiet s3://store/`), out];
    },
    rclone: (server, connections, workspace) =>
      rclone(
        ":s3:store",
        connections,
        workspace,
        `--s3-endpoint=${server} --s3-provider=Other --s3-list-version=2 --s3-no-head-object --fast-list --use-server-modtime`,
      ),
  },
};

export const WEB_FOLDER: Service = {
  start: startWebFolder,
  clients: {
    ...ours((server) => `${server}/pub/`),
    wget2: (server, connections, { out }) => [
      ...words(
        `wget2 --no-config --quiet --mirror --no-parent --no-robots -nH --cut-dirs=1 --max-threads=${connections} ${server}/pub/`,
      ),
      `--directory-prefix=${out}`,
    ],
    lftp: (server, connections, { out }) => [
      "lftp",
      "--norc",
      "-c",
      `open ${server}/pub/; mirror --parallel=${connections} . "${out}"`,
    ],
    rclone: (server, connections, workspace) => rclone(":http:pub", connections, workspace, `--http-url=${server}`),
  },
};
