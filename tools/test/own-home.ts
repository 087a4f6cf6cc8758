import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

/** Gives the whole run an empty home folder, so that no test sees the user's settings, tokens or queue. */
export default function setUp() {
  const home = mkdtempSync(join(tmpdir(), "dl-home-"));
  for (const name of Object.keys(process.env)) {
    if (/^(XDG|AWS|HF|GH|DROPDECK|DOWNLOADPILOT)_/.test(name)) delete process.env[name];
  }
  Object.assign(process.env, { HOME: home, USERPROFILE: home, APPDATA: home, LOCALAPPDATA: home });
  return () => rmSync(home, { recursive: true, force: true, maxRetries: 5 });
}
