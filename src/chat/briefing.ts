import type { Attachment } from '../model/transcript/entries';

/** What the agent has yet to be told. It goes along with every prompt until the agent has acted on one. */
export interface Briefing {
  attachments: Attachment[];
  onHeard(): void;
}
