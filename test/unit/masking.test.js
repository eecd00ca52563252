const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const fc = require('fast-check');
const { Redactor } = require('../../src/base/redactor');
const { answerQuestion } = require('../../src/chat/requests/questions');
const { entrySchema } = require('../../src/model/transcript/entries');
const { treeOf } = require('../support/files');
const { chatTest } = require('../support/headless');
const { cutAt, cuts, SEED } = require('../support/properties');
const { until } = require('../support/until');

function storeSecret(app, value = 'ollama') {
  app.secrets = { Local: { OPENAI_API_KEY: value } };
  return app.features.setup.noteChange('secrets');
}

describe('a secret at the start of a long paste', () => {
  chatTest("is not stored in the chip's name, which has room for only a part of it", async (app) => {
    const secret = 'q7Zk2mVw9xLp4RtB8nYc3HdF6sJa';
    await storeSecret(app, secret);
    app.stage.script('', (turn) => turn.say('Noted.'));
    await app.click('attachPaste', { text: `KEY=${secret}\nmore` });
    app.chat.sendDraft('Why?');
    await app.idle();
    await app.chats.flush();
    assert.ok(app.stage.received('session/prompt')[0].prompt[1].text.includes(secret));
    assert.equal(fs.readFileSync(app.stored('transcript.jsonl'), 'utf8').includes(secret.slice(0, 12)), false);
  });
});

