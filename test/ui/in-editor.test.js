const assert = require('node:assert/strict');
const { execFileSync } = require('node:child_process');
const fs = require('node:fs');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

const CODE = 'const limit = 50;\nlog(limit);\nconst a = 1;\nconst b = 2;\nconst c = 3;\nrun();\n';

describe('working in the editor', () => {
  const session = useEditor();
  let chat, stage, workbench, profile, page, keyboard;

  beforeEach(async () => {
    ({ stage, workbench, profile, page } = session);
    ({ keyboard } = workbench);
    await workbench.closeEditors();
    chat = await session.freshChat();
  });
  after(() => fs.rmSync(profile.file('.git'), { recursive: true, force: true }));

  const lens = (title) => workbench.editor.locator('.codelens-decoration a').filter({ hasText: title });
  const git = (...args) => String(execFileSync('git', args, { cwd: profile.project, env: profile.env }));
  /** The texts that decorations have put into the lines. */
  const drawnTexts = () =>
    workbench.editor.locator('.view-line span').evaluateAll((spans) =>
      spans
        .flatMap((span) => ['::before', '::after'].map((side) => getComputedStyle(span, side).content))
        .filter((text) => text.length > 2 && text !== 'none')
        .map((text) => JSON.parse(text).replaceAll('\u00a0', ' ')),
    );

  it('edits a line in place, shows the words that changed, and says who wrote them', async () => {
    profile.write('limit.txt', CODE);
    stage.script('Raise', async (turn) => {
      await turn.gate('edit');
      turn.edit('limit.txt', (text) => text.replace('50', '64').replace(/const [abc].*\n/g, ''));
      await turn.gate('end');
    });
    stage.script('Why', (turn) => turn.say('No.\n\nIt is high enough.'));
    await workbench.command('View: Show Explorer');
    await workbench.openFile('limit.txt');
    for (const key of ['Control+k', 'q']) await keyboard.press(key);
    await workbench.pick.getByPlaceholder('What should change in line 1?').fill('Raise it');
    await until(() => stage.received('session/new').length === 2);
    await keyboard.press('Enter');
    await lens('Stop').waitFor();
    stage.open('edit');
    await lens('Keep').first().waitFor();
    assert.equal(await lens('Refine…').count(), 0);
    stage.open('end');
    await workbench.notification('the agent changed limit.txt:3').waitFor();
    await eventually(async () => assert.deepEqual(await drawnTexts(), ['50', '3 lines removed']));
    await workbench.editor.locator('textarea:focus, .native-edit-context:focus').waitFor({ state: 'attached' });
    assert.equal(await workbench.pane('Chat').count(), 0);

    await lens('Refine…').click();
    await workbench.pick.getByPlaceholder('What should change').fill('Why not more?');
    await keyboard.press('Enter');
    await workbench.notification('The agent changed nothing. No. It is high enough.').waitFor();
    await lens('Show Removed').last().click();
    const peek = page.locator('.peekview-widget .preview');
    await eventually(async () => assert.match(await peek.innerText(), /^[\d\s]*(const\s[abc]\s=\s\d;\s*){3}$/));
    await keyboard.press('Escape');
    await workbench.command('Cursor ACP: Keep File Changes');
    await lens('Keep').first().waitFor({ state: 'hidden' });

    // The line moves when the lenses go.
    await eventually(async () => {
      await page.mouse.move(0, 0);
      await workbench.editor.locator('.view-line', { hasText: '64' }).hover({ position: { x: 20, y: 8 } });
      await page
        .locator('.monaco-hover')
        .getByText(/Written.in.the.chat.Raise.it/)
        .waitFor({ timeout: 3000 });
    });
    await page.locator('.monaco-hover').getByText('Open the Turn').click();
    await chat.card('Your message').getByText('Raise it').waitFor();
  });

  it("takes a reviewer's findings to the chat, and commits through a hook", async () => {
    profile.write('sum.txt', 'start\n');
    fs.writeFileSync(`${profile.home}/.gitconfig`, '[user]\nname=Test\nemail=test@example.test\n');
    for (const line of ['init -q -b main', 'add .', 'commit -qm Start']) git(...line.split(' '));
    profile.write('.git/hooks/commit-msg', '#!/bin/sh\ngrep -q Ticket "$1" || { echo No ticket; exit 1; }\n');
    fs.chmodSync(profile.file('.git/hooks/commit-msg'), 0o755);
    const findings = [
      { severity: 'low', path: 'sum.txt', line: 3, quote: 'spare line', title: 'Spare' },
      { severity: 'high', path: 'sum.txt', line: 9, quote: 'a minus b', title: '[Wrong](command:x) sign' },
    ];
    stage.script('Sum', (turn) => turn.edit('sum.txt', 'start\na minus b\nspare line\n'));
    stage.script('Review the', (turn, text) => turn.say(text), JSON.stringify({ findings }));
    stage.script('Please address', (turn) => turn.edit('sum.txt', (text) => text.replace('minus', 'plus')));
    stage.script('Write the commit', (turn) => turn.say('```\nAdd the sum\n```'));
    await chat.send('Sum them');
    await chat.button("Commit Chat's Changes…").waitFor();

    await workbench.command('Cursor ACP: Review Changes…');
    for (const label of ["This Chat's Changes", 'Scripted Large']) await workbench.pickRow(label).click();
    await workbench.notification('found 2 problems').getByRole('button', { name: 'Show' }).click();
    const thread = (text) => page.locator('.review-widget').filter({ hasText: text });
    await thread('Spare').getByRole('button', { name: 'Dismiss' }).click();
    await thread('[Wrong](command:x) sign').getByRole('button', { name: 'Fix' }).click();
    const drawn = await thread('Waiting to be sent').elementHandle();
    await chat.frame.getByRole('link', { name: 'Send Comments' }).click();
    await thread('Its lines have changed since').waitFor();
    assert.ok(await drawn.isVisible(), 'The thread was rebuilt');
    await thread('Sent · Its lines have changed since').getByRole('button', { name: 'Resolve' }).click();
    await thread('sign').waitFor({ state: 'hidden' });

    await chat.button("Commit Chat's Changes…").click();
    await eventually(async () => assert.match(await workbench.editorText(), /^Add the sum\n[^]*M sum\.txt/));
    await lens('Commit…').click();
    await workbench.pickRow('Commit to main').click();
    await workbench.notification('No ticket').waitFor();
    stage.script('Note', (turn) => turn.edit('note.txt', 'Ticket 7\n'));
    await chat.send('Note the ticket');
    await chat.progress.getByText('2 files').waitFor();
    await chat.idle();
    await workbench.editor.getByText('Add the sum').click();
    await keyboard.press('End');
    await keyboard.type(' for Ticket 7.');
    await keyboard.press('Control+Enter');
    await workbench.pickRow('Commit to main').click();
    await workbench.notification('The files have changed').waitFor();
    await eventually(async () =>
      assert.match(await workbench.editorText(), /^Add the sum for Ticket 7\.\n[^]*A note\.txt/),
    );
    await keyboard.press('Control+Enter');
    await workbench.pickRow('Commit to a New Branch…').click();
    await workbench.pick.getByText('The name of the new branch').waitFor();
    await keyboard.press('Enter');
    await workbench.notification('to add-the-sum-for-ticket-7').waitFor();
    assert.equal(git('show', '--format=%s', '--name-only'), 'Add the sum for Ticket 7.\n\nnote.txt\nsum.txt\n');
    await chat.progress.waitFor({ state: 'hidden' });
    await workbench.command('View: Toggle Panel Visibility');
  });

  it('takes a comment in a file that no chat has changed', async () => {
    await workbench.openFile('greet.js');
    await workbench.command('Cursor ACP: Comment for Agent');
    await page.locator('.review-widget .monaco-editor.focused').waitFor();
    await page.locator('.review-widget').getByRole('button', { name: 'Cancel' }).click();
  });

  it('attaches where a real debugger is paused, without its secrets', async () => {
    const program =
      "function pay(user, apiToken) {\n  debugger;\n}\npay({ name: 'ann', password: 'hunter2' }, 'hunter3');\n";
    profile.write('pay.js', program);
    const configurations = [{ type: 'node', request: 'launch', name: 'Pay', program: profile.file('pay.js') }];
    await session.configure({
      launch: { configurations },
      'debug.openDebug': 'neverOpen',
      'debug.internalConsoleOptions': 'neverOpen',
    });
    await chat.composer.fill('@debug ');
    await chat.shows('The debugger is not paused');
    await chat.composer.clear();
    await workbench.command('Debug: Start Debugging');
    await page.locator('.debug-top-stack-frame-line').first().waitFor({ state: 'attached', timeout: 60_000 });
    stage.script('Why', (turn) => turn.say('Because.'));
    await chat.composer.fill('Why @debug ');
    await chat.attachments.getByText('Debugger').waitFor();
    await chat.composer.press('Enter');
    await chat.answered('Because.');
    const sent = JSON.stringify(stage.received('session/prompt').at(-1).prompt);
    assert.match(sent, /Paused in \S*pay \(pay\.js:2\).*name: 'ann'/);
    assert.doesNotMatch(sent, /hunter/);
    await workbench.command('Debug: Stop');
  });
});
