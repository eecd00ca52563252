// Finds every text that the source passes to t().
const fs = require('node:fs');
const path = require('node:path');
const ts = require('typescript');

const SOURCE = path.join(__dirname, '..', 'src');

function sourceStrings() {
  const strings = new Set();
  for (const name of fs
    .readdirSync(SOURCE, { recursive: true })
    .filter((file) => /\.tsx?$/.test(file))
    .sort()) {
    const visit = (node) => {
      if (ts.isCallExpression(node) && ts.isIdentifier(node.expression) && node.expression.text === 't') {
        if (!ts.isStringLiteral(node.arguments[0])) throw new Error(`${name}: t() needs a literal text.`);
        strings.add(node.arguments[0].text);
      }
      ts.forEachChild(node, visit);
    };
    visit(ts.createSourceFile(name, fs.readFileSync(path.join(SOURCE, name), 'utf8'), ts.ScriptTarget.Latest));
  }
  return [...strings];
}

module.exports = { sourceStrings };
