import { tooLarge } from "./limits.js";
import { type Attributes, readMarkup } from "./markup.js";

export interface XmlElement {
  /** Without its prefix. */
  name: string;
  attributes: Attributes;
  text: string;
  children: XmlElement[];
}

interface XmlOptions {
  /** The elements that matter. Any other below the root, or of another namespace, is skipped with all that it holds. */
  kept: ReadonlySet<string>;
  /** Is offered each element as it ends. One that it takes is left out of the tree, so that a long document fits. */
  take?(element: XmlElement): boolean;
}

const MAX_DEPTH = 64;
const MAX_HELD = 100_000;

/** The root element, or undefined for anything that is not a whole XML document. */
export function rootOf(source: string, { kept, take }: XmlOptions): XmlElement | undefined {
  const open: Array<{ tag: string; element: XmlElement | undefined; heldBefore: number }> = [];
  let root: XmlElement | undefined;
  let [prefix, held, isSound] = ["", 0, true];
  readMarkup(
    source,
    {
      open(tag, attributes) {
        isSound &&= open.length < MAX_DEPTH && (open.length > 0 || !root);
        if (!isSound) return;
        if (!root) prefix = tag.slice(0, tag.indexOf(":") + 1);
        const name = tag.slice(prefix.length);
        const isOwn = tag.startsWith(prefix) && (!attributes.xmlns || attributes.xmlns === root?.attributes.xmlns);
        const isKept = !root || (isOwn && kept.has(name) && open.at(-1)?.element);
        const element = isKept ? { name, attributes, text: "", children: [] } : undefined;
        root ??= element;
        open.push({ tag, element, heldBefore: held });
        if (element && ++held > MAX_HELD)
          throw tooLarge(
            `One item of the document has over ${MAX_HELD.toLocaleString("en")} parts.`,
            "Check the address.",
          );
      },
      close(tag) {
        const last = open.pop();
        isSound &&= last?.tag === tag;
        if (!isSound || !last?.element) return;
        if (take?.(last.element)) held = last.heldBefore;
        else open.at(-1)?.element?.children.push(last.element);
      },
      text(text) {
        const element = open.at(-1)?.element;
        // Only leaves have text that matters, and the space between a million children would add up.
        if (element && element !== root && element.children.length === 0) element.text += text;
      },
    },
    true,
  );
  return isSound && open.length === 0 ? root : undefined;
}

export function childrenOf(parent: XmlElement | undefined, name: string): XmlElement[] {
  return parent?.children.filter((child) => child.name === name) ?? [];
}

export function textOf(parent: XmlElement | undefined, name: string): string | undefined {
  return parent?.children.find((child) => child.name === name)?.text;
}
