// The root package's scripts. Each sets up whatever it needs first.
import { buildBinaries } from "./binaries.mjs";
import { pack } from "./pack.mjs";
import { build, COMMANDS, installDependencies, installPnpm, run, useNode } from "./toolchain.mjs";

/** The tests that can go another way on another version of Node: those of sockets, threads, disks and processes. */
const SOCKETS_AND_DISKS = [
  ...["access", "ftp", "http/", "threads/threads", "transports", "pipelining", "disk-space"],
  ...["bodies", "disks", "limits", "owners", "partials", "sockets"].map((name) => `hazards/${name}`),
]
  .map((name) => `packages/transfer/test/${name}`)
  .concat(["part-writer", "file-claim", "detach-runner", "torrent", "unpack"].map((name) => `packages/${name}/`));
const INSTALLS = ["run", "--config", "tools/installs/vitest.config.ts"];

const tasks = {
  build,
  test(args) {
    build();
    run("vitest", ["run", ...args]);
  },
  "test-node"([version, ...args]) {
    build();
    if (args.length === 0) pack();
    useNode(version);
    run("vitest", ["run", ...(args.length > 0 ? args : SOCKETS_AND_DISKS)]);
    if (args.length === 0) run("vitest", [...INSTALLS, "apps.test", "libraries.test", "-t", " installs "]);
  },
  "test-installs"(args) {
    pack();
    buildBinaries();
    run("vitest", [...INSTALLS, ...args]);
  },
  "test-azure"(args) {
    build(["dropdeck"]);
    run("vitest", ["run", "--config", "tools/azure/vitest.config.ts", ...args]);
  },
  "test-s3"(args) {
    build(["dropdeck"]);
    run("vitest", ["run", "--config", "tools/s3/vitest.config.ts", ...args]);
  },
  check() {
    installDependencies();
    run("biome", ["ci", "--error-on-warnings"]);
    run("tsc", ["-p", "tsconfig.json"]);
    run("tsc", ["-p", "packages/queue-server/page"]);
    run("knip", ["--no-config-hints"]);
  },
  bench(args) {
    build();
    run("node", ["tools/bench/run.mjs", ...args]);
  },
  pack,
  binaries: buildBinaries,
  // npm runs this to install the repository by its git URL. So does pnpm, in the midst of the install that it needs.
  prepare() {
    if (!process.env.npm_config_user_agent?.startsWith("pnpm")) build(COMMANDS);
  },
  release() {
    build();
    run("changeset", ["publish"]);
  },
  pnpm(args) {
    installPnpm();
    run("pnpm", args);
  },
  changeset(args) {
    installDependencies();
    run("changeset", args);
  },
};

const [task, ...args] = process.argv.slice(2);
tasks[task](args);
