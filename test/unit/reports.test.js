const assert = require('node:assert/strict');
const { results } = require('../../src/acp/methods');
const { chatTest } = require('../support/headless');
const { until } = require('../support/until');

describe("what Cursor's reports leave out", () => {
  chatTest('a read without a result was denied, unless it was of a picture', async (app) => {
    await app.run((turn) => {
      for (const name of ['shot.PNG', '.env'])
        turn.tool('read', 'Read File', { title: `Read ${name}`, locations: [{ path: name }] }).complete();
    });
    assert.deepEqual(
      app.entries('tool').map(({ status }) => status),
      ['completed', 'denied'],
    );
  });

  chatTest("an answer in the user's own words goes as a message, since the reply has no room for it", async (app) => {
    const question = { id: 'q', prompt: 'Which?', options: [{ id: 'a', label: 'Red', description: 'Like blood' }] };
    app.start((turn, given) => turn.ask('Colour', [given]).then(() => turn.gate('never')), question);
    const { id } = await app.decision();
    assert.equal(app.entries('question')[0].questions[0].options[0].description, 'Like blood');
    await app.click('answerQuestion', {
      id,
      answers: [{ questionId: 'q', selectedOptionIds: ['a'], text: 'but darker' }],
    });
    assert.equal(await until(() => app.stage.prompts[1]), 'Which?\n→ Red, but darker');
  });
});

describe('a listed session', () => {
  it('has no date if the agent gives none', () => {
    const sessions = [null, '2030-01-31T09:00:00Z'].map((updatedAt) => ({ sessionId: 'a', updatedAt }));
    const dates = results['session/list'].parse({ sessions }).sessions.map(({ updatedAt }) => updatedAt);
    assert.deepEqual(dates, [undefined, new Date('2030-01-31T09:00:00Z')]);
  });
});
