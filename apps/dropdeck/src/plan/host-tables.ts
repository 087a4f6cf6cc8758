import { formatTable } from "@dl/cli-kit";

// Columns are aligned a page at a time. With pages much longer than this, V8 takes rows for long-lived.
const PAGE_ROWS = 100;

interface HostTable {
  files: number;
  /** Kept as bytes, outside the heap: collecting a million rows would take a third of a plan's time. */
  pages: Buffer[];
  rows: string[][];
}

/** A table of files for each host, in the order that hosts first appear. */
export class HostTables {
  readonly #byHost = new Map<string, HostTable>();

  get hosts(): number {
    return this.#byHost.size;
  }

  add({ host = "" }: { host?: string }, cells: readonly string[]): void {
    let table = this.#byHost.get(host);
    if (!table) {
      table = { files: 0, pages: [], rows: [] };
      this.#byHost.set(host, table);
    }
    table.files++;
    if (table.rows.push(["", ...cells]) < PAGE_ROWS) return;
    table.pages.push(Buffer.from([...formatTable(table.rows)].join("\n")));
    table.rows = [];
  }

  *lines(headingOf: (host: string, count: number) => string): Iterable<string> {
    for (const [host, { files, pages, rows }] of this.#byHost) {
      yield headingOf(host, files);
      for (const page of pages) yield page.toString();
      yield* formatTable(rows);
      yield "";
    }
  }
}
