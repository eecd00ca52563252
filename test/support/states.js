/** Takes the chat through each state that it can show, by keyboard where there is a decision, and calls `visit` in each. */
async function tourStates(session, visit) {
  const { stage, workbench, profile } = session;
  const { keyboard } = workbench;
  let chat = await session.freshChat();
  /** From the message box, backwards to a button. */
  const press = async (name) => {
    const button = chat.button(name).last();
    await button.click({ trial: true });
    await chat.composer.focus();
    for (let steps = 0; !(await button.evaluate((element) => element === document.activeElement)); steps++) {
      if (steps === 20) throw new Error(`The keyboard does not reach ${name}.`);
      await keyboard.press('Shift+Tab');
    }
    await keyboard.press('Enter');
  };
  await visit('empty');

  stage.script('Tour', async (turn) => {
    turn.think('A thought.');
    turn.say(
      '## Heading\n\nSee [the docs](https://example.test) and `greet.js`.\n\n- [x] done\n\n| a | b |\n|-|-|\n| 1 | 2 |\n\n```js\nconst a = "b"; // c\n```',
    );
    await turn.plan({ name: 'A plan', plan: 'Do **this**.', todos: [{ id: 1, content: 'A step', status: 'pending' }] });
    await turn.ask('A question', [{ id: 'q', prompt: 'Which?', options: [{ id: 'a', label: 'This one' }] }]);
    const properties = { port: { type: 'integer', title: 'Port', description: 'Where it listens' } };
    await turn.client('elicitation/create', {
      mode: 'form',
      message: 'A form',
      requestedSchema: { properties, required: ['port'] },
    });
    turn.edit('greet.js', (text) => text.replace('Hello', 'Hi'));
    await turn.gate('ask');
    await turn.shell('echo no; exit 1');
    await turn.crash(1, 'Out of memory');
  });
  await chat.send('Tour');
  await workbench.pane('Todos').getByText('A step').waitFor();
  await chat.button('Approve').click({ trial: true });
  await visit('plan');
  await press('Approve');
  await chat.button('Skip').click({ trial: true });
  await visit('question');
  await press('Skip');
  await chat.shows('A form');
  await press('Submit');
  await chat.shows('An answer is required.');
  await visit('form');
  await press('Decline');
  await chat.send('A queued message');
  await chat.composer.pressSequentially('@greet.te');
  await chat.suggestion('greet.test.js').waitFor();
  await visit('completions');
  await keyboard.press('Enter');
  stage.open('ask');
  await chat.button('Allow once').click({ trial: true });
  await visit('permission');
  await press('Allow once');
  await chat.button('Retry').waitFor();
  await chat.composer.press('ControlOrMeta+f');
  await keyboard.type('memory');
  await chat.shows('1 of 1');
  await visit('failure');

  stage.behave({ signedOut: true });
  chat = await session.newChat();
  await chat.button('Set API Key').waitFor();
  await visit('sign-in');
  profile.resetProject();
}

module.exports = { tourStates };
