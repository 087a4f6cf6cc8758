import { DRIVE_LINK } from "../links.js";

/** What a link names, and the URL that gives it. */
export interface DriveItem {
  kind: "file" | "folder" | "document";
  id: string;
  url: string;
  /** What a document's name lacks once it is exported. */
  extension: string;
}

const EXPORTS: Record<string, string> = { document: "docx", spreadsheets: "xlsx", presentation: "pptx" };

export function driveItemOf(link: URL): DriveItem | undefined {
  const { pathname, protocol, searchParams } = link;
  const id = /\/(?:d|folders)\/([\w-]+)/.exec(pathname)?.[1] ?? searchParams.get("id");
  if (!id || !/^[\w-]+$/.test(id) || !DRIVE_LINK.test(link.href)) return undefined;
  // Older items open only with this as well.
  const key = searchParams.get("resourcekey");
  const tail = key ? `&resourcekey=${encodeURIComponent(key)}` : "";
  const [, app = ""] = pathname.split("/");
  if (Object.hasOwn(EXPORTS, app)) {
    const url = `${protocol}//docs.google.com/${app}/d/${id}/export?format=${EXPORTS[app]}${tail}`;
    return { kind: "document", id, url, extension: `.${EXPORTS[app]}` };
  }
  return /folders\/|folderview/.test(pathname)
    ? { kind: "folder", id, url: `${protocol}//drive.google.com/embeddedfolderview?id=${id}${tail}`, extension: "" }
    : { kind: "file", id, url: `${protocol}//drive.google.com/uc?export=download&id=${id}${tail}`, extension: "" };
}
