// The user's own permission rules. Cursor's saved rules are another matter: see agent/cursor/config.
import * as z from 'zod';

const text = z.string();

/** Ask Every Time, Allow Reading and Allow Project Work. */
export const LEVELS = ['ask', 'read', 'work'] as const;
export const levelSchema = z.enum(LEVELS);
export type Level = z.infer<typeof levelSchema>;

/**
 * What a command that a rule for its program can cover does, the mildest first: it reads or works in the project, does
 * some other thing that we know of, such as a commit, or runs a program that we do not know.
 */
export const KINDS = ['reads', 'works', 'other', 'unknown'] as const;
export type Kind = (typeof KINDS)[number];

/** Why only a rule for the exact line can allow a command. `astray` is one whose shell may be in another folder. */
export type Risk =
  | 'unreadable'
  | 'tree'
  | 'discards'
  | 'history'
  | 'publishes'
  | 'network'
  | 'system'
  | 'farReaching'
  | 'outside'
  | 'guarded'
  | 'astray';

export function isRisk(effect: Kind | Risk): effect is Risk {
  return !(KINDS as readonly string[]).includes(effect);
}

/** `path` and `folder` are relative to the chat's folder, with forward slashes. */
export const ruleSchema = z.discriminatedUnion('kind', [
  /** A command that starts with these words. With `upTo`, they are its whole verb, and it does nothing worse than that. */
  z.object({ kind: z.literal('program'), words: z.array(text).min(1), upTo: z.enum(KINDS).optional() }),
  /** A project's chats start at Allow Reading. */
  z.object({ kind: z.literal('reading') }),
  z.object({ kind: z.literal('exact'), line: text, folder: text }),
  /** Without a tool, all of the server's. */
  z.object({ kind: z.literal('mcp'), server: text, tool: text.optional() }),
  z.object({ kind: z.literal('host'), host: text, subdomains: z.boolean() }),
  /** A file, or all in a folder. */
  z.object({ kind: z.literal('edits'), path: text }),
]);
export type Rule = z.infer<typeof ruleSchema>;

export const scopeSchema = z.enum(['chat', 'project']);
export type Scope = z.infer<typeof scopeSchema>;

/** What has allowed a request. `text` names the rules, the editor's tool, or the level by its id. */
export const allowanceSchema = z.object({ scope: z.enum(['chat', 'project', 'editor', 'level']), text });
export type Allowance = z.infer<typeof allowanceSchema>;

/** What an agent asks leave for, where all of that is known for certain. `folder` and `paths` are absolute. */
export type RequestedAction =
  | { kind: 'command'; line: string; folder: string; hasOwnFolder?: boolean }
  | { kind: 'mcp'; server: string; tool: string }
  | { kind: 'fetch'; hosts: string[] }
  | { kind: 'edit'; paths: string[] };

/** The sets of rules that would each allow a request, the narrowest first, and the one to begin with. */
export interface RuleOffer {
  grants: Rule[][];
  usual: number;
  /** They are for something risky, and cannot be made for the project. */
  isForChatOnly?: boolean;
}

export function scopesOf({ isForChatOnly }: RuleOffer): Scope[] {
  return isForChatOnly ? ['chat'] : ['chat', 'project'];
}
