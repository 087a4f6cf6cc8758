import { DownloadError, printable } from "@dl/paths-errors";
import { type Head, header } from "../http/head.js";

const BINARY_NAME =
  /\.(zip|t?gz|tar|bz2|xz|zst|7z|rar|iso|img|dmg|pkg|exe|msi|deb|rpm|apk|jar|whl|bin|pdf|docx|xlsx|pptx|epub|png|jpe?g|gif|webp|tiff?|mp[34]|m4[av]|mkv|mov|avi|webm|wav|flac|ogg|parquet|arrow|npy|npz|h5|hdf5?|he5|nc4?|grib2?|fits|bam|sqlite|safetensors|gguf|onnx|ckpt|pth?|pkl|tfrecord)$/i;
const LOGIN_PATH = /(^|[/._-])(log[-_]?(in|on)|sign[-_]?(in|on)|servicelogin|o?auth2?|authorize|sso|saml2?)([/._-]|$)/i;
const HTML_START = /^\s*(<\?xml[^>]*>\s*)?<(!doctype html|!--|(html|head|body|meta|title|script|h1|div|form|p)[\s>])/i;

export function isLabelledHtml(head: Head): boolean {
  return /^\s*(text\/html|application\/xhtml)/i.test(header(head, "content-type") ?? "");
}

/** The error to raise if this response's body turns out to be HTML; undefined when a page may be what was meant. */
export function suspectWrongPage(head: Head, asked: URL, filename: string): DownloadError | undefined {
  if (!isLabelledHtml(head)) return undefined;
  const hint = "The link may need a login or may have expired: open it in a browser to see.";
  if (LOGIN_PATH.test(head.url.pathname) && head.url.pathname !== asked.pathname && !LOGIN_PATH.test(asked.pathname)) {
    return new DownloadError("auth", `${head.url.host} sent an HTML login page instead of the file.`, { hint });
  }
  if (!BINARY_NAME.test(filename) && !(BINARY_NAME.test(asked.pathname) && !/\.x?html?$/i.test(filename)))
    return undefined;
  return new DownloadError("integrity", `${head.url.host} sent an HTML page instead of ${printable(filename)}.`, {
    hint,
  });
}

export function looksLikeHtml(start: Buffer): boolean {
  return HTML_START.test(start.toString("utf8", 0, 1024));
}
