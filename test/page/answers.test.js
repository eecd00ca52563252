const assert = require('node:assert/strict');
const { once } = require('node:events');
const http = require('node:http');
const { usePage } = require('../support/page');
const { eventually, until } = require('../support/until');

describe('answers and failures', () => {
  const session = usePage();
  let chat, stage;

  beforeEach(() => ({ chat, stage } = session));

  async function answerWith(markdown) {
    stage.script('Answer', (turn, text) => turn.say(`${text}\n\nThe end.`), markdown);
    await chat.send('Answer');
    await chat.answered('The end.');
  }

  it('survives pathological Markdown, and builds a long answer as it is scrolled to', async () => {
    stage.script('Pathology', (turn) => {
      turn.chunk(`**First words**\n\n${'A paragraph.\n\n'.repeat(2000)}`);
      const table = `${'|a'.repeat(300)}\n${'|-'.repeat(300)}\n${'|x\n'.repeat(300)}`;
      const deep = `${'*'.repeat(4000)}deep${'*'.repeat(4000)}`;
      for (const text of ['>'.repeat(50_000), '- '.repeat(20_000), '*a **a ['.repeat(20_000), table, deep, 'The end.'])
        turn.chunk(`${text}\n\n`);
    });
    await chat.send('Pathology');
    await chat.answered('The end.');
    assert.ok((await chat.frame.locator('*').count()) < 3000);
    await chat.transcript.press('Home');
    await chat.frame.locator('strong').getByText('First words').waitFor();
  });

  it('gives up on code that is too slow to highlight, and highlights the next', async () => {
    // Both are long, so that they are highlighted in order.
    await answerWith(`~~~java\n${'a'.repeat(99_000)}\n~~~\n\n~~~js\nconst x = 1; // ${'b '.repeat(3000)}\n~~~`);
    await chat.composer.pressSequentially('Still here');
    await chat.frame.locator('.hljs-keyword').waitFor();
    assert.equal((await chat.frame.locator('.code-block .piece').textContent()).length, 99_001);
  });

  it('ends up with the same elements whether an answer is streamed or comes at once', async () => {
    const blocks = ['Title\n===', '1. *a*\n\n2. `b`', '| a |\n|--:|\n| 1 |', '```js\nconst x = `1`;\n```', '> [c][d]'];
    const text = [...blocks, '[d]: https://example.test', 'The end.'].join('\n\n');
    const drip = async (turn, whole) => {
      for (const piece of whole.match(/[^]{1,3}/g))
        await new Promise((next) => setTimeout(next, 20, turn.chunk(piece)));
    };
    stage.script('Drip', drip, text);
    stage.script('Pour', (turn, whole) => turn.chunk(whole), text);
    for (const prompt of ['Drip', 'Pour']) await chat.send(prompt);
    await until(() => stage.prompts.length === 2);
    await chat.idle();
    await eventually(async () => {
      const [streamed, atOnce] = await chat.frame
        .locator('.answer')
        .evaluateAll((all) => all.map((one) => one.innerHTML));
      assert.match(atOnce, /hljs-keyword.*example\.test.*The end/s);
      assert.equal(streamed, atOnce);
    });
  });

  it('shows the rest of a chat in which one entry cannot be drawn', async () => {
    const entries = [
      { id: 'broken', kind: 'user', text: 'Without attachments' },
      { id: 'next', kind: 'answer', text: 'Next' },
    ];
    const events = entries.map((entry) => ({ type: 'add', entry }));
    await chat.frame.evaluate((data) => dispatchEvent(new MessageEvent('message', { data })), {
      type: 'events',
      events,
    });
    await chat.answered('Next');
    for (const text of ['cannot be shown properly', 'Without attachments']) await chat.shows(text);
    await eventually(() => assert.match(session.errors.splice(0).join(), /TypeError/));
  });

  it('shows HTML, remote images and command links as text', async () => {
    const requests = [];
    const server = http
      .createServer((request, response) => response.end(String(requests.push(request.url))))
      .listen(0, '127.0.0.1');
    await once(server, 'listening');
    const url = `http://127.0.0.1:${server.address().port}`;
    await answerWith(
      `![pixel](${url}/a.png) <img src="${url}/b.png"> [quit](command:workbench.action.quit) <script>1</script>`,
    );
    await chat.answered('<script>1</script>');
    assert.equal(await chat.transcript.locator('img, script, [href]').count(), 0);
    assert.deepEqual(await chat.transcript.locator('.answer a').allInnerTexts(), ['Image: pixel', `${url}/b.png`]);
    // Even an image that did get into the page could not load.
    await chat.frame.evaluate(
      (src) =>
        Object.assign(new Image(), { src })
          .decode()
          .catch(() => {}),
      `${url}/c.png`,
    );
    server.close();
    assert.deepEqual(requests, []);
  });

  it('shows a disguised failure as one, and retries', async () => {
    stage.script('Try', (turn) => turn.chunk('\n\nUpgrade your plan to continue'));
    await chat.send('Try');
    await chat.frame.getByRole('alert').getByText('Your Cursor plan is used up').waitFor();
    stage.script('Try', (turn) => turn.say('It worked.'));
    await chat.button('Retry').click();
    await chat.answered('It worked.');
  });

  it('keeps the partial answer of an agent that dies, and goes on in its session', async () => {
    stage.script('Crash', (turn) => (turn.say('Half an answer'), turn.crash(9, 'heap exhausted')));
    await chat.send('Crash');
    await chat.shows('exited unexpectedly with code 9');
    await chat.shows('heap exhausted');
    await answerWith('Back.');
    assert.equal(await chat.frame.getByText('Half an answer').count(), 1);
    assert.equal(stage.received('session/load').length, 1);
  });

  it('offers a restart when the agent ignores Stop', async () => {
    session.app.patience.stopMs = 50;
    stage.behave({ ignoresCancel: true });
    stage.script('Hang', (turn) => (turn.say('Busy'), turn.gate('never')));
    await chat.send('Hang');
    await chat.answered('Busy');
    await chat.composer.press('Escape');
    await chat.frame.getByRole('link', { name: 'Restart Agent' }).click();
    await chat.shows('Stopped.');
    await answerWith('Back.');
  });

  it('follows the stream until the user scrolls up', async () => {
    stage.script('Stream', async (turn) => {
      for (const part of ['A', 'B', 'C']) {
        for (let line = 1; line <= 60; line++) turn.chunk(`${part}${line}.\n\n`);
        await turn.gate(part);
      }
    });
    const fromEnd = () => chat.transcript.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
    await chat.send('Stream');
    await chat.answered('A60.');
    await until(async () => (await fromEnd()) < 2);
    await chat.transcript.hover();
    await session.page.mouse.wheel(0, -10);
    await chat.button('Scroll to the End').waitFor();
    stage.open('A');
    await chat.answered('B60.');
    await until(async () => (await fromEnd()) > 1000);
    await chat.button('Scroll to the End').click();
    stage.open('B');
    await chat.answered('C60.');
    await until(async () => (await fromEnd()) < 2);
    stage.open('C');
  });

  it('fits a side bar of 250 pixels', async () => {
    stage.script('Wide', async (turn) => {
      const word = 'unbroken'.repeat(30);
      turn.say(`${word}\n\n|${word}|\n|-|\n\n\`\`\`\n${word}\n\`\`\``);
      turn.edit(`${word}.txt`, word);
      await turn.plan({ name: word, plan: word, todos: [{ id: '1', content: word, status: 'pending' }] });
    });
    await session.page.setViewportSize({ width: 250, height: 760 });
    await chat.send('Wide');
    await chat.button('Approve & Build').waitFor();
    const widths = await chat.transcript.evaluate((box) => [innerWidth, box.scrollWidth, document.body.scrollWidth]);
    assert.ok(
      widths.every((width) => width <= 250),
      String(widths),
    );
  });
});
