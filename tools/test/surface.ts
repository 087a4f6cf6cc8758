// What each library's entry exports, as the type checker sees it.
import { join, resolve } from "node:path";
import ts from "typescript";
import { root } from "../../scripts/toolchain.mjs";

const isHidden = (node) =>
  (node.name && ts.isPrivateIdentifier(node.name)) ||
  ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier ||
  ts.getJSDocTags(node).some(({ tagName }) => tagName.text === "internal");

/** A type that only lends its fields to another, which is the one that a program names. */
const lendsFields = (node) =>
  [ts.isHeritageClause, ts.isIntersectionTypeNode, ts.isIndexedAccessTypeNode, ts.isMappedTypeNode].some((is) =>
    is(node),
  ) || /^(Pick|Omit)$/.test(node.typeName?.text);

/** Gives each entry file's exports, as `{ name, file, mentions }`. A mention is `{ type, isLent }`. */
export function exportsOf(entries) {
  const host = { ...ts.sys, onUnRecoverableConfigFileDiagnostic() {} };
  const { options } = ts.getParsedCommandLineOfConfigFile(join(root, "tsconfig.json"), {}, host);
  const program = ts.createProgram(entries, options);
  const checker = program.getTypeChecker();
  const described = new Map();

  function addMentions(node, mentions, isLent) {
    // A private property that a public constructor takes is still one of its parameters.
    if (ts.isBlock(node) || (!ts.isParameter(node) && isHidden(node))) return;
    if (ts.isTypeReferenceNode(node) || ts.isExpressionWithTypeArguments(node)) {
      const symbol = checker.getSymbolAtLocation(node.typeName ?? node.expression);
      const type = symbol?.declarations && !(symbol.flags & ts.SymbolFlags.TypeParameter) && describe(symbol);
      if (type) mentions.push({ type, isLent });
    }
    ts.forEachChild(node, (child) => {
      const lends = !ts.isTypeLiteralNode(child) && (isLent || lendsFields(node));
      if (child !== node.initializer) addMentions(child, mentions, lends);
    });
  }

  /** Undefined for what is not ours. */
  function describe(alias) {
    const symbol = alias.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(alias) : alias;
    const { type } = symbol.declarations[0];
    if (type && ts.isImportTypeNode(type)) return describe(checker.getSymbolAtLocation(type.qualifier));
    const file = resolve(symbol.declarations[0].getSourceFile().fileName);
    if (!described.has(symbol) && !file.includes("node_modules")) {
      described.set(symbol, { name: symbol.name, file, mentions: [] });
      for (const declaration of symbol.declarations) addMentions(declaration, described.get(symbol).mentions, false);
    }
    return described.get(symbol);
  }

  return entries.map((entry) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(entry))).map(describe),
  );
}

/** The types that `roots` name, in turn. Those of another library are listed, and left for it to explain. */
export function typesNamedBy(roots, folder) {
  const [visited, named] = [new Set(roots), new Set()];
  for (const { file, mentions } of visited) {
    for (const { type, isLent } of file.startsWith(join(folder, "src")) ? mentions : []) {
      visited.add(type);
      if (!isLent) named.add(type);
    }
  }
  return { named, visited };
}
