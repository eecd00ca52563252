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

  /** Whether the element's first line is what a user sees at its place. Just after a scroll, the list takes no hits. */
  const isUncovered = (locator) =>
    locator.evaluate((element) => {
      const { left, top } = element.getBoundingClientRect();
      return element.contains(document.elementFromPoint(left + 4, top + 4));
    });

  it('shows why it asks, the rule and the field for a reason below a command that fills the view', async () => {
    await request(`${'echo line\n'.repeat(60)}git push`);
    const why = chat.permissions.locator('> .facts').first();
    await eventually(async () => assert.ok(await isUncovered(why)));
    await chat.choose('Allow for this chat…');
    await chat.button('Allow for this chat').click({ trial: true });
    await eventually(async () => assert.ok(await isUncovered(chat.permissions.getByRole('combobox'))));
    await chat.button('Cancel').click();
    await chat.choose('Reject with a reason…');
    await eventually(async () => assert.ok(await isUncovered(chat.permissions.getByRole('textbox'))));
  });

  it('names every program of a rule before it is granted', async () => {
    await request('npm run build && npm run lint && npm test && git add . && git commit -m x');
    await chat.choose('Allow for this chat…');
    await chat.permissions
      .getByRole('paragraph')
      .getByText(/npm run build, .*, git commit/)
      .waitFor();
  });

  it("keeps a command's Hebrew arguments in their order", async () => {
    await request('mv ישן חדש');
    const [from, to] = await chat.permissions.locator('.command').evaluate((command) =>
      ['ישן', 'חדש'].map((word) => {
        getSelection().collapse(command);
        window.find(word);
        return getSelection().getRangeAt(0).getBoundingClientRect().left;
      }),
    );
    assert.ok(from < to);
  });

  it('colours the state of a call only if it went wrong', async () => {
    stage.script('Run', (turn) =>
      turn.shell('exit 0', { ask: false }).then(() => turn.shell('exit 1', { ask: false })),
    );
    await chat.send('Run');
    await chat.shows('Exit code 1');
    const isColoured = await chat.tools
      .locator('.status')
      .evaluateAll((all) => all.map((one) => getComputedStyle(one).color !== getComputedStyle(one.parentNode).color));
    assert.deepEqual(isColoured, [false, true]);
  });

  it('lets a long formula in a sentence be read to its end', async () => {
    stage.script('Sum', (turn) => turn.say(`So $${'a + '.repeat(30)}z$ holds.`));
    await chat.send('Sum');
    const last = chat.frame.locator('math mi').getByText('z');
    await last.evaluate((letter) => letter.scrollIntoView());
    assert.ok((await last.boundingBox()).x < 300);
  });

  it('gives a short formula no scroll bar, an equation no number of its own, and a nested list no gap', async () => {
    const answer = '| A |\n|-|\n| $O(n^2)$ |\n\n$$\\begin{align}a&=b\\\\c&=d\\end{align}$$\n\n- a\n  - b';
    stage.script('Mixed', (turn, text) => turn.chunk(text), answer);
    await chat.send('Mixed');
    const measure = (selector, how) => chat.frame.locator(selector).first().evaluate(how);
    assert.equal(await measure('td .formula > span', (box) => box.scrollWidth - box.clientWidth), 0);
    assert.equal(await measure('.tml-eqn', (number) => getComputedStyle(number, '::before').content), 'none');
    assert.equal(await measure('li > ul', (list) => getComputedStyle(list).margin), '0px');
  });

  describe('with a few chats', () => {
    const focused = () => chat.frame.locator(':focus').innerText();

    beforeEach(async () => {
      session.app.chat.identity.rename('A');
      for (const title of 'BCD') session.app.chats.createInBackground({}).identity.rename(title);
      await chat.listed('D');
    });

    it('keeps the place in the list when a chat is closed, and leaves it with Tab', async () => {
      for (const key of ['ArrowDown', 'Delete']) await keyboard.press(key);
      await chat.button('C').waitFor({ state: 'detached' });
      assert.equal(await focused(), 'B');
      for (const key of ['Home', 'Tab', 'Tab']) await keyboard.press(key);
      assert.equal(await focused(), 'Chat History');
    });

    it('closes the list on a click beside it, and on Escape after a click in it', async () => {
      const list = chat.openChats.getByRole('list');
      await chat.frame.getByRole('heading', { name: 'Work with' }).click();
      await list.waitFor({ state: 'detached', timeout: 2000 });
      await chat.listed('D');
      await chat.openChats.getByRole('paragraph').click();
      await keyboard.press('Escape');
      await list.waitFor({ state: 'detached', timeout: 2000 });
    });

    it('opens only the chat that was double-clicked, and not a recent one under the list', async () => {
      const { x, y } = await chat.button('C', chat.openChats).boundingBox();
      await session.page.mouse.click(x + 20, y + 8);
      await chat.openChats.getByRole('button', { name: 'Show Open Chats C' }).waitFor();
      await chat.frame.getByRole('region', { name: 'Recent chats' }).waitFor();
      for (const half of ['down', 'up']) await session.page.mouse[half]({ clickCount: 2 });
      await chat.listed('D');
      assert.equal(await chat.openChats.locator('[aria-current=true]').innerText(), 'C');
    });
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

  it('puts the caret in the message box and says so, if it has the focus before it has loaded', async () => {
    await session.load([{ type: 'focusComposer' }]);
    await until(() => chat.composerHasFocus());
    await until(() => session.hasReportedFocus);
  });

  it('leaves the focus with a user who went elsewhere while it loaded', async () => {
    // The test's browser gives every page the focus.
    await session.page.addInitScript(() => (document.hasFocus = () => false));
    await session.load([{ type: 'focusComposer' }]);
    await chat.composer.waitFor();
    assert.equal(await session.hosted.hasFreeFocus(), false);
    assert.equal(await chat.frame.evaluate(() => document.activeElement.tagName), 'BODY');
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
