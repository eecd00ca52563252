const assert = require('node:assert/strict');
const fs = require('node:fs');
const path = require('node:path');

const OUR_CODE = /cursor-acp[^/\\]*[/\\]dist[/\\]/;

/** Watches for exceptions that leave the extension or its page. The editor only logs them, so nothing else shows. */
class EscapedErrors {
  constructor(profile, page) {
    this.logs = path.join(profile.userData, 'logs');
    this.inPage = [];
    this.reported = new Set();
    page.on('pageerror', (error) => this.inPage.push(error.stack ?? ''));
  }

  assertNone() {
    const inHost = fs
      .readdirSync(this.logs, { recursive: true })
      .filter((name) => name.endsWith('exthost.log'))
      .flatMap((name) => fs.readFileSync(path.join(this.logs, name), 'utf8').split(/^(?=\d{4}-)/m))
      .filter((record) => record.includes('[error]'));
    const fresh = [...inHost, ...this.inPage].filter((text) => OUR_CODE.test(text) && !this.reported.has(text));
    for (const text of fresh) this.reported.add(text);
    assert.deepEqual(fresh, []);
  }
}

module.exports = { EscapedErrors };
