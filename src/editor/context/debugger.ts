// Reads the state of a paused program. It asks for nothing that would run code there.
import { setTimeout as delay } from 'node:timers/promises';
import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import * as z from 'zod';
import { MAX_FRAMES, type Pause } from '../../model/text/pause';

const ANSWER_MS = 3000;
const MAX_SCOPES = 4;

const text = z.string();
const stackSchema = z.object({
  stackFrames: z.array(
    z.object({ id: z.number(), name: text, line: z.number(), source: z.object({ path: text.nullish() }).nullish() }),
  ),
});
const scopesSchema = z.object({
  scopes: z.array(z.object({ name: text, variablesReference: z.number(), expensive: z.boolean().optional() })),
});
const variablesSchema = z.object({ variables: z.array(z.object({ name: text, value: text, type: text.optional() })) });
const exceptionSchema = z.object({ exceptionId: text, description: text.optional() });

export async function readPause(): Promise<Pause> {
  const item = vscode.debug.activeStackItem;
  const ask = async <T>(schema: z.ZodType<T>, command: string, given: object): Promise<T | undefined> => {
    const asking = item?.session.customRequest(command, given).then(undefined, () => undefined);
    return schema.safeParse(await Promise.race([asking, delay(ANSWER_MS, undefined, { ref: false })])).data;
  };
  const thread = { threadId: item?.threadId };
  const frames = (await ask(stackSchema, 'stackTrace', { ...thread, levels: MAX_FRAMES + 1 }))?.stackFrames ?? [];
  if (!frames[0]) throw new Error(t('The debugger is not paused. Stop at a breakpoint first.'));
  const thrown = await ask(exceptionSchema, 'exceptionInfo', thread);
  const all = (await ask(scopesSchema, 'scopes', { frameId: frames[0].id }))?.scopes ?? [];
  const near = all.filter(({ name, expensive }) => !expensive && !/^(global|register)/i.test(name));
  const scopes = [];
  for (const { name, variablesReference } of near.slice(0, MAX_SCOPES)) {
    const variables = (await ask(variablesSchema, 'variables', { variablesReference }))?.variables;
    scopes.push({ name, variables: variables ?? [{ name: '?', value: 'The debugger gave no answer.' }] });
  }
  return {
    exception: thrown && [...new Set([thrown.exceptionId, thrown.description])].filter(Boolean).join('\n'),
    frames: frames.map(({ name, line, source }) => ({
      name,
      line,
      path: source?.path ? onDisk(source.path) : undefined,
    })),
    scopes,
  };
}

/** A remote window turns the debugger's paths into addresses. */
function onDisk(path: string): string {
  return path.startsWith('vscode-remote://') ? vscode.Uri.file(vscode.Uri.parse(path).path).fsPath : path;
}
