// Prints the definitions in TypeScript, JavaScript, Vue and Svelte files, as JSON. Usage: components.cjs TOOLS FILE…
const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");

const [tools, ...paths] = process.argv.slice(2);
const load = createRequire(`${tools}/`);
const ts = load("typescript");

function scriptsOf(path, text) {
  if (/\.[jt]s$/.test(path)) return [[0, text.length, path.slice(-2)]];
  if (path.endsWith(".vue")) {
    const { script, scriptSetup } = load("@vue/compiler-sfc").parse(text).descriptor;
    return [script, scriptSetup].filter(Boolean).map(({ loc, lang }) => [loc.start.offset, loc.end.offset, lang]);
  }
  const { module, instance } = load("svelte/compiler").parse(text, { modern: true });
  return [module, instance].filter(Boolean).map(({ content }) => [content.start, content.end, "ts"]);
}

function isTopLevelVariable(node) {
  const declaration = ts.isBindingElement(node) ? ts.walkUpBindingElementsAndPatterns(node) : node;
  const isImport = /^require\(/.test(declaration.initializer?.getText() ?? "");
  return (
    !isImport &&
    ts.isVariableDeclaration(declaration) &&
    ts.isSourceFile(declaration.parent.parent.parent ?? declaration)
  );
}

function isDefinition(node) {
  const isMember = ts.isClassElement(node) || ts.isEnumMember(node) || ts.isMethodDeclaration(node);
  const isType = ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) || ts.isEnumDeclaration(node);
  const isInInterface = ts.isTypeElement(node) && ts.isInterfaceDeclaration(node.parent);
  const isDeclared = ts.isFunctionDeclaration(node) || ts.isClassDeclaration(node);
  return isMember || isType || isInInterface || isDeclared || isTopLevelVariable(node);
}

const tags = [];
for (const path of paths) {
  const text = readFileSync(path, "utf8");
  for (const [start, end, lang] of scriptsOf(path, text)) {
    const code = text.slice(0, start).replace(/[^\n]/g, " ") + text.slice(start, end);
    const file = ts.createSourceFile(`script.${lang ?? "jsx"}`, code, ts.ScriptTarget.Latest, true);
    const visit = (node) => {
      if (node.name?.text && isDefinition(node)) {
        const line = file.getLineAndCharacterOfPosition(node.name.getStart()).line + 1;
        tags.push({ path, line, kind: ts.SyntaxKind[node.kind], name: node.name.text });
      }
      ts.forEachChild(node, visit);
    };
    visit(file);
  }
}
console.log(JSON.stringify(tags));
