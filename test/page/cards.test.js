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
