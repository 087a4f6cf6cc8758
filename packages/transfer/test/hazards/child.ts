import { bundleScript, startProcess, writeInto } from "@dl/test-origin";

// Runs the jobs of a plan. `faults` makes a function of node:fs fail with `code`, `times` times, or `fromOffset` on.
// That reaches no other thread, so none is started.
const SOURCE = `
  import fs from "node:fs";
  import { createDownloader } from "@dl/transfer";

  const { jobs, options, faults = {} } = JSON.parse(fs.readFileSync(process.argv[2], "utf8"));
  const struck = {};
  for (const [name, { code, fromOffset, times = Infinity }] of Object.entries(faults)) {
    const real = fs[name];
    let calls = 0;
    fs[name] = (...args) => {
      if (args[2] < fromOffset || ++calls > times) return real(...args);
      struck[name] = (struck[name] ?? 0) + 1;
      const error = Object.assign(new Error(code + ": injected fault"), { code });
      if (name.endsWith("Sync")) throw error;
      setImmediate(args.at(-1), error);
    };
  }
  const downloader = createDownloader({ threads: 1, ...options });
  Promise.all(jobs.map((job) => downloader.add(job).outcome)).then(async (outcomes) => {
    await downloader.close();
    const plain = outcomes.map(({ error, ...rest }) => ({ ...rest, error: error && { ...error, message: error.message } }));
    console.log(JSON.stringify({ outcomes: plain, struck }));
  });`;

/** Bundles a downloader, and returns a function that starts it as a process, under `ulimit` flags if they are given. */
export async function bundleDownloader() {
  const script = await bundleScript(SOURCE, import.meta.dirname);
  let plans = 0;
  return (folder, { ulimit, ...plan }) => {
    const planPath = writeInto(`${script}.plans`, `${plans++}.json`, JSON.stringify(plan));
    const limited = ulimit ? ["sh", "-c", `ulimit ${ulimit} && exec "$@"`, "sh"] : [];
    const running = startProcess([...limited, process.execPath, script, planPath], { cwd: folder });
    const report = async () => {
      const { stdout, stderr } = await running.result;
      if (!stdout) throw new Error(`The downloader crashed: ${stderr}`);
      const { outcomes, struck } = JSON.parse(stdout);
      return { results: outcomes.map((outcome) => ({ ...outcome, folder })), struck };
    };
    return { child: running.child, ended: running.result, report };
  };
}
