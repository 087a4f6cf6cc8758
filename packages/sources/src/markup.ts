import { Tokenizer } from "htmlparser2";

export type Attributes = Record<string, string | undefined>;

export interface MarkupReader {
  open(tag: string, attributes: Attributes): void;
  close(tag: string): void;
  /** One run of text may come in several calls. */
  text(text: string): void;
}

const MAX_ATTRIBUTES = 100;

/**
 * Reports the tags of a document as they are written, in linear time and with no tree. The library's own parser takes
 * quadratic time over tags that are never closed.
 */
export function readMarkup(source: string, reader: MarkupReader, xmlMode = false): void {
  let [tag, name, value, count] = ["", "", "", 0];
  let attributes: Attributes = {};
  const nameAt = (start: number, end: number): string =>
    xmlMode ? source.slice(start, end) : source.slice(start, end).toLowerCase();
  const ignore = (): void => {};
  const tokenizer = new Tokenizer(
    { xmlMode },
    {
      onopentagname(start, end) {
        tag = nameAt(start, end);
        attributes = {};
        count = 0;
      },
      onattribname(start, end) {
        name = nameAt(start, end);
        value = "";
      },
      onattribdata(start, end) {
        value += source.slice(start, end);
      },
      onattribentity(code) {
        value += String.fromCodePoint(code);
      },
      onattribend() {
        if (++count <= MAX_ATTRIBUTES) attributes[name] ??= value;
      },
      onopentagend: () => reader.open(tag, attributes),
      onselfclosingtag() {
        reader.open(tag, attributes);
        if (xmlMode) reader.close(tag);
      },
      onclosetag: (start, end) => reader.close(nameAt(start, end)),
      ontext: (start, end) => reader.text(source.slice(start, end)),
      ontextentity: (code) => reader.text(String.fromCodePoint(code)),
      oncdata: (start, end, offset) => xmlMode && reader.text(source.slice(start, end - offset)),
      oncomment: ignore,
      ondeclaration: ignore,
      onprocessinginstruction: ignore,
      onend: ignore,
    },
  );
  tokenizer.write(source);
  tokenizer.end();
}
