import type { Log } from '../base/log';
import type { Conversations } from './conversation';
import type { History } from './history';
import type { InEditor } from './in-editor';
import type { Review } from './review';
import type { Setup } from './setup';
import type { Worktrees } from './worktrees';

/** All of the core that the editor may use. */
export interface Features {
  conversations: Conversations;
  review: Review;
  worktrees: Worktrees;
  inEditor: InEditor;
  history: History;
  setup: Setup;
  /** It masks what it is given. */
  log: Log;
}
