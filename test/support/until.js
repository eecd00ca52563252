const { setTimeout: delay } = require('node:timers/promises');

/** Polls until `check` returns something truthy without throwing, and returns that. */
async function until(check, timeoutMs = 15_000) {
  const deadline = Date.now() + timeoutMs;
  const failure = new Error(`Still not true after ${timeoutMs} ms: ${check}`);
  do {
    try {
      const result = await check();
      if (result) return result;
    } catch (error) {
      failure.cause = error;
    }
    await delay(15);
  } while (Date.now() < deadline);
  if (failure.cause) failure.message += `\n${failure.cause.message}`;
  throw failure;
}

/** Polls until an assertion holds. */
function eventually(assertion, timeoutMs) {
  return until(async () => (await assertion(), true), timeoutMs);
}

module.exports = { until, eventually };
