const assert = require('node:assert/strict');
const { usePage } = require('../support/page');
const { eventually, until } = require('../support/until');

const METHOD = 'session/request_permission';

describe('the side bar', () => {
  const session = usePage();
  let chat, stage, keyboard;

  beforeEach(() => ({ chat, stage, keyboard } = session));

  async function request(command) {
    stage.script('Run', (turn, line) => turn.say('Before.\n\n'.repeat(40)) ?? turn.shell(line), command);
    await chat.send('Run');
    await chat.button('Allow once').click({ trial: true });
  }

  it('asks in a small card, whose rule takes a second act', async () => {
    await session.page.setViewportSize({ width: 420, height: 760 });
    await request('npm test');
    const text =
      'Run this command? npm test It works in the project. Allow Project Work would cover it. Allow once Reject';
    assert.equal((await chat.permissions.innerText()).replace(/\s+/g, ' ').trim(), text);
    assert.ok((await chat.permissions.boundingBox()).height <= 140);

    await chat.button('More Choices').press('Enter');
    await chat.assertAccessible();
    await keyboard.press('Escape');
    await chat.button('More Choices').press('Enter');
    // One Enter too many chooses the rule, and grants nothing.
    await keyboard.press('Enter');
    await chat.shows('The agent can edit the scripts');
    await keyboard.press('Enter');
    await chat.button('Cancel').click();
    await chat.choose('Allow always…');
    await chat.shows('Cursor keeps this rule for every project.');
    await chat.button('Cancel').click();
    assert.deepEqual(stage.answers(METHOD), []);

    await chat.choose('Allow for this chat…');
    await chat.button('Allow for this chat').click();
    await chat.tools.getByRole('img', { name: "Allowed by this chat's rule: npm test" }).waitFor();
  });

  it("shows the agent's reason where it has a particular one", async () => {
    stage.script('Hooked', (turn) => {
      const content = [{ type: 'content', content: { type: 'text', text: 'A hook wants a second look' } }];
      return turn.permission({ toolCallId: 'x', kind: 'execute', rawInput: { command: 'ls' }, content });
    });
    await chat.send('Hooked');
    await chat.permissions.getByText('A hook wants a second look').waitFor();
  });

  for (const lines of [1, 6, 60])
    it(`never shows the buttons without their command of ${lines} lines`, async () => {
      await session.page.setViewportSize({ width: 300, height: 400 });
      await request(Array.from({ length: lines }, (_, nth) => `echo ${nth}`).join('\n'));
      const seen = await chat.transcript.evaluate(async (view) => {
        // As if more had been said after the request.
        view.firstElementChild.style.paddingBottom = '400px';
        view.dispatchEvent(new WheelEvent('wheel', { deltaY: -1 }));
        const results = new Set();
        for (let top = view.scrollHeight; top > 0; top -= 12) {
          view.scrollTop = top;
          await new Promise(requestAnimationFrame);
          const [button, command] = ['.primary', '.command'].map((name) => view.querySelector(`.permission ${name}`));
          if (!button) continue;
          const [box, line, frame] = [button, command, view].map((one) => one.getBoundingClientRect());
          if (line.top > frame.bottom) break;
          const cover = button.closest('.permission').firstElementChild.getBoundingClientRect();
          if (box.top > frame.bottom || box.bottom <= Math.max(frame.top, cover.bottom) + 1) continue;
          results.add(line.top >= frame.top ? 'whole' : line.bottom - frame.top > frame.height / 2 ? 'end' : 'hidden');
        }
        return [...results];
      });
      assert.deepEqual(seen, [lines === 60 ? 'end' : 'whole']);
    });

  it('lists thirty chats by keyboard, with those that need the user first', async () => {
    stage.script('Please ask', (turn) => turn.edit('new.txt', 'a\nb\n') ?? turn.shell('npm run deploy'));
    await chat.send('Please ask before you deploy the payment service');
    await chat.permissions.waitFor();
    for (let nth = 1; nth < 30; nth++) {
      const other = session.app.chats.createInBackground({});
      other.identity.rename(`Please look at part ${nth}`);
      other.attention.mark('finished');
    }
    session.app.chats.activate(session.app.chats.all.at(-1));
    await chat.openChats.getByRole('button', { name: 'Needs your answer 1' }).press('Enter');
    const rows = chat.openChats.getByRole('listitem');
    await eventually(async () =>
      assert.deepEqual((await rows.first().innerText()).trim().split('\n'), [
        'Please ask before you deploy the payment service',
        'Needs your answer · npm run deploy',
        '1 file +2 −0',
      ]),
    );
    assert.equal(await rows.count(), 30);
    await chat.assertAccessible();
    for (const key of ['End', 'Delete']) await keyboard.press(key);
    await until(async () => (await rows.count()) === 29);
    for (const key of ['End', 'ArrowDown', 'Enter']) await keyboard.press(key);
    await chat.permissions.waitFor();
    assert.equal(await rows.count(), 0);
    assert.deepEqual(stage.answers(METHOD), []);
  });

  it('gives todos and changes in one line, and an empty chat the way back', async () => {
    stage.script('Work', async (turn) => {
      await turn.todos(['completed', 'pending'].map((status, id) => ({ id: `${id}`, content: `Step ${id}`, status })));
      turn.edit('greet.js', (text) => text.replace('Hello', 'Hi'));
    });
    await chat.send('Work');
    await eventually(async () => assert.match(await chat.progress.innerText(), /^Todos 1\/2 · 1 file \+1 −1/));
    await chat.idle();
    await chat.button('Keep All').click();
    await until(() => session.asked.length);
    assert.deepEqual(session.asked, [{ type: 'keepAll' }]);

    const worked = session.app.chat;
    await session.newChat();
    await session.app.chats.close(worked);
    await chat.shows('It edits the files in sample-project');
    assert.equal(await chat.progress.count(), 0);
    await chat.assertAccessible();
    await chat.frame.getByRole('region', { name: 'Recent chats' }).getByRole('button', { name: 'Work' }).click();
    await chat.card('Your message').getByText('Work').waitFor();
  });
});
