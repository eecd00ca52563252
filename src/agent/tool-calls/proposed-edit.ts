import { resolve } from 'node:path';
import * as z from 'zod';
import { errorMessage } from '../../base/text';
import { isMissing } from '../../files/paths';
import type { FileDiff, ToolEntry } from '../../model/transcript/entries';
import { toFileDiff } from './diffs';
import { asJson } from './results';

const PATH = /^(file_?path|path|abs(olute)?_?path|target_?file)$/i;
const WHOLE_TEXT = /^((new_?|file_?)?(contents?|text))$/i;
const OLD_PART = /^old_?(string|str|text)$/i;
const NEW_PART = /^new_?(string|str|text)$/i;
const EVERYWHERE = /^replace_?all$/i;

const fieldsSchema = z.record(z.string(), z.unknown());
type Fields = z.infer<typeof fieldsSchema>;

/** Whether the call is an edit whose change is nowhere but in its arguments. */
export function isBlindEdit({ toolKind, diffs, command }: ToolEntry, rawInput: unknown): boolean {
  const names = Object.keys(fieldsSchema.safeParse(rawInput).data ?? {});
  const hasMore = typeof rawInput === 'string' || names.some((name) => !PATH.test(name));
  return toolKind === 'edit' && diffs.length === 0 && command === undefined && hasMore;
}

/** The call with the diff that its arguments describe, or else with the arguments themselves. */
export async function withProposedEdit(
  call: ToolEntry,
  rawInput: unknown,
  folder: string,
  read: (path: string) => Promise<string>,
): Promise<ToolEntry> {
  const fields = fieldsSchema.safeParse(rawInput).data ?? {};
  const given = textIn(fields, PATH) ?? call.locations[0]?.path;
  const asItCame = { ...call, input: typeof rawInput === 'string' ? rawInput : asJson(rawInput) };
  if (given === undefined) return asItCame;
  const path = resolve(folder, given);
  try {
    const oldText = await read(path).catch((error: unknown) => {
      if (!isMissing(error)) throw error;
      return '';
    });
    const diffs = diffsFor(path, oldText, fields);
    return diffs.length > 0 ? { ...call, diffs } : asItCame;
  } catch (error) {
    return { ...asItCame, output: errorMessage(error) };
  }
}

function diffsFor(path: string, oldText: string, fields: Fields): FileDiff[] {
  const between = (from: string, to: string): FileDiff =>
    toFileDiff({ type: 'diff', path, oldText: from, newText: to }, 'edit');
  const edits = (z.array(fieldsSchema).safeParse(fields.edits).data ?? [fields]).map((edit) => ({
    from: textIn(edit, OLD_PART),
    to: textIn(edit, NEW_PART),
    isEverywhere: Object.entries(edit).some(([name, value]) => EVERYWHERE.test(name) && value === true),
  }));
  const parts = edits.flatMap(({ from, to, ...rest }) =>
    from === undefined || to === undefined ? [] : { from, to, ...rest },
  );
  if (parts.length === 0 || parts.length < edits.length) {
    const whole = parts.length === 0 ? textIn(fields, WHOLE_TEXT) : undefined;
    return whole === undefined ? [] : [between(oldText, whole)];
  }
  let text = oldText;
  for (const { from, to, isEverywhere } of parts) {
    // The agent may match more loosely than we do.
    if (from ? !text.includes(from) : text) return parts.map((part) => between(part.from, part.to));
    text = isEverywhere ? text.replaceAll(from, () => to) : text.replace(from, () => to);
  }
  return [between(oldText, text)];
}

function textIn(fields: Fields, name: RegExp): string | undefined {
  const texts = Object.entries(fields).flatMap(([key, value]) =>
    name.test(key) && typeof value === 'string' ? value : [],
  );
  return texts[0];
}
