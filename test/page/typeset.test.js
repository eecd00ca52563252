const assert = require('node:assert/strict');
const { usePage } = require('../support/page');
const { eventually, until } = require('../support/until');

const { raw } = String;
const fenced = (code) => `~~~mermaid\n${code}\n~~~`;

describe('formulas, diagrams and directions', () => {
  const session = usePage();
  let chat, stage, fetched;

  beforeEach(() => {
    ({ chat, stage } = session);
    fetched = [];
    session.page.on('request', (request) => fetched.push(request.url()));
  });

  async function answerWith(markdown) {
    const prompt = `Answer ${stage.prompts.length}`;
    stage.script(prompt, (turn, text) => turn.say(text), `${markdown}\n\nEnd of ${prompt}.`);
    await chat.send(prompt);
    await chat.answered(`End of ${prompt}.`);
  }

  it('typesets what parses, keeps the characters of the rest, and loads nothing before', async () => {
    await answerWith('It costs $5 or $10.');
    assert.deepEqual(fetched, []);
    const kept = [
      raw`\(\frac{a*b*c\)`,
      raw`$\href{https://example.test}{x}$`,
      raw`$\def\a{\a\a}\a$`,
      raw`$$\begin{alignat}{999999999}a\end{alignat}$$`,
      `$${raw`\cancelto{0}{`.repeat(20)}x${'}'.repeat(20)}$`,
      raw`\(\eqref{sum}\)`,
    ];
    await answerWith([raw`\(a*b + c*d\)`, raw`$x = 50% + y\label{composer}$`, ...kept].join('\n\n'));
    await chat.frame.locator('math').first().waitFor();
    assert.deepEqual(await chat.frame.locator('.formula').allTextContents(), ['a∗b+c∗d', 'x=50%+y', ...kept]);
    assert.equal(await chat.frame.locator('.formula :is([id], [href])').count(), 0);
    await chat.assertAccessible();
  });

  it('takes no percent sign for the start of a comment', async () => {
    await answerWith(raw`\(5\% + a\\%b\)`);
    assert.equal(await chat.frame.locator('math').textContent(), '5%+a%b');
  });

  it('draws a diagram once its block is closed, as a picture whose source is a click away', async () => {
    const code = 'graph TD\nA["<img src=http://localhost/x onerror=alert(1)>"]-->B[完成]\nclick A "http://localhost/y"';
    stage.script(
      'Draw',
      async (turn, text) => {
        turn.chunk(`~~~mermaid\npie\n"a": 1\n~~~\n\n~~~mermaid\n${text}\n`);
        await turn.gate('close');
        turn.chunk('~~~\n');
      },
      code,
    );
    const pictures = chat.frame.locator('.diagram img');
    await chat.send('Draw');
    await chat.answered('完成');
    await pictures.waitFor();
    assert.equal(await pictures.count(), 1);
    stage.open('close');
    await until(() => pictures.nth(1).evaluate((image) => image.naturalWidth > 0));
    assert.match(await pictures.nth(1).getAttribute('src'), /完成/);
    assert.deepEqual(
      fetched.filter((url) => !/^(data|blob):|-worker-/.test(url)),
      [],
    );
    await chat.assertAccessible();
    await chat.button('Show Source').nth(1).click();
    assert.equal((await chat.frame.locator('pre:visible').innerText()).trim(), code);

    await chat.frame.evaluate(() =>
      document.documentElement.style.setProperty('--vscode-editor-foreground', '#123456'),
    );
    await eventually(async () => assert.match(await pictures.getAttribute('src'), /123456/));
  });

  it('leaves a diagram as code if it is broken, too long or too much work, and draws the next', async () => {
    const endless =
      'gantt\ndateFormat YYYY-MM-DD\nexcludes weekends\ntickInterval 1millisecond\na: 2020-01-01, 99999999d';
    const refused = [
      'graph TD\nA-->',
      `graph TD\nA[${'x'.repeat(10_000)}]`,
      'gantt\ndateFormat YYYY-MM-DD\ntickInterval 1day\na: 2020-01-01, 9000d',
      'packet-beta\n0-30000: "a"',
    ];
    await answerWith([endless, ...refused, 'graph LR\nLast-->One'].map(fenced).join('\n\n'));
    await chat.composer.pressSequentially('Still here');
    await chat.frame.getByRole('img', { name: 'Last-->One' }).waitFor();
    const shown = await chat.frame.locator('pre:visible').allTextContents();
    assert.deepEqual(
      shown.slice(-refused.length).map((text) => text.trim()),
      refused,
    );
  });

  it('gives each paragraph its own direction', async () => {
    await answerWith('שלום `a(b)`.\n\n- مرحبا\n- Hello\n\nEnglish.');
    await chat.composer.fill('שלום');
    const startsAtRight = (text) =>
      chat.transcript.getByText(text).evaluate((element) => {
        const range = document.createRange();
        range.selectNodeContents(element);
        return element.getBoundingClientRect().right - range.getBoundingClientRect().right < 2;
      });
    const texts = ['שלום a(b).', 'مرحبا', 'Hello', 'English.'];
    const atRight = await Promise.all(texts.map(startsAtRight));
    assert.deepEqual(
      texts.filter((_, nth) => atRight[nth]),
      texts.slice(0, 2),
    );
    assert.equal(await chat.composer.evaluate((box) => getComputedStyle(box).direction), 'rtl');
  });

  it("shows a sent message's fences as code, and links a coloured path in output", async () => {
    const command = raw`printf '\033[96mgreet.js\033[0m:\033[93m2\033[0m:\033[93m5\033[0m and missing.js:1'; false`;
    stage.script('Fix', (turn, line) => turn.shell(line, { ask: false }), command);
    await chat.send('Fix **this**:\n```js\nconst a = 1;\n```');
    const message = chat.card('Your message');
    await message.locator('.hljs-keyword').waitFor();
    assert.match(await message.innerText(), /^Fix \*\*this\*\*:\s+const a = 1;\s*$/);
    await chat.frame.locator('.output').getByRole('link').click();
    await until(() => session.asked.length);
    assert.deepEqual(session.asked, [{ type: 'openLink', text: 'greet.js:2:5' }]);
    assert.equal(await chat.frame.locator('.output').innerText(), 'greet.js:2:5 and missing.js:1');
  });
});
