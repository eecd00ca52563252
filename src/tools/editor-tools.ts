// What an agent is offered. The texts are for a model, and are not translated.
import { resolve } from 'node:path';
import * as z from 'zod';
import type { Language, Place } from '../api/language';
import { existsSync } from '../base/fs';
import { oneLine } from '../base/text';
import { isInside, nameIn, nameOnDisk, resolveLinks } from '../files/paths';
import type { Question } from '../model/transcript/entries';
import { problemsText } from '../model/transcript/problems';

const MAX_RESULTS = 100;
const MAX_PATHS = 20;
const LINE_CHARACTERS = 200;
const MESSAGE_CHARACTERS = 500;

/** What the tools need of the chat that they serve. */
export interface ToolUser {
  folder: string;
  /** Resolves to what the agent is to be told. `gone` fires when it no longer waits. */
  ask(title: string, questions: Question[], gone: AbortSignal): Promise<string>;
}

export interface Tool {
  name: string;
  description: string;
  input: z.ZodObject;
  run(input: unknown, gone: AbortSignal): Promise<string>;
}

function tool<Schema extends z.ZodObject>(
  name: string,
  description: string,
  input: Schema,
  run: (input: z.infer<Schema>, gone: AbortSignal) => Promise<string>,
): Tool {
  return { name, description, input, run: (given, gone) => run(input.parse(given), gone) };
}

const pathSchema = z.string().describe('Relative to the working folder, or absolute');
const placeSchema = z.object({
  path: pathSchema,
  line: z.int().min(1).describe('Counted from 1'),
  symbol: z.string().min(1).describe('The name as it is written on that line'),
});
const formSchema = z.object({
  title: z.string().optional(),
  questions: z
    .array(
      z.object({
        prompt: z.string().min(1),
        options: z.array(z.string().min(1)).max(30).optional().describe('Leave out for a typed answer'),
        multiple: z.boolean().optional().describe('Whether several options can be chosen'),
      }),
    )
    .min(1)
    .max(20),
});

/** None of them changes anything, or looks outside the chat's folder. */
export function editorTools(language: Language, user: ToolUser): Tool[] {
  const { folder } = user;
  const isOurs = (path: string): boolean => isInside(resolveLinks(folder), resolveLinks(path));
  const fileAt = (given: string): string => {
    const path = resolve(folder, given);
    if (!isOurs(path)) throw new Error(`${given} is outside the working folder.`);
    if (!existsSync(path)) throw new Error(`${given} does not exist.`);
    return path;
  };
  const listed = (places: Place[]): string => {
    const inside = places.filter(({ path }) => isOurs(path));
    const lines = inside
      .slice(0, MAX_RESULTS)
      .map(({ path, line, text }) => `${nameIn(folder, path)}:${line}: ${oneLine(text, LINE_CHARACTERS)}`);
    if (inside.length > MAX_RESULTS) lines.push(`… and ${inside.length - MAX_RESULTS} more`);
    if (inside.length < places.length)
      lines.push(`${places.length - inside.length} outside the working folder, not shown`);
    return (
      lines.join('\n') || 'Nothing found. The editor may have no language server for this code, so search the text too.'
    );
  };
  const finder =
    (what: 'definition' | 'references') =>
    async (at: z.infer<typeof placeSchema>): Promise<string> =>
      listed(await language.find(what, { ...at, path: fileAt(at.path) }, { folder, limit: MAX_RESULTS }));

  return [
    tool(
      'get_problems',
      "Lists the errors and warnings that the editor's language servers and linters report. Give the files that you have changed, to have them checked now.",
      z.object({ paths: z.array(pathSchema).max(MAX_PATHS).optional() }),
      async ({ paths = [] }) => {
        const files = paths.map(fileAt);
        const { problems, unchecked } = await language.check(files);
        const wanted = files.map(resolveLinks);
        const found = problems
          .filter(
            ({ path }) =>
              isOurs(path) && (files.length === 0 || wanted.some((file) => isInside(file, resolveLinks(path)))),
          )
          .map((problem) => ({ ...problem, message: oneLine(problem.message, MESSAGE_CHARACTERS) }));
        const nameOf = (path: string): string => nameOnDisk(folder, path);
        const clean = files.filter((file) => !unchecked.includes(file));
        const ifNone =
          files.length === 0
            ? 'No problems are known. Files that are not open may not have been checked: give their paths.'
            : clean.length > 0 && `No problems in: ${clean.map(nameOf).join(', ')}`;
        return [
          problemsText(found, nameOf, MAX_RESULTS) || ifNone,
          unchecked.length > 0 &&
            `Not checked, since no checker answered or they have unsaved changes: ${unchecked.map(nameOf).join(', ')}`,
        ]
          .filter(Boolean)
          .join('\n');
      },
    ),
    tool(
      'find_symbols',
      'Finds classes, functions and other symbols by name.',
      z.object({ query: z.string().min(1) }),
      async ({ query }) => listed(await language.symbols(query)),
    ),
    tool(
      'find_definition',
      'Finds where a symbol that is used on a line is defined.',
      placeSchema,
      finder('definition'),
    ),
    tool('find_references', 'Finds all uses of the symbol on a line.', placeSchema, finder('references')),
    tool(
      'ask_user',
      'Asks the user questions in a form, when you need a decision to go on.',
      formSchema,
      ({ title = '', questions }, gone) =>
        user.ask(
          title,
          questions.map(({ prompt, options = [], multiple = false }, nth) => ({
            id: `${nth + 1}`,
            prompt,
            multiple,
            options: options.map((label, index) => ({ id: `${index + 1}`, label })),
            typed: options.length === 0 ? 'text' : undefined,
          })),
          gone,
        ),
    ),
  ];
}
