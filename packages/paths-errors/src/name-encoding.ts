import { DownloadError } from "./download-error.js";
import { printable } from "./redact.js";

/** Windows' numbers for them, which `TextDecoder` does not know. */
const CODE_PAGES: Record<string, string> = { cp932: "shift_jis", cp936: "gbk", cp949: "euc-kr", cp950: "big5" };

/** The one name of an encoding that an archive's names can be in: `cp437`, or what `TextDecoder` calls it. */
export function parseNameEncoding(text: string): string {
  const label = text.trim().toLowerCase();
  if (label === "cp437") return label;
  try {
    const { encoding } = new TextDecoder(CODE_PAGES[label] ?? label);
    if (!encoding.startsWith("utf-16")) return encoding;
  } catch {}
  throw new DownloadError("validation", printable(`"${text}" is not an encoding that names can be read in.`), {
    hint: "Give one such as gbk, big5, shift_jis, euc-kr, cp866, windows-1252 or cp437.",
  });
}
