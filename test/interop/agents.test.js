const assert = require('node:assert/strict');
const fs = require('node:fs');
const { ModelServer } = require('../support/model-server');
const { AGENTS } = require('../support/real-agents');
const { useEditor } = require('../support/session');
const { eventually, until } = require('../support/until');

describe('real agents', () => {
  const model = new ModelServer();
  const session = useEditor({
    async prepare(profile) {
      await model.start();
      const agents = Object.entries(AGENTS).map(([name, agent]) => [name, agent.install(profile, model.url)]);
      profile.configure({ 'cursorAcp.agents': Object.fromEntries(agents) });
    },
  });
  afterEach(() => assert.deepEqual(model.refused, []));
  after(() => model.stop());

  async function converse(prompt, ...steps) {
    model.steps = steps;
    await session.chat.send(prompt);
  }

  for (const [name, agent] of Object.entries(AGENTS)) {
    describe(name, () => {
      it('edits with permission and runs a command', async () => {
        const { workbench, profile } = session;
        session.page.setDefaultTimeout(60_000);
        await workbench.command('Cursor ACP: New Chat With…');
        await workbench.pickRow(name).click();
        const chat = await session.findChat();
        await chat.shows(`Work with ${name}`);
        const file = profile.file('greet.js');
        const steps = [agent.read(file), agent.edit(file, 'Hello', 'Hi'), agent.shell('node -p 6*7')];
        await converse(`Shorten it, ${name}`, ...steps, { text: 'Edited by a **real** agent.' });
        await chat.permissions.locator('.added').getByText('Hi, ${name}!').waitFor();
        assert.match(profile.read('greet.js'), /Hello/);
        await workbench.decide(agent.allow);
        await workbench.pickRow('node -p 6*7').waitFor();
        await workbench.decide(agent.allow);
        await chat.answered('Edited by a real agent.');
        await chat.tools.getByRole('button', { name: 'node -p 6*7' }).click();
        await chat.tools.locator('.output').getByText('42').waitFor();
        assert.match(profile.read('greet.js'), /Hi, /);
        await chat.idle();
      });

      it("calls the editor's get_problems", async () => {
        fs.writeFileSync(session.profile.file('broken.ts'), 'export const count: number = absentName;\n');
        await converse(
          'Check it',
          { tool: agent.editorTool('get_problems'), input: { paths: ['broken.ts'] } },
          { text: 'Checked.' },
        );
        if (agent.asksForEditorTools) await session.workbench.decide(agent.allow);
        await session.chat.answered('Checked.');
        await session.chat.idle();
        assert.match(model.lastRequest, /broken\.ts:1:30: error: Cannot find name 'absentName'/);
      });

      if (name === 'Qwen Code') {
        it("reviews the scripted agent's work", async () => {
          const { workbench, stage, profile, page } = session;
          const chat = await session.freshChat();
          stage.script('Halve', (turn) => turn.edit('half.txt', 'half = n / 3\n'));
          await chat.send('Halve it');
          await chat.button('Keep All').waitFor();
          await chat.idle();
          const findings = [{ severity: 'high', path: 'half.txt', line: 1, quote: 'half = n / 3', title: 'A third' }];
          model.steps = [
            agent.read(profile.file('half.txt')),
            { text: `\`\`\`json\n${JSON.stringify({ findings })}\n\`\`\`` },
          ];
          await workbench.command('Cursor ACP: Review Changes…');
          for (const label of ["This Chat's Changes", name]) await workbench.pickRow(label).click();
          await workbench.notification('found 1 problem').getByRole('button', { name: 'Show' }).click();
          assert.match(model.lastRequest, /Halve it.*\+half = n \/ 3/);
          await chat.shows('Qwen Code has no read-only mode');
          await page.locator('.review-widget').getByText('A third').waitFor();
          await workbench.closeEditors();
          await workbench.command('Cursor ACP: Delete Chat');
          await page.locator('.monaco-dialog-box').getByRole('button', { name: 'Delete' }).click();
          await chat.answered('Checked.');
        });

        it('keeps todos', async () => {
          await converse('Plan', {
            tool: 'todo_write',
            input: { todos: [{ id: '1', content: 'Wave', status: 'completed' }] },
          });
          await session.chat.button('Todos 1/1').click();
          await eventually(async () => assert.deepEqual(await session.workbench.treeLabels('Todos'), ['Wave (Done)']));
          await session.chat.idle();
        });
      }

      it('is stopped in mid-answer, goes on after a reload, and has its edit undone', async () => {
        const { workbench, profile } = session;
        await converse('Ramble', { text: 'This answer never ends ', hang: true });
        await session.chat.answered('This answer never');
        await session.chat.button('Stop').click();
        await session.chat.shows('Stopped.');
        const chat = await session.reload();
        await converse('Are you there?', { text: 'Still here.' });
        await chat.answered('Still here.');
        await chat.idle();
        assert.match(model.lastRequest, /Shorten it/);
        assert.equal(await chat.frame.getByText('This answer never').count(), 1);
        await workbench.command('Cursor ACP: Undo All Changes');
        await eventually(() => assert.match(profile.read('greet.js'), /Hello, /));
      });

      it('lists a session that only it knows, and replays it on load', async () => {
        const { workbench, profile, chat } = session;
        await workbench.command('Cursor ACP: Close Chat');
        const isIt = (folder) => fs.readFileSync(`${folder}/transcript.jsonl`, 'utf8').includes(`Shorten it, ${name}`);
        const isClosed = (folder) => !fs.existsSync(`${folder}/lock`);
        const closed = await until(() => profile.chatFolders().filter(isClosed).find(isIt));
        fs.rmSync(closed, { recursive: true });
        await workbench.command('Cursor ACP: New Chat With…');
        await workbench.pickRow(name).click();
        await chat.shows(`Work with ${name}`);
        await chat.frame.locator('.picker').first().waitFor();
        await workbench.command('Cursor ACP: Chat History');
        await workbench.pick.locator('.monaco-list-row:has(.codicon-hubot)').last().click();
        await chat.answered('Still here.');
      });
    });
  }
});
