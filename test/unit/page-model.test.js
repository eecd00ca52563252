const assert = require('node:assert/strict');
const { setTimeout: delay } = require('node:timers/promises');
const fc = require('fast-check');
const { revealHidden } = require('../../src/base/text');
const { ChatPage } = require('../../src/features/conversation/page');
const { EventPump } = require('../../src/features/conversation/event-pump');
const { plain } = require('../../src/editor/ui/plain');
const { abridge } = require('../../src/model/page/abridge');
const { ChatState } = require('../../src/model/transcript/chat-state');
const { EventBatch } = require('../../src/model/page/event-batch');
const { initialStatus } = require('../../src/model/status/status');
const { fileTargets, linkKind } = require('../../src/model/text/links');
const { BlockParser } = require('../../src/model/text/markdown-blocks');
const { chatTest } = require('../support/headless');
const { cutAt, cuts, SEED } = require('../support/properties');
const { until } = require('../support/until');

describe('streamed Markdown', () => {
  const shape = (blocks) => JSON.stringify(blocks, (key, value) => (key === 'map' ? undefined : value));

  it('parses as the whole text does, wherever it is cut', () => {
    const parts = [
      'text',
      '\n',
      '\n\n',
      '\r\n',
      '- ',
      '1',
      '. ',
      '```',
      '    ',
      '# ',
      '> ',
      '---',
      '|a|b|\n',
      '|-|-|\n',
      '**',
      '[x]',
      '[x]: /url',
    ];
    const property = fc.property(
      fc.string({ unit: fc.constantFrom(...parts), maxLength: 40, size: 'max' }),
      cuts,
      (text, positions) => {
        const parser = new BlockParser();
        let soFar = '';
        for (const chunk of cutAt(text, positions)) {
          soFar += chunk;
          assert.equal(shape(parser.parse(soFar)), shape(new BlockParser().parse(soFar)));
        }
      },
    );
    fc.assert(property, SEED);
  });

  it('may have more blocks than a call has arguments', () => {
    assert.equal(new BlockParser().parse('#\n'.repeat(130_000)).length, 130_000);
  });

  it('does not parse a settled block again', () => {
    const parser = new BlockParser();
    const [first] = parser.parse('one\n\ntwo\n\nthree');
    assert.equal(parser.parse('one\n\ntwo\n\nthree more\n\nfour')[0], first);
  });
});

describe('a batch of events', () => {
  it('leaves the page in the same state as the host', () => {
    const step = fc.record({
      type: fc.constantFrom('put', 'append', 'status', 'flush'),
      id: fc.constantFrom('a', 'b', 'c'),
      text: fc.string(),
    });
    const property = fc.property(fc.array(step, { size: 'medium' }), (steps) => {
      const [host, page] = [0, 1].map(() => new ChatState(initialStatus('Agent', null)));
      const batch = new EventBatch();
      for (const { type, id, text } of [...steps, { type: 'flush' }]) {
        if (type === 'flush') batch.take().forEach((event) => page.apply(event));
        if (type === 'flush' || (type === 'append' && !host.get(id))) continue;
        const put = { type: host.get(id) ? 'update' : 'add', entry: { id, kind: 'answer', text } };
        const event = {
          put,
          append: { type, id, text },
          status: {
            type,
            change: { a: { identity: { title: text } }, b: { draft: { text } } }[id] ?? { draft: { problem: text } },
          },
        }[type];
        host.apply(event);
        batch.push(event);
      }
      assert.deepEqual([page.range(), page.status], [host.range(), host.status]);
    });
    fc.assert(property, SEED);
  });
});

