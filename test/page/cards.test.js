const assert = require('node:assert/strict');
const fs = require('node:fs');
const { usePage } = require('../support/page');
const { eventually, until } = require('../support/until');

describe('plans, forms and questions', () => {
  const session = usePage();
  let chat, stage;

  beforeEach(() => ({ chat, stage } = session));

  it('keeps feedback in view while the agent works on, and hands it to the composer if the agent dies', async () => {
    stage.script('Busy plan', async (turn) => {
      void turn.plan({ name: 'Plan', plan: 'Steps' });
      await turn.gate('work');
      for (let count = 0; count < 12; count++) await turn.shell('seq 12; false', { ask: false });
      turn.say('Worked');
      await turn.gate('die').then(() => turn.crash(1, ''));
    });
    const feedback = chat.frame.getByRole('textbox', { name: 'Feedback' });
    await chat.send('Busy plan');
    await chat.button('Reject').click();
    await feedback.pressSequentially('One');
    stage.open('work');
    await chat.answered('Worked');
    await eventually(async () => {
      const [field, view] = await Promise.all([feedback.boundingBox(), chat.transcript.boundingBox()]);
      assert.ok(field.y > view.y && field.y < view.y + 100);
    });
    await chat.button('Scroll to the End').waitFor();
    await session.keyboard.type(' two');
    await until(() => fs.readFileSync(session.app.stored('state.json'), 'utf8').includes('One two'));
    stage.open('die');
    await until(() => chat.composerHasFocus());
    await session.keyboard.type(' three');
    assert.equal(await chat.composer.inputValue(), 'One two three');
  });

  it('shows a question as it was written, ticks on Enter, and says what is left unanswered', async () => {
    const options = [
      { id: 'a', label: '`npm`', description: 'The **usual** one' },
      { id: 'b', label: 'pnpm' },
    ];
    const questions = [
      { id: '1', prompt: 'Which *tools*?', options, allowMultiple: true },
      { id: '2', prompt: 'Why?', options },
    ];
    session.stage.script('Ask', (turn, given) => turn.ask('Tools', given).then(() => turn.say('Thanks')), questions);
    const { chat, stage } = session;
    await chat.send('Ask');
    const [first, second] = [0, 1].map((nth) => chat.card('Question').getByRole('group').nth(nth));
    await first.getByText('usual').waitFor();
    assert.equal((await first.innerText()).replace(/\s+/g, ' ').trim(), 'Which tools? npm The usual one pnpm');
    for (const box of await first.getByRole('checkbox').all()) await box.press('Enter');
    await chat.assertAccessible();
    await chat.button('Submit 1 of 2 Answers').click();
    assert.deepEqual((await stage.answer('cursor/ask_question')).answers, [
      { questionId: '1', selectedOptionIds: ['a', 'b'] },
    ]);
    await second.getByText('No answer').waitFor();
  });

  it("ticks a plan's todos as the agent does them", async () => {
    const { chat, stage } = session;
    stage.script('Plan', async (turn) => {
      await turn.plan({ name: 'Shelf', plan: '1. Cut', todos: [{ id: '1', content: 'Cut', status: 'pending' }] });
      await turn.todos([{ id: '1', content: 'Cut', status: 'completed' }], true);
    });
    await chat.send('Plan');
    await chat.button('Approve').click();
    await chat.card('Plan').getByRole('img', { name: 'Done' }).waitFor();
  });

  it('submits a form on Enter', async () => {
    const form = { mode: 'form', message: 'Where?', requestedSchema: { properties: { Host: { type: 'string' } } } };
    stage.script('Form', (turn, params) => turn.client('elicitation/create', params), form);
    await chat.send('Form');
    await chat.button('Submit').click({ trial: true });
    await chat.frame.getByRole('textbox', { name: 'Host' }).pressSequentially('example\n');
    assert.deepEqual(await stage.answer('elicitation/create'), { action: 'accept', content: { Host: 'example' } });
    assert.equal(await chat.composer.inputValue(), '');
  });

  it('asks single and multiple choice questions, which can be skipped', async () => {
    stage.script('Ask', async (turn) => {
      const options = (...labels) => labels.map((label) => ({ id: label.toLowerCase(), label }));
      await turn.ask('Materials', [
        { id: 'wood', prompt: 'Which wood?', options: options('Oak', 'Pine') },
        { id: 'finish', prompt: 'Which finishes?', options: options('Oil', 'Wax', 'Paint'), allowMultiple: true },
      ]);
      await turn.ask('More', [{ id: 'more', prompt: 'Anything else?', options: options('No') }]);
    });
    await chat.send('Ask');
    for (const label of ['Oak', 'Pine', 'Oil', 'Wax']) await chat.frame.getByLabel(label).check();
    await chat.button('Submit').click();
    await chat.shows('Anything else?');
    await chat.button('Skip').click();
    await chat.idle();
    const answers = [
      { questionId: 'wood', selectedOptionIds: ['pine'] },
      { questionId: 'finish', selectedOptionIds: ['oil', 'wax'] },
    ];
    assert.deepEqual(stage.answers('cursor/ask_question'), [{ outcome: 'answered', answers }, { outcome: 'skipped' }]);
  });
});
