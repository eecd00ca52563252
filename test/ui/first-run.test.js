const assert = require('node:assert/strict');
const { useEditor } = require('../support/session');
const { tourStates } = require('../support/states');
const { eventually } = require('../support/until');

describe('the first run, and accessibility', () => {
  const session = useEditor();

  it('leads from the empty chat to the walkthrough and to Check Setup, whose report can be copied', async () => {
    const { workbench, stage, page, profile } = session;
    const chat = await session.freshChat();
    stage.behave({ signedOut: true });
    await chat.frame.getByRole('link', { name: 'Get Started' }).click();
    await page.locator('.getting-started-step[data-step-id$="#signIn"] .complete').waitFor();
    // The page chooses a step of its own when it has loaded.
    await eventually(async () => {
      await page.locator('.getting-started-step[data-step-id$="#install"]').getByRole('heading').click();
      await page.getByRole('button', { name: 'Check Setup', exact: true }).click({ timeout: 2000 });
    });
    await workbench.pickRow('Sign-in').getByText('Resolve it in a new chat').waitFor();
    await workbench.pickRow('Copy Report').click();
    await workbench.notification('The report is on the clipboard').waitFor();
    const report = await page.evaluate(() => navigator.clipboard.readText());
    assert.match(
      report,
      /✓ Cursor's CLI: 2000\.01\.01-scripted · .*cursor-agent\n✓ Handshake.*\n✗ Sign-in.*\n✓ Git: git version/,
    );
    assert.deepEqual([report.includes(profile.home), stage.prompts], [false, []]);
  });

  it('announces a request and a finished answer once each, and no chunk', async () => {
    const chat = await session.freshChat();
    await chat.frame.evaluate(() => {
      const log = document.querySelector('[role=log]');
      window.announced = [];
      new MutationObserver(() => window.announced.push(log.textContent)).observe(log, {
        subtree: true,
        childList: true,
        characterData: true,
      });
    });
    session.stage.script('Speak', async (turn) => {
      turn.say('Before the command.');
      await turn.shell('true');
      turn.say('All **done** now.');
    });
    await chat.send('Speak');
    await session.workbench.decide('Allow once');
    await eventually(async () =>
      assert.deepEqual(await chat.frame.evaluate(() => window.announced), ['Permission needed: true', 'All done now.']),
    );
  });

  it('is worked by keyboard, and has no serious axe violation in any state', () =>
    tourStates(session, () => session.chat.assertAccessible()));
});