describe('the pump to the page', () => {
  it('delivers all, in order, however receipts and flushes fall', async () => {
    const steps = fc.array(fc.constantFrom('small', 'large', 'receipt', 'flush', 'pause'), {
      maxLength: 25,
      size: 'max',
    });
    const property = fc.asyncProperty(steps, async (moves) => {
      let [written, shown, owed] = ['', '', 0];
      const pump = new EventPump((events, wantsReceipt) => {
        shown += events.map(({ text }) => text).join('');
        owed += Number(wantsReceipt);
      });
      const write = (text) => ((written += text), pump.push({ type: 'append', id: 'a', text }));
      const receipt = () => owed > 0 && (owed--, pump.onApplied());
      const acts = {
        receipt,
        small: () => write(`${written.length}`),
        large: () => write('😀'.repeat(250_000)),
        flush: () => pump.flush(),
        pause: () => delay(1),
      };
      for (const move of moves) await acts[move]();
      while (receipt() !== false);
      write('end');
      await until(() => {
        while (receipt() !== false);
        return shown === written;
      }, 2000);
    });
    await fc.assert(property, { ...SEED, numRuns: 40 });
  });
});

describe('a query from the page', () => {
  chatTest('gets an empty reply when it fails', async ({ chat }) => {
    const [posted, logged] = [[], []];
    const answer = () => Promise.reject(new Error('No git'));
    const handlers = { chat: () => chat, answer, log: { error: (line) => logged.push(line) } };
    const page = new ChatPage(chat, handlers, { post: (message) => posted.push(message) });
    page.receive({ type: 'ready' });
    page.receive({ type: 'query', chatId: chat.id, queryId: 7, query: { type: 'mentions', text: 'a' } });
    const reply = await until(() => posted.find(({ type }) => type === 'reply'));
    assert.deepEqual(reply, { type: 'reply', queryId: 7, reply: { mentions: [], partial: false } });
    assert.deepEqual(logged, ["Could not answer the page's mentions query: No git"]);
  });
});

describe('outside text', () => {
  it('is a link only to the web or to a local file', () => {
    const kinds = {
      'https://example.test': 'web',
      'a.ts:12': 'file',
      'C:\\a.ts': 'file',
      'file:///a%20b.ts#L3': 'file',
      'command:workbench.action.quit': undefined,
      'javascript:alert(1)': undefined,
      'vscode://file/a': undefined,
      'file://host/share': undefined,
      '\\\\host\\share': undefined,
    };
    for (const [href, kind] of Object.entries(kinds)) assert.equal(linkKind(href), kind, href);
  });

  it('names the same file and line however it is encoded', () => {
    for (const href of ['文档/说明%20一.md#L3', `${encodeURI('文档/说明 一.md')}#L3-L5`, '文档/说明 一.md:3-7']) {
      assert.deepEqual(fileTargets(href)[0], { path: '文档/说明 一.md', line: 3 });
    }
    assert.deepEqual(fileTargets('文档/说明 一.md:3:7')[0], { path: '文档/说明 一.md', line: 3, column: 7 });
  });

  it('cannot draw an icon, make a link or reorder a pick', () => {
    assert.doesNotMatch(plain('$(check) [x](command:y)'), /\$\(|\]\(/);
    assert.equal(plain('a\u202Eb\nc'), 'a⟨U+202E⟩b…');
  });

  it('has every character spelled out that does not show', () => {
    for (const code of ['0000', '0008', '000D', '001B', '200B', '2028', '202E', '2066', '3164', 'FE0F', 'E0100'])
      assert.equal(revealHidden(`a${String.fromCodePoint(parseInt(code, 16))}b`), `a⟨U+${code}⟩b`);
    assert.equal(revealHidden('echo 你好 😀\n\té'), 'echo 你好 😀\n\té');
  });

  it("shows only the last state of a command's progress bar", () => {
    const shown = (text) => {
      const { output, cut } = abridge({ kind: 'tool', command: 'make', output: text, diffs: [] });
      return [output, cut];
    };
    assert.deepEqual(shown(`one\r\n${'50%\r'.repeat(9000)}100%\r  \r\nFailed`), ['one\n100%\nFailed', true]);
    assert.deepEqual(shown('one\r\ntwo\r\n'), ['one\ntwo\n', false]);
  });

  it('is cut for the page, except for a command', () => {
    const long = 'x'.repeat(50_000);
    const tool = abridge({ kind: 'tool', command: long, output: long, diffs: [] });
    assert.deepEqual([tool.command.length, tool.output.length, tool.cut], [50_000, 20_000, true]);
  });
});
