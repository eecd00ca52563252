// `@` completion, which needs no editor.
const { FileIndex } = require('../../src/files/file-index');
const { medians, report, timed } = require('./report');
const { nameOf } = require('./tree');

async function benchMentions() {
  const index = new FileIndex(async () => Array.from({ length: 50_000 }, (_, number) => nameOf(number)));
  while ((await index.search('', 30)).partial);
  const { slowest } = await medians(async () => {
    const times = [];
    for (const typed of ['service/parser-4', 'usrmodl'])
      for (let end = 1; end <= typed.length; end++)
        times.push(await timed(() => index.search(typed.slice(0, end), 30)));
    return { slowest: Math.max(...times) };
  });
  report('50,000 files: slowest search for a keystroke after @', slowest, 'ms', 100);
}

module.exports = { benchMentions };
