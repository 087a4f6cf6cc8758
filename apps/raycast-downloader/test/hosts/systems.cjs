// Makes Node on Linux refuse what macOS or Windows is known to refuse. `folder` is shared with the test: programs
// that would show something write their arguments to `shown` there, and a virus scanner holds the files in `scanning`.
const childProcess = require("node:child_process");
const fs = require("node:fs");
const { basename, join } = require("node:path");

const { spawn, spawnSync } = childProcess;
const refusal = (code) => Object.assign(new Error(`${code}: refused`), { code });

function wrap(object, name, wrapper) {
  const real = object[name];
  object[name] = (...args) => wrapper(real, ...args);
}

// It takes a moment, so that a parent which does not wait for it is found out.
function show(folder, words) {
  const script = 'sleep 0.1; kill -0 $PPID && printf "%s\\n" "$1" >> "$0"';
  return spawn("/bin/sh", ["-c", script, join(folder, "shown"), JSON.stringify(words)], { stdio: "ignore" });
}

function macOS(folder) {
  Object.defineProperty(process, "platform", { value: "darwin" });
  require("node:os").hostname = () => fs.readFileSync(join(folder, "hostname"), "utf8");
  wrap(fs, "readFileSync", (real, path, ...rest) => {
    if (String(path).startsWith("/proc/")) throw refusal("ENOENT");
    return real(path, ...rest);
  });
  childProcess.spawnSync = (program, ...rest) =>
    program === "/usr/sbin/sysctl" ? { stdout: "0F1E2D3C-0000-4000-8000-000000000000\n" } : spawnSync(program, ...rest);
  childProcess.spawn = (program, args, options) =>
    program === process.execPath ? spawn(program, args, options) : show(folder, [program, ...args]);
}

function windows(folder) {
  Object.defineProperty(process, "platform", { value: "win32" });
  // Node 23 to 24.13.
  wrap(fs, "rmSync", (real, path, options) => (/^[ -~]*$/.test(path) ? real(path, options) : undefined));
  wrap(fs, "renameSync", (real, from, to) => {
    if (!fs.existsSync(join(folder, "scanning", basename(to)))) return real(from, to);
    fs.writeFileSync(join(folder, "refused"), basename(to));
    throw refusal("EPERM");
  });
  childProcess.spawnSync = (program, args) => {
    if (program.endsWith("taskkill.exe")) return { stdout: String(process.kill(Number(args[1]), "SIGKILL")) };
    const pid = /Get-Process -Id (\d+)/.exec(args.at(-1))[1];
    const ticks = fs.readFileSync(`/proc/${pid}/stat`, "latin1").split(") ")[1].split(" ")[19];
    const ageMs = Number.parseFloat(fs.readFileSync("/proc/uptime", "latin1")) * 1000 - ticks * 10;
    return { stdout: `${new Date(Date.now() - ageMs).toISOString()}\r\n` };
  };
  // There are no zombies, and every signal is a hard kill.
  wrap(process, "kill", (real, pid, signal) => {
    real.call(process, pid, signal === 0 ? 0 : "SIGKILL");
    if (signal === 0 && /\) Z /.test(fs.readFileSync(`/proc/${pid}/stat`, "latin1"))) throw refusal("ESRCH");
    return true;
  });
  childProcess.spawn = (program, args, options) => {
    if (program === process.execPath) return spawn(program, args, options);
    // With no console, PowerShell exits before its first line.
    return options.detached ? spawn("/bin/sh", ["-c", ""]) : show(folder, [program, options.env.NOTICE_BODY]);
  };
}

/** Windows, with a FAT disk. */
function fat(folder) {
  windows(folder);
  wrap(fs, "futimesSync", (real, descriptor, accessed, modified) =>
    real(descriptor, accessed, Math.floor(modified.getTime() / 2000) * 2),
  );
  wrap(fs, "statfsSync", () => ({ type: 0, bsize: 4096, blocks: 2 ** 24, bfree: 2 ** 23, bavail: 2 ** 23 }));
  wrap(fs, "ftruncateSync", (real, descriptor, length) => {
    if (length >= 2 ** 32) throw refusal("ENOSPC");
    return real(descriptor, length);
  });
}

/** A disk that holds the statuses too, and is full from the first large write on. */
function fullDisk() {
  let isFull = false;
  wrap(fs, "writevSync", (real, descriptor, chunks, offset) => {
    isFull ||= offset > 1024 * 1024;
    if (isFull) throw refusal("ENOSPC");
    return real(descriptor, chunks, offset);
  });
  wrap(fs, "writeFileSync", (real, file, data, options) => {
    if (isFull && options?.flag !== "r+") throw refusal("ENOSPC");
    return real(file, data, options);
  });
}

module.exports = { fat, fullDisk, macOS, windows };
