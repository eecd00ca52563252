const assert = require('node:assert/strict');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

const METHOD = 'session/request_permission';

describe('permissions', () => {
  const session = useEditor();
  let chat, stage, workbench;

  beforeEach(async () => {
    ({ stage, workbench } = session);
    chat = await session.freshChat();
    stage.script('Run', async (turn) => {
      turn.say('Ready.');
      await turn.gate('ask');
      await Promise.all(JSON.parse(turn.text.slice(4)).map((command) => turn.shell(command)));
    });
  });

  async function request(commands, meanwhile) {
    await chat.send(`Run ${JSON.stringify(commands)}`);
    await chat.answered('Ready.');
    await meanwhile?.();
    stage.open('ask');
    await chat.permissions.nth(commands.length - 1).waitFor();
  }

  /** The card's guard runs as long as the pick's, so this outlasts both. */
  const armed = () => until(() => chat.button('Allow once').first().isEnabled());

  /** Rejects from the card. Had anything been approved before, that would be the answer instead. */
  async function assertUndecided() {
    await chat.button('Reject').click();
    assert.deepEqual(await stage.answer(METHOD), { outcome: 'selected', optionId: 'reject-once' });
  }

  it('opens a pick on an inert row, where Enter decides nothing', async () => {
    await request(['touch a']);
    await workbench.pickRow('touch a').waitFor();
    assert.deepEqual(await workbench.pickLabels(), [
      'touch a',
      'Allow once',
      'Allow always',
      'Reject',
      'Reject with a reason…',
      'Allow for this chat',
      'Allow for this project',
      'Narrow or Widen the Rule…',
    ]);
    await workbench.pickRow('Allow always').getByText('Cursor keeps this rule for every project.').waitFor();
    await armed();
    await workbench.keyboard.press('Enter');
    await assertUndecided();
    await workbench.pick.waitFor({ state: 'hidden' });
    await chat.tools.getByText('Rejected').waitFor();
  });

  it('is answered with the keyboard, and gives the focus back', async () => {
    await request(['echo from-keys']);
    await workbench.pickRow('Allow once').waitFor();
    await until(async () => {
      await workbench.keyboard.press('ArrowDown');
      await workbench.keyboard.press('Enter');
      return until(() => stage.answers(METHOD).length, 1000);
    });
    assert.equal(stage.answers(METHOD)[0].optionId, 'allow-once');
    await until(() => chat.composerHasFocus());
    await chat.idle();
    await chat.tools.getByRole('img', { name: 'You chose "Allow once"' }).waitFor();
  });

  it('ignores an accept in the first half second, in the pick and on the card', async () => {
    // Run in the page as soon as the element exists, since a round trip could take longer than the guard.
    const clickAtOnce = ([selector, text]) =>
      new MutationObserver((_, observer) => {
        const target = [...document.querySelectorAll(selector)].find(
          (element) => element.textContent.includes(text) && element.offsetParent,
        );
        if (!target) return;
        observer.disconnect();
        target.click();
        window.clickedAtOnce = true;
      }).observe(document.body, { childList: true, subtree: true, attributes: true }) ?? (window.clickedAtOnce = false);
    await request(['touch early'], async () => {
      await session.page.evaluate(clickAtOnce, ['.quick-input-list .monaco-list-row', 'Allow once']);
      await chat.frame.evaluate(clickAtOnce, ['.permission button', 'Allow once']);
    });
    for (const frame of [session.page, chat.frame]) await frame.waitForFunction(() => window.clickedAtOnce);
    await assertUndecided();
  });

  it('selects no option for typed letters, and hands them to the composer', async () => {
    await request(['touch typed']);
    await workbench.pickRow('Allow once').waitFor();
    await armed();
    await workbench.keyboard.type('allow');
    await workbench.keyboard.press('Enter');
    await eventually(async () => assert.equal(await chat.composer.inputValue(), 'allow'));
    await assertUndecided();
  });

  it('leaves the focus in an editor, where Enter is a line break', async () => {
    session.profile.write('notes.txt', '');
    await request(['rm -rf build'], () => workbench.openFile('notes.txt'));
    await workbench.notification('needs your permission: rm -rf build').waitFor();
    await armed();
    await workbench.keyboard.type('one\ntwo');
    await eventually(async () => assert.equal(await workbench.editorText(), 'one\ntwo'));
    await workbench.badge.getByText('1').waitFor();
    await workbench.statusBar.getByText('1 request waiting').click();
    await workbench.decide('Reject');
    assert.equal((await stage.answer(METHOD)).optionId, 'reject-once');
    await workbench.badge.waitFor({ state: 'hidden' });
  });

  it('leaves the focus in a draft, and opens from the notification', async () => {
    await request(['touch draft'], () => workbench.keyboard.type('half a '));
    const notification = workbench.notification('needs your permission: touch draft');
    await notification.waitFor();
    await workbench.keyboard.type('thought');
    assert.equal(await chat.composer.inputValue(), 'half a thought');
    await notification.getByRole('button', { name: 'Review' }).click();
    await workbench.decide('Allow always');
    assert.equal((await stage.answer(METHOD)).optionId, 'allow-always');
  });

  it('queues requests, and takes a dismissed or covered pick for no answer', async () => {
    await request(['echo 1', 'echo 2', 'echo 3']);
    await workbench.pickRow('echo 1').waitFor();
    await session.escapeToChat();
    await workbench.command('Cursor ACP: Review Pending Request');
    await workbench.pickRow('echo 1').waitFor();
    await workbench.command('Cursor ACP: Review Pending Request');
    for (const [command, option] of [
      ['echo 1', 'Reject'],
      ['echo 2', 'Allow once'],
      ['echo 3', 'Reject'],
    ]) {
      await workbench.pickRow(command).waitFor();
      await workbench.decide(option);
    }
    await chat.idle();
    assert.deepEqual(
      stage.answers(METHOD).map(({ optionId }) => optionId),
      ['reject-once', 'allow-once', 'reject-once'],
    );
  });

  it('says that a long command is cut, shows it as text, and opens it in full', async () => {
    const command = 'echo $(check)\ntouch hidden-second-line';
    await request([command]);
    // A reused row keeps its old detail, hidden.
    await workbench.pick.getByText('This is cut short.').filter({ visible: true }).waitFor();
    assert.equal((await workbench.pickLabels())[0].replace('\u2060', ''), 'echo $(check)…');
    assert.equal(await chat.permissions.locator('.command').innerText(), command);
    await workbench.decide('Show in Full');
    await eventually(async () => assert.equal(await workbench.editorText(), command));
    await assertUndecided();
  });

  it('shows in the pick what comes with a command', async () => {
    stage.script('Elsewhere', (turn) => {
      const content = [{ type: 'content', content: { type: 'text', text: 'Just tidying' } }];
      const rawInput = { command: 'git', args: ['clean'], cwd: '/other' };
      return turn.permission({ toolCallId: 'x', kind: 'execute', rawInput, content });
    });
    await chat.send('Elsewhere');
    await workbench.pickRow('git clean').getByText('"cwd": "/other"').waitFor();
    await armed();
    await workbench.keyboard.press('Escape');
    await assertUndecided();
  });

  it('is announced while the side bar shows something else', async () => {
    await chat.send('Run ["touch unseen"]');
    await workbench.command('View: Show Explorer');
    stage.open('ask');
    await workbench.notification('touch unseen').waitFor();
    await workbench.badge.getByText('1').click();
    await assertUndecided();
  });

  it('closes the pick on Stop', async () => {
    await request(['touch stopped']);
    await workbench.pickRow('Allow once').waitFor();
    await chat.button('Stop').dispatchEvent('click');
    assert.deepEqual(await stage.answer(METHOD), { outcome: 'cancelled' });
    await workbench.pick.waitFor({ state: 'hidden' });
    await chat.tools.getByText('Cancelled').waitFor();
  });
});
