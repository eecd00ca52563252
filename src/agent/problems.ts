import { t } from '@vscode/l10n';
import type { Blocker } from '../model/status/blocker';
import type { Notice } from '../model/transcript/entries';

/** The work can go on once the user has settled something. */
export class Blocked extends Error {
  constructor(readonly blocker: Blocker) {
    super(t('The agent is not ready. Open a new chat to see why.'));
  }
}

/** The work failed; the message is for the user. */
export class Failure extends Error {
  constructor(
    message: string,
    readonly detail?: string,
    readonly remedy?: Notice['remedy'],
  ) {
    super(message);
  }
}

/** We ended the agent ourselves while it had work in hand. */
export class Dismissed extends Failure {
  constructor() {
    super(t('The agent was stopped.'));
  }
}
