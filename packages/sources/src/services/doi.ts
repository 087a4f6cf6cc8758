import { DownloadError, isDownloadError, parseHttpUrl, printable, redactUrl } from "@dl/paths-errors";
import { DATAVERSE_LINK, RECORD_PATH } from "../links.js";
import { decodePath, encodeName, encodePath } from "../paths.js";
import { LOOKUP, malformedAddress, refusal } from "../requests.js";
import type { Context, Expansion } from "../source.js";
import * as dataverse from "./dataverse.js";
import * as figshare from "./figshare.js";
import * as zenodo from "./zenodo.js";

const MAX_HOPS = 10;

export async function expand(address: string, context: Context): Promise<Expansion> {
  const doi = decodePath(address.replace(/^(doi:\s*(\/\/)?)?(https?:\/\/[^/]+\/)?/i, "")).replace(/%2f/gi, "/");
  if (!/^10\.[\d.]+\/./.test(doi)) throw malformedAddress(address, "doi:10.5281/zenodo.1234567");
  let url = new URL(`${context.endpoint ?? "https://doi.org"}/${encodePath(doi)}`);
  // Redirects are followed one at a time, since a record's page is large, often turns programs away, and is not needed.
  for (let hop = 0; hop < MAX_HOPS; hop++) {
    const reply = await context.fetch(url.href, LOOKUP);
    const location = reply.headers.get("location");
    if (!location && hop === 0) {
      // A new record's DOI takes a while to resolve, but Zenodo's holds the record's number.
      const number = /^10\.5281\/zenodo\.(\d+)$/i.exec(doi)?.[1];
      if (number) return zenodo.expand(`zenodo:${number}`, context);
      throw refusal(reply, `doi:${doi}`, { hint: "Check the DOI." });
    }
    if (!location) break;
    url = parseHttpUrl(location, url);
    if (/^\/articles\/(.*\/)?\d+\/?$/.test(url.pathname) && (await figshare.hasDoi(url, doi, context)))
      return figshare.expand(url.href, context);
    const record = expandRecord(url, context);
    if (record) return record;
  }
  // A Dataverse may send a DOI to a page of any name.
  return dataverse
    .expand(`${url.origin}/citation?persistentId=${encodeName(`doi:${doi}`)}`, { ...context, endpoint: undefined })
    .catch((error: unknown) => {
      if (isDownloadError(error) && error.httpStatus === undefined && error.code !== "http_server") throw error;
      throw new DownloadError(
        "validation",
        printable(`doi:${doi} leads to ${redactUrl(url)}, whose files cannot be listed.`),
        {
          hint: "Zenodo, other InvenioRDM servers, Figshare and Dataverse can be. Give the URLs of its files instead.",
        },
      );
    });
}

function expandRecord(url: URL, context: Context): Promise<Expansion> | undefined {
  // An endpoint stands in for Zenodo itself. Any other server is the one that the resolver has named.
  const there = url.host === "zenodo.org" ? context : { ...context, endpoint: undefined };
  if (RECORD_PATH.test(url.pathname)) return zenodo.expand(url.href, there);
  return DATAVERSE_LINK.test(url.href) ? dataverse.expand(url.href, there) : undefined;
}
