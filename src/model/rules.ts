// The user's own permission rules. Cursor's saved rules are another matter: see agent/cursor/config.
import * as z from 'zod';

const text = z.string();

/** `path` and `folder` are relative to the chat's folder, with forward slashes. */
export const ruleSchema = z.discriminatedUnion('kind', [
  /** A command that starts with these words. */
  z.object({ kind: z.literal('program'), words: z.array(text).min(1) }),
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

/** What an agent asks leave for, where all of that is known for certain. `folder` and `paths` are absolute. */
export type Deed =
  | { kind: 'command'; line: string; folder: string }
  | { kind: 'mcp'; server: string; tool: string }
  | { kind: 'fetch'; hosts: string[] }
  | { kind: 'edit'; paths: string[] };

/** The sets of rules that would each allow a request, the narrowest first, and the one to begin with. */
export interface RuleOffer {
  grants: Rule[][];
  usual: number;
}
