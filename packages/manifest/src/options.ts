export interface ListOptions {
  /**
   * Whether a line is an address to be listed, and so one of `sources`. It is asked of every line, so it must be quick.
   * By default that is an FTP folder, or a line with a scheme that is no slip for http or ftp.
   */
  isAddress?: (text: string) => boolean;
  /** The URL of the folder that relative paths start from. */
  base?: string;
  /** The column of a table that holds the URLs: its name, or its number from 1. */
  urlColumn?: string;
  /** The same for the files' names, digests and sizes. `none` uses no column. */
  nameColumn?: string;
  checksumColumn?: string;
  sizeColumn?: string;
  /** Put each file in the folders of its URL's path. */
  keepPaths?: boolean;
  /** The same, without this many of the first folders. */
  cutDirs?: number;
  /** The URL that the list came from. Its folder is the default `base`. */
  listUrl?: string;
  /** Fetches each page of a list whose source is `listUrl`: its URL after redirects, its Link header and its bytes. */
  fetchPage?: (url: string) => Promise<{ url: string; link: string | null; body: Uint8Array }>;
  /** No further page is needed once there are so many files. */
  enough?: number;
  /** Nothing will be fetched, so a checksum file needs no `base`. Its URLs are then placeholders. */
  isOffline?: boolean;
}
