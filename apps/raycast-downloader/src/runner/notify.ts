import { spawn } from "node:child_process";
import { powerShellCommand, systemProgram } from "@dl/file-claim";
import { printable } from "@dl/paths-errors";
import type { DownloadStatus } from "../download-status.js";
import type { Notification } from "../start/options.js";

type CommandLine = [program: string, ...args: string[]];

const APPLESCRIPT = "on run argv\ndisplay notification (item 2 of argv) with title (item 1 of argv)\nend run";
const POWERSHELL = `Add-Type -AssemblyName System.Windows.Forms, System.Drawing
$icon = New-Object System.Windows.Forms.NotifyIcon -Property @{ Icon = [Drawing.SystemIcons]::Information; Visible = $true }
$icon.ShowBalloonTip(5000, $env:NOTICE_TITLE, $env:NOTICE_BODY, 'None'); Start-Sleep 6; $icon.Dispose()`;
/** The Raycast Notification extension, which shows a title as one of Raycast's own notices. */
const RAYCAST_NOTICE = "raycast://extensions/maxnyby/raycast-notification/index?launchType=background&arguments=";
const LONGEST_NOTICE_MS = 20_000;

/** Outcomes that wait for their notice, by its settings. */
const waiting = new Map<string, DownloadStatus[]>();
let shown: Promise<void> = Promise.resolve();

/**
 * Tells the user of an outcome that they did not bring about themselves, if the system has a way to. Outcomes that
 * come while one notice is showing share the next, so that a batch does not start a program for each file.
 */
export function notify(notification: Notification | undefined, status: DownloadStatus): void {
  if (!notification || notification.enabled === false || status.state === "cancelled") return;
  const key = JSON.stringify(notification);
  const statuses = waiting.get(key) ?? [];
  waiting.set(key, statuses);
  if (statuses.push(status) > 1) return;
  shown = shown
    .then(() => {
      waiting.delete(key);
      return show(notification, summaryOf(statuses));
    })
    .catch(() => {});
}

/** The runner must wait for this, because Windows ends a process's children with it. */
export function noticesShown(): Promise<void> {
  return shown;
}

function summaryOf(statuses: readonly DownloadStatus[]): string {
  const sentence = (verb: string, state: string): string[] => {
    const names = statuses.filter((status) => status.state === state).map(({ filename }) => filename);
    return names.length === 0 ? [] : [`${verb} ${names.length === 1 ? names[0] : `${names.length} files`}`];
  };
  return printable([...sentence("Downloaded", "completed"), ...sentence("Could not download", "failed")].join(". "));
}

function show(notification: Notification, body: string): Promise<void> {
  const title = printable(notification.title);
  const link = linkFor(notification, `${title}: ${body}`);
  const [program, ...args] = link ? toOpen(link) : toShow(title, body);
  const env = { ...process.env, NOTICE_TITLE: title, NOTICE_BODY: body };
  // A detached process has no console on Windows, and PowerShell then exits before its first line.
  const child = spawn(program, args, {
    env,
    detached: process.platform !== "win32",
    windowsHide: true,
    stdio: "ignore",
  });
  return new Promise((resolve) => {
    child.on("error", () => resolve()).on("exit", () => resolve());
    setTimeout(resolve, LONGEST_NOTICE_MS);
  });
}

function linkFor({ raycastDeeplink: link }: Notification, title: string): string | undefined {
  if (typeof link === "string") return /^raycast[\w-]*:\/\/\S+$/.test(link) ? link : undefined;
  return link && process.platform === "darwin"
    ? RAYCAST_NOTICE + encodeURIComponent(JSON.stringify({ title }))
    : undefined;
}

// The text is always an argument or a variable, never part of a script.
function toShow(title: string, body: string): CommandLine {
  if (process.platform === "darwin") return ["/usr/bin/osascript", "-e", APPLESCRIPT, "--", title, body];
  if (process.platform === "win32") return powerShellCommand(POWERSHELL);
  // Notification servers read the body as markup.
  return ["notify-send", "--", title, body.replace(/[&<>\\]/g, (character) => `&#${character.charCodeAt(0)};`)];
}

function toOpen(link: string): CommandLine {
  if (process.platform === "darwin") return ["/usr/bin/open", "-g", link];
  if (process.platform === "win32") return [systemProgram("rundll32.exe"), "url.dll,FileProtocolHandler", link];
  return ["xdg-open", link];
}
