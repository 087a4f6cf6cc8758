import { folderOf } from "../paths.js";
import type { FolderItem } from "../source.js";

const MAX_LINKS_IN_A_ROW = 16;

/** An item that is not a link, and its place below the address. */
export interface LinkTarget {
  item: FolderItem;
  place: string;
}

/** Follows a link name by name, as the server would, and finds nothing if its way ends outside the root. */
export function createResolver(
  realRoot: string,
  list: (place: string) => Promise<FolderItem[]>,
): (place: string, link: FolderItem) => Promise<LinkTarget | undefined> {
  const folders = new Map<string, Promise<Map<string, FolderItem>>>();

  async function lookUp(place: string, segment: string): Promise<FolderItem | undefined> {
    const items = folders.get(place) ?? list(place).then((all) => new Map(all.map((each) => [each.segment, each])));
    folders.set(place, items);
    return (await items).get(segment);
  }

  return async (place, link) => {
    let real = realRoot + place;
    let ahead: string[] = [];
    let item: FolderItem | undefined = link;
    for (let links = 0; item?.kind === "link" || ahead.length > 0; ) {
      if (item?.kind === "link") {
        if (!item.target || ++links > MAX_LINKS_IN_A_ROW) return undefined;
        if (item.target.startsWith("/")) real = "/";
        ahead = [...item.target.split("/"), ...ahead];
      }
      const segment = ahead.shift() as string;
      item = undefined;
      if (segment === "..") real = folderOf(real.slice(0, -1)) || "/";
      else if (segment === "" || segment === ".") continue;
      else if (realRoot.startsWith(`${real}${segment}/`)) real += `${segment}/`;
      else {
        item = real.startsWith(realRoot) ? await lookUp(real.slice(realRoot.length), segment) : undefined;
        if (item?.kind === "folder") real += `${segment}/`;
        else if (item?.kind === "file") return { item, place: real.slice(realRoot.length) + segment };
        else if (item?.kind !== "link") return undefined;
      }
    }
    if (!real.startsWith(realRoot)) return undefined;
    return { item: { ...link, kind: "folder" }, place: real.slice(realRoot.length, -1) };
  };
}
