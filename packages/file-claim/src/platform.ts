import { readFileSync, readlinkSync } from "node:fs";

/** What the system says of a running process. */
export interface ProcessStart {
  startedAtMs: number;
  /** Linux only: clock ticks since boot, which stay the same when the wall clock is set. */
  startTicks?: number;
  /** It has ended, and only waits for its parent to notice. */
  zombie?: boolean;
}

// USER_HZ, which the kernel fixes at 100 on every architecture that Node runs on.
const MS_PER_TICK = 10;

/** Whether `lookUpProcess` has to run another program. */
export function lookUpIsSlow(): boolean {
  return process.platform !== "linux";
}

/** Undefined when there is no such process or the system will not tell. */
export function lookUpProcess(pid: number): ProcessStart | undefined {
  try {
    if (process.platform === "linux") return askProc(pid);
    return process.platform === "win32" ? askPowerShell(pid) : askPs(pid);
  } catch {
    return undefined;
  }
}

/**
 * Names the set of processes whose pids mean something here: one boot on macOS, whose host name changes with the
 * network, and one pid namespace of one boot on Linux.
 */
export function pidScope(): string {
  if (process.platform === "darwin") return `boot ${run("/usr/sbin/sysctl", ["-n", "kern.bootsessionuuid"]).trim()}`;
  try {
    return `${readFileSync("/proc/sys/kernel/random/boot_id", "utf8").trim()} ${readlinkSync("/proc/self/ns/pid")}`;
  } catch {
    return hostScope();
  }
}

/** The scope where the system offers nothing better. Stored identities have it on macOS too. */
export function hostScope(): string {
  return `${process.platform} ${process.getBuiltinModule("node:os").hostname()}`;
}

/** Kills a detached process and its children outright. The caller must have proved who has this pid. */
export function killProcessTree(pid: number): void {
  if (process.platform === "win32") {
    run(systemProgram("taskkill.exe"), ["/PID", String(pid), "/T", "/F"]);
    return;
  }
  try {
    process.kill(-pid, "SIGKILL");
  } catch {
    // It leads no group, or has just ended.
    if (pidExists(pid)) process.kill(pid, "SIGKILL");
  }
}

export function pidExists(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EPERM";
  }
}

function askProc(pid: number): ProcessStart {
  // The command name, in brackets, may itself hold spaces and brackets. State and start are fields 3 and 22 of proc(5).
  const stat = readFileSync(`/proc/${pid}/stat`, "latin1");
  const fields = stat.slice(stat.lastIndexOf(")") + 2).split(" ");
  const startTicks = Number(fields[19]);
  const bootedAtMs = Date.now() - Number.parseFloat(readFileSync("/proc/uptime", "latin1")) * 1000;
  return { startTicks, startedAtMs: Math.round(bootedAtMs + startTicks * MS_PER_TICK), zombie: fields[0] === "Z" };
}

function askPs(pid: number): ProcessStart | undefined {
  const output = run("/bin/ps", ["-o", "state=", "-o", "lstart=", "-p", String(pid)], { LC_ALL: "C", TZ: "UTC" });
  const [, state, date] = /^\s*(\S+)\s+(\w{3} \w{3} +\d+ [\d:]{8} \d{4})\s*$/.exec(output) ?? [];
  return date ? { startedAtMs: Date.parse(`${date} UTC`), zombie: state?.startsWith("Z") } : undefined;
}

function askPowerShell(pid: number): ProcessStart | undefined {
  const script = `(Get-Process -Id ${pid}).StartTime.ToUniversalTime().ToString('o')`;
  const [program, ...args] = powerShellCommand(script);
  const output = run(program, args).trim();
  return /^\d{4}-\d\d-\d\dT[\d:.]+Z$/.test(output) ? { startedAtMs: Date.parse(output) } : undefined;
}

export function powerShellCommand(script: string): [program: string, ...args: string[]] {
  return [
    systemProgram("WindowsPowerShell\\v1.0\\powershell.exe"),
    "-NoProfile",
    "-NonInteractive",
    "-Command",
    script,
  ];
}

/** The full path of a program that ships with Windows, since a host application may give us next to no PATH. */
export function systemProgram(name: string): string {
  // A worker thread's copy of the environment is case-sensitive, even on Windows.
  return `${process.env.SystemRoot ?? process.env.SYSTEMROOT ?? "C:\\Windows"}\\System32\\${name}`;
}

function run(program: string, args: string[], env?: NodeJS.ProcessEnv): string {
  const { spawnSync } = process.getBuiltinModule("node:child_process");
  return spawnSync(program, args, { env, encoding: "utf8", timeout: 10_000, windowsHide: true }).stdout ?? "";
}
