// Lists of members stay on disk, a JSON object to a line, since an archive may have millions.
import { appendFileSync, closeSync, fstatSync, openSync, readSync, writeFileSync } from "node:fs";
import { StringDecoder } from "node:string_decoder";

const BATCH_BYTES = 256 * 1024;

export class LineWriter<T> {
  #batch = "";

  constructor(readonly file: string) {
    writeFileSync(file, "");
  }

  add(line: T): void {
    this.#batch += `${JSON.stringify(line)}\n`;
    if (this.#batch.length >= BATCH_BYTES) this.flush();
  }

  flush(): void {
    appendFileSync(this.file, this.#batch);
    this.#batch = "";
  }
}

export function* readLines<T>(file: string): Generator<T> {
  const descriptor = openSync(file, "r");
  try {
    const [buffer, decoder] = [
      Buffer.allocUnsafe(Math.min(BATCH_BYTES, fstatSync(descriptor).size)),
      new StringDecoder(),
    ];
    let rest = "";
    for (let length = readSync(descriptor, buffer); length > 0; length = readSync(descriptor, buffer)) {
      const lines = (rest + decoder.write(buffer.subarray(0, length))).split("\n");
      rest = lines.pop() as string;
      for (const line of lines) yield JSON.parse(line);
    }
  } finally {
    closeSync(descriptor);
  }
}