describe('a secret that is also an ordinary word', () => {
  chatTest('is masked where it is shown, and whole in the prompt, the paths and the draft', async (app) => {
    app.folder = path.join(app.profile.root, 'ollama');
    fs.mkdirSync(app.folder);
    await storeSecret(app);
    app.stage.script('ollama', (turn) => {
      turn.edit('ollama.txt', 'run ollama\n');
      turn.say(`ollama is in ${process.cwd()}/bin`);
    });
    app.chat.draft.write('ollama list');
    assert.equal(app.status.draft.text, 'ollama list');
    app.chat.sendDraft('ollama list');
    app.chat.sendDraft('ollama ps');
    assert.equal(app.status.queue.next[0].text, '[redacted] ps');
    await app.idle();
    assert.deepEqual([app.stage.prompts, app.stage.starts[0].cwd], [['ollama list', 'ollama ps'], app.folder]);
    assert.deepEqual(
      [app.status.identity.title, app.texts('user')[0], app.texts('answer')[0], app.entries('tool')[0].diffs[0].path],
      ['[redacted] list', '[redacted] list', `[redacted] is in ${app.folder}/bin`, path.join(app.folder, 'ollama.txt')],
    );
    assert.deepEqual(app.pending, { 'ollama.txt': 'edit' });
    await app.reload();
    assert.equal(app.status.identity.folder, app.folder);
  });

  chatTest('is whole in a retry, a built plan, a rewound message and a carried transcript', async (app) => {
    await storeSecret(app);
    app.stage.script('', () => {});
    app.stage.script('Plan ollama', (turn) => {
      turn.say('Try ollama');
      turn.notify('cursor/create_plan', { plan: 'Install ollama' });
      return turn.crash(1, '');
    });
    app.chat.sendDraft('Plan ollama');
    await app.idle();
    app.chat.retry();
    await app.idle();
    app.stage.behave({ replay: 'fails' });
    app.chat.plans.build(app.entries('plan')[0].id);
    await app.idle();
    app.chat.turns.continueInNewSession();
    await app.idle();
    const sent = JSON.stringify(app.stage.received('session/prompt'));
    assert.deepEqual(
      [app.stage.prompts.length, sent.includes('Try ollama'), sent.includes('[redacted]')],
      [3, true, false],
    );
    await app.rewind(app.entries('user')[0].id, []);
    assert.equal(app.status.draft.text, 'Plan ollama');
  });

  chatTest('is in no stored file, so what comes back with a mask is edited before it is sent', async (app) => {
    await storeSecret(app);
    app.stage.script('', () => {});
    app.stage.script(
      'ollama pull',
      (turn) => (turn.notify('cursor/create_plan', { plan: 'Use ollama' }), turn.gate('never')),
    );
    for (const text of ['ollama pull', 'ollama list']) app.chat.sendDraft(text);
    app.chat.draft.write('ollama rm');
    await until(() => app.entries('plan').length);
    const folder = app.stored();
    await app.reload(() => assert.doesNotMatch(JSON.stringify(treeOf(folder)), /ollama/));
    assert.match(app.status.draft.problem, /Secrets are not stored/);

    app.chat.retry();
    assert.equal(app.status.draft.text, '[redacted] pull\n\n[redacted] rm');
    app.chat.plans.build(app.entries('plan')[0].id);
    app.act('resumeQueue');
    assert.equal(app.status.draft.text, '[redacted] list');
    app.act('cancelEdit');
    assert.deepEqual([app.status.conversation.phase, app.status.queue.paused.length], ['idle', 1]);
    app.act('resumeQueue');
    app.chat.sendDraft('ollama list');
    await app.idle();
    assert.deepEqual(app.stage.prompts, ['ollama pull', 'ollama list']);
  });

  chatTest("is whole in a form's default that the user accepts", async (app) => {
    await storeSecret(app);
    const requestedSchema = { properties: { provider: { type: 'string', default: 'ollama' } } };
    app.start((turn, form) => turn.client('elicitation/create', form).then(() => {}), {
      mode: 'form',
      message: '?',
      requestedSchema,
    });
    answerQuestion(app.chat, (await app.decision()).id, app.entries('question')[0].answers);
    assert.deepEqual((await app.stage.answer('elicitation/create')).content, { provider: 'ollama' });
  });

  chatTest('keeps an edited plan that has lost it from going along unseen', async (app) => {
    await storeSecret(app);
    app.start((turn) => turn.plan({ name: 'Plan', plan: 'Steps' }).then(() => {}));
    const { id } = await app.decision();
    app.chat.plans.edit(id, 'Run ollama');
    app.chat.plans.approve(id);
    await app.idle();
    await app.reload();
    await app.run(() => {});
    assert.equal(app.stage.received('session/prompt')[1].prompt.length, 1);
    assert.match(app.texts('notice')[0], /edit of a plan was left out/);
  });

  it('changes no id, path or case of an entry, whichever word it is', () => {
    const { entries } = require('../fixtures/format-1/expected.json');
    const identifying = (entry) => JSON.stringify(entry).match(/"(\w*[iI]ds?|path)":("[^"]*"|\[.*?\])/g);
    for (const secret of new Set(JSON.stringify(entries).match(/[\w/.-]{6,}/g))) {
      const redactor = new Redactor();
      redactor.add(secret);
      for (const entry of entries) {
        const masked = redactor.mask.deep(entry);
        assert.deepEqual(identifying(entrySchema.parse(masked)), identifying(entrySchema.parse(entry)), secret);
        assert.equal(redactor.mask.deep(masked), masked, secret);
      }
    }
  });

  it('is masked alike wherever a stream is cut, beside the folder and other secrets', () => {
    const redactor = new Redactor();
    for (const secret of ['ollama', 'lama-lama', 'redact']) redactor.add(secret);
    const mask = redactor.mask.sparing(() => '/ollama/a');
    const text = fc.string({
      unit: fc.constantFrom('ol', 'lama', '-', '/', 'a', ' ', '[', 'redact', 'ed]'),
      size: 'medium',
    });
    const property = fc.property(text, cuts, (whole, positions) => {
      const stream = mask.stream();
      assert.equal(
        cutAt(whole, positions)
          .map((piece) => stream.write(piece))
          .join('') + stream.end(),
        mask.text(whole),
      );
    });
    fc.assert(property, { ...SEED, numRuns: 2000 });
  });
});

describe('a secret that is stored later', () => {
  chatTest('is masked in open chats, in those that open afterwards, in the history and in exports', async (app) => {
    const secret = 'sk-0123456789abcdef';
    app.stage.script('', async (turn) => {
      turn.say(turn.text);
      await turn.shell(`echo ${turn.text}`, { ask: false });
      await turn.todos([{ id: 1, content: turn.text, status: 'pending' }]);
    });
    const talk = async () => {
      const chat = app.chats.create();
      chat.sendDraft(secret);
      await app.idle();
      return chat;
    };
    const closed = await talk();
    await app.chats.close(closed);
    const open = await talk();
    await storeSecret(app, secret);

    const shared = [
      await app.history.list(),
      await app.history.markdown(closed.id),
      await app.history.markdown(open.id),
    ];
    const shown = [open, await app.chats.load(closed.id)].map(({ status, timeline }) => [
      status,
      timeline.state.range(),
    ]);
    assert.doesNotMatch(JSON.stringify([shared, shown]), /0123456789abcdef/);
    assert.deepEqual(app.texts('answer'), ['[redacted]']);
  });
});
