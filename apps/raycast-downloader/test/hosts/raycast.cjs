// Runs commands as Raycast does: each in a worker thread of one lasting process, with a small heap, its own bare
// environment and no global crypto. A command is unloaded as soon as it has answered, whatever it has under way, and
// so its children are never reaped. Reads one command from each line of standard input, and answers on one line.
const { isMainThread, parentPort, Worker, workerData } = require("node:worker_threads");

async function host() {
  for await (const line of require("node:readline").createInterface(process.stdin)) {
    const command = JSON.parse(line);
    const options = { workerData: command, env: command.env, resourceLimits: { maxOldGenerationSizeMb: 32 } };
    const worker = new Worker(__filename, options);
    const answer = await new Promise((resolve) => {
      worker.on("message", resolve).on("error", ({ message, code }) => resolve({ error: { message, code } }));
    });
    await worker.terminate();
    console.log(JSON.stringify(answer));
  }
}

async function run({ bundle, source, input, supportPath, preload }) {
  delete globalThis.crypto;
  if (preload) require(preload);
  const Module = require("node:module");
  const load = Module.prototype.require;
  Module.prototype.require = function (name) {
    return name === "@raycast/api" ? { environment: { supportPath } } : load.call(this, name);
  };
  const command = require("node:vm").runInThisContext(source);
  parentPort.postMessage({ result: await command(require(bundle), input) });
}

void (isMainThread ? host() : run(workerData));
