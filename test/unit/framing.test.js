const assert = require('node:assert/strict');
const v8 = require('node:v8');
const vm = require('node:vm');
const fc = require('fast-check');
const { LineSplitter } = require('../../src/acp/framing');
const { Redactor } = require('../../src/base/redactor');
const { cutAt, cuts, SEED } = require('../support/properties');

describe('LineSplitter', () => {
  it('gives the same lines wherever the bytes are cut', () => {
    const line = fc.string({ unit: fc.constantFrom('a', '\r', '\u2028', '文', '😀'), minLength: 1 });
    const property = fc.property(fc.array(line), cuts, (lines, positions) => {
      const received = [];
      const splitter = new LineSplitter((bytes) => received.push(bytes.toString()), assert.fail);
      for (const chunk of cutAt(Buffer.from(lines.map((text) => `${text}\n`).join('')), positions))
        splitter.write(chunk);
      assert.deepEqual(received, lines);
    });
    fc.assert(property, SEED);
  });

  it('reports a long line once, before its end, and goes on after it', () => {
    const events = [];
    const splitter = new LineSplitter(
      (bytes) => events.push(bytes.toString()),
      () => events.push('too long'),
      4,
    );
    for (const chunk of ['1234\n123', '45', '678']) splitter.write(Buffer.from(chunk));
    assert.deepEqual(events, ['1234', 'too long']);
    splitter.write(Buffer.from('\nok\n'));
    assert.deepEqual(events, ['1234', 'too long', 'ok']);
  });

  it('holds nothing of a line once it is past the limit', async () => {
    v8.setFlagsFromString('--expose-gc');
    const splitter = new LineSplitter(assert.fail, () => {});
    const written = Array.from({ length: 80 }, () => {
      const chunk = Buffer.alloc(2 ** 20, 'x');
      splitter.write(chunk);
      return new WeakRef(chunk.buffer);
    });
    await new Promise(setImmediate);
    vm.runInNewContext('gc')();
    assert.equal(written.filter((memory) => memory.deref()).length, 0);
    splitter.endLine();
  });
});

describe('Redactor', () => {
  it('masks a secret wherever the stream is cut', () => {
    const redactor = new Redactor();
    redactor.add('sec-sec-ret');
    const text = fc.string({ unit: fc.constantFrom('sec-sec-ret', 'sec-', 's', ' ', 'ret') });
    const property = fc.property(text, cuts, (whole, positions) => {
      const stream = redactor.mask.stream();
      const written = cutAt(whole, positions).map((chunk) => stream.write(chunk));
      assert.equal(written.join('') + stream.end(), whole.replaceAll('sec-sec-ret', '[redacted]'));
    });
    fc.assert(property, SEED);
  });

  it('masks a secret that is cut off, but not a common start', () => {
    const redactor = new Redactor();
    redactor.add('sk-live-0123456789abcdef');
    const streamed = (text, stream = redactor.mask.stream()) => stream.write(text) + stream.end();
    assert.equal(streamed('It is sk-live-0123456789abcde'), 'It is [redacted]');
    assert.equal(streamed('They start with sk-live-'), 'They start with sk-live-');
  });

  it('holds back only what could start a secret', () => {
    const redactor = new Redactor();
    redactor.add('secret-key');
    assert.equal(redactor.mask.stream().write('all of this'.toUpperCase()), 'ALL OF THIS');
    assert.equal(redactor.mask.stream().write('a sec'), 'a ');
  });
});
