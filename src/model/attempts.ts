import * as z from 'zod';
import type { ToolEntry } from './transcript/entries';

export const ATTEMPTS = { min: 2, max: 4 };

/** One column of Compare Attempts. */
export interface Attempt {
  /** Its worktree's name. */
  id: string;
  label: string;
  state: 'working' | 'waiting' | 'finished' | 'failed' | 'stopped' | 'chatDeleted';
  remark?: string;
  /** Of all its turns so far, without the waits for the user. */
  ms?: number;
  counts?: { files: number; added: number; removed: number };
  /** The files with work that Apply cannot bring. */
  stranded?: string[];
  /** Why there are no counts. */
  problem?: string;
  isApplied: boolean;
  lastCommand?: Pick<ToolEntry, 'command' | 'status' | 'exitCode'>;
  closingWords: string;
}

export interface Comparison {
  group: string;
  request: string;
  attempts: Attempt[];
}

export const compareActionSchema = z.union([
  z.object({ type: z.literal('ready') }),
  z.object({ type: z.enum(['openChat', 'diff', 'apply', 'remove']), id: z.string() }),
  z.object({ type: z.literal('diffBetween'), id: z.string(), otherId: z.string() }),
]);
export type CompareAction = z.infer<typeof compareActionSchema>;
