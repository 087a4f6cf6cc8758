import { parseXml, XmlElement } from "@rgrove/parse-xml";

/** The root element, or undefined for anything that is not a whole XML document. */
export function rootOf(document: Uint8Array): XmlElement | undefined {
  try {
    return parseXml(new TextDecoder().decode(document).trimStart()).root ?? undefined;
  } catch {
    return undefined;
  }
}

export function localName({ name }: XmlElement): string {
  return name.slice(name.indexOf(":") + 1);
}

export function childrenOf(parent: XmlElement | undefined, name: string): XmlElement[] {
  return (
    parent?.children.filter((node): node is XmlElement => node instanceof XmlElement && localName(node) === name) ?? []
  );
}

export function textOf(parent: XmlElement | undefined, name: string): string | undefined {
  return childrenOf(parent, name)[0]?.text;
}
