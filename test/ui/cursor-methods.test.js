const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');
const { ROOT } = require('../support/downloads');
const { useEditor } = require('../support/session');
const { eventually } = require('../support/until');

describe("Cursor's methods", () => {
  const session = useEditor();
  let chat, stage, workbench;

  beforeEach(async () => {
    ({ stage, workbench } = session);
    chat = await session.freshChat();
    stage.script('Plan', async (turn) => {
      const todo = (content) => ({ id: content, content, status: 'pending' });
      const phases = [
        { name: 'Prepare', todos: [todo('Measure')] },
        { name: 'Finish', todos: [todo('Cut'), todo('Sand')] },
      ];
      await turn.plan({ name: 'Shelf', overview: 'A small shelf', plan: 'Use **oak**.', phases });
    });
    stage.script('Implement', (turn) => turn.say(`Got: ${turn.prompt[1].text.includes('pine') ? 'pine' : 'oak'}`));
  });

  /** The Todos view comes up where the plan's buttons were, and would take a click that is meant for them. */
  async function askForPlan() {
    await chat.send('Plan');
    await workbench.pane('Todos').getByText('Measure').waitFor();
  }

  it('shows phases in the card and the tree; Approve leaves a Build button', async () => {
    await askForPlan();
    await chat.card('Plan').getByRole('heading', { name: 'Finish' }).waitFor();
    const rows = ['Prepare 0/1', 'Measure (To do)', 'Finish 0/2', 'Cut (To do)', 'Sand (To do)'];
    await eventually(async () => assert.deepEqual(await workbench.treeLabels('Todos'), rows));
    await chat.button('Approve').click();
    await chat.idle();
    assert.deepEqual([stage.answers('cursor/create_plan'), stage.prompts], [[{ outcome: 'accepted' }], ['Plan']]);
    await chat.button('Build').click();
    await chat.answered('Got: oak');
  });

  it('builds the edited plan, saved or not', async () => {
    await askForPlan();
    await chat.button('Edit').click();
    await eventually(async () => assert.equal(await workbench.editorText(), 'Use **oak**.'));
    await workbench.editor.click();
    await workbench.keyboard.press('ControlOrMeta+A');
    await workbench.keyboard.insertText('Use pine.');
    await workbench.activeTab.and(session.page.locator('.dirty')).waitFor();
    await chat.button('Approve & Build').click();
    await chat.answered('Got: pine');
    await chat.card('Plan').getByText('Use pine.').waitFor();
  });

  it('sends an unsaved edit of a plan, and of a paste, with a typed message', async () => {
    const replaceText = async (text) => {
      await workbench.editor.click();
      await workbench.keyboard.press('ControlOrMeta+A');
      await workbench.keyboard.insertText(text);
      await workbench.activeTab.and(session.page.locator('.dirty')).waitFor();
    };
    stage.script('Go ahead', (turn) => turn.say('Going'));
    await askForPlan();
    await chat.button('Edit').click();
    await eventually(async () => assert.equal(await workbench.editorText(), 'Use **oak**.'));
    await replaceText('Use birch.');
    await chat.attachments.getByText('Edited plan').waitFor();
    await chat.button('Stop').click();
    await chat.idle();
    await chat.transfer('paste', [], { 'text/plain': 'log\n'.repeat(40) });
    await chat.attachments.getByText('Pasted: log').click();
    await workbench.activeTab.getByText('Pasted').waitFor();
    await eventually(async () => assert.match(await workbench.editorText(), /^log\n/));
    await replaceText('A short log');
    await chat.send('Go ahead');
    await chat.answered('Going');
    const [, paste, plan] = stage
      .received('session/prompt')
      .at(-1)
      .prompt.map(({ text }) => text);
    assert.match(paste, /A short log/);
    assert.match(plan, /not approved it\.\n\nUse birch\./);
  });

  it('rejects with feedback, but not from an input method', async () => {
    await askForPlan();
    await chat.button('Reject').click();
    const feedback = chat.frame.getByRole('textbox', { name: 'Feedback' });
    await feedback.and(chat.frame.locator(':focus')).fill('太');
    await chat.pressWhileComposing(feedback);
    await feedback.fill('太大了');
    await feedback.press('Enter');
    assert.deepEqual(await stage.answer('cursor/create_plan'), { outcome: 'rejected', reason: '太大了' });
    await chat.shows('Rejected: 太大了');
    await workbench.pane('Todos').waitFor({ state: 'hidden' });
  });

  it('leaves the focus in an editor when a question arrives', async () => {
    stage.script('Ask', async (turn) => {
      await turn.gate('ask');
      await turn.ask('More', [{ id: 'more', prompt: 'Anything else?', options: [{ id: 'no', label: 'No' }] }]);
    });
    session.profile.write('typed.txt', '');
    await chat.send('Ask');
    await workbench.openFile('typed.txt');
    stage.open('ask');
    await chat.shows('Anything else?');
    await workbench.badge.getByText('1').waitFor();
    await workbench.keyboard.type('one two\n');
    await eventually(async () => assert.equal(await workbench.editorText(), 'one two\n'));
    assert.deepEqual(stage.answers('cursor/ask_question'), []);
    await workbench.command('File: Save');
  });

  it('shows a subagent, a picture that opens, and a picture that is missing', async () => {
    fs.copyFileSync(path.join(ROOT, 'media', 'icon.png'), session.profile.file('图 1.png'));
    stage.script('Draw', async (turn) => {
      await turn.task({
        description: 'Find a style',
        prompt: 'Look around',
        model: 'scripted-small',
        durationMs: 2500,
      });
      await turn.image('A lost picture', 'lost.png');
      await turn.image('A speech bubble', '图 1.png');
    });
    await chat.send('Draw');
    await chat.card('Subagent').filter({ hasText: 'Find a style' }).getByText('scripted-small · 2.5 s').waitFor();
    await chat.shows(/The image file is missing: .*lost\.png/);
    const picture = chat.frame.getByRole('img', { name: 'A speech bubble' });
    await eventually(async () => assert.equal(await picture.evaluate((image) => image.naturalWidth), 256));
    await picture.click();
    await workbench.activeTab.getByText('图 1.png').waitFor();
  });
});
