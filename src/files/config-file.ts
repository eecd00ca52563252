import { t } from '@vscode/l10n';
import { findNodeAtLocation, parse, parseTree, type JSONPath, type ParseError } from 'jsonc-parser';
import type * as z from 'zod';
import { errorMessage } from '../base/text';
import { isMissing } from './paths';
import type { TextFiles } from './text-files';

const AS_PEOPLE_WRITE = { allowTrailingComma: true, allowEmptyContent: true };
const LINE_BREAK = /\r\n?|\n/;

/** The message names the file and the line, and quotes nothing from it, since it may hold secrets. */
export class BrokenConfig extends Error {
  constructor(
    readonly path: string,
    readonly line: number,
    readonly reason: string,
  ) {
    super(t('{0}, line {1}: {2}', path, line, reason));
  }
}

/** A file that does not exist is empty. */
export async function readConfigText(files: TextFiles, path: string): Promise<string> {
  try {
    return (await files.read(path)).saved;
  } catch (error) {
    if (isMissing(error)) return '';
    throw new BrokenConfig(path, 1, errorMessage(error));
  }
}

/** For a file whose words are run or matched as they stand, where a lost letter would go unnoticed. */
export async function readExactConfigText(files: TextFiles, path: string): Promise<string> {
  const text = await readConfigText(files, path);
  const line = text.split(LINE_BREAK).findIndex((one) => one.includes('\uFFFD') && !/^\s*(#|\/\/)/.test(one)) + 1;
  if (line > 0) throw new BrokenConfig(path, line, t('Its encoding is not known. Save the file as UTF-8.'));
  return text;
}

export function parseConfig<T>(path: string, text: string, schema: z.ZodType<T>): T {
  const broken = (offset: number, reason: string): BrokenConfig =>
    new BrokenConfig(path, text.slice(0, offset).split(LINE_BREAK).length, reason);
  const errors: ParseError[] = [];
  const value: unknown = parse(text, errors, AS_PEOPLE_WRITE);
  if (errors[0])
    throw broken(errors[0].offset, t('This is not valid JSON. Look for a missing comma, quote or bracket.'));
  const { data, error } = schema.safeParse(value === undefined ? {} : value);
  if (!error) return data;
  const { path: keys = [], message = '' } = error.issues[0] ?? {};
  const tree = parseTree(text);
  throw broken(
    (tree && findNodeAtLocation(tree, keys as JSONPath)?.offset) ?? 0,
    [keys.join('.'), message].filter(Boolean).join(': '),
  );
}

/** A broken file comes back as its problem, so that the others can still be shown. */
export async function readConfig<T>(files: TextFiles, path: string, schema: z.ZodType<T>): Promise<T | BrokenConfig> {
  try {
    return parseConfig(path, await readConfigText(files, path), schema);
  } catch (error) {
    return error instanceof BrokenConfig ? error : new BrokenConfig(path, 1, errorMessage(error));
  }
}
