import { join } from 'node:path';
import { t } from '@vscode/l10n';
import { readdir } from '../../base/fs';
import { unlessMissing } from '../../files/paths';
import { writePrivate } from '../../files/private-files';
import type { Notice } from '../../model/transcript/entries';
import { FILES } from './format';

/** A file of a chat that could not be read whole. It is kept before anything takes its place. */
export interface Damage {
  name: string;
  bytes: Buffer;
  foundAt: number;
}

export function keepDamaged(folder: string, damage: Damage): Promise<void> {
  return writePrivate(keptPath(folder, damage), damage.bytes);
}

export function damageNotice(folder: string, damage: Damage): Notice {
  const ofChanges = t(
    'The record of the changes in this chat was damaged. What could be read is listed, but some may be missing, or listed again.',
  );
  const texts = {
    [FILES.meta]: t("This chat's title, folder and session were damaged. What could be read has been restored."),
    [FILES.state]: t("This chat's draft, queue and todos were damaged. What could be read has been restored."),
  };
  return {
    level: 'warning',
    text: texts[damage.name] ?? ofChanges,
    detail: t('The damaged file is kept as {0}', keptPath(folder, damage)),
  };
}

/** When a chat's record of changes was last found damaged; 0 if never, or if the user has removed the kept file. */
export async function changesDamagedAt(folder: string): Promise<number> {
  const names = await keptDamages(folder);
  const kept = names.filter((name) => name.startsWith(FILES.journal) || name.startsWith(FILES.changes));
  return Math.max(0, ...kept.map((name) => Number(/\.(\d+)\.damaged$/.exec(name)?.[1] ?? 0)));
}

/** The names of the damaged files that have been kept. */
export async function keptDamages(folder: string): Promise<string[]> {
  return ((await readdir(folder).catch(unlessMissing)) ?? []).filter((name) => name.endsWith('.damaged'));
}

function keptPath(folder: string, { name, foundAt }: Damage): string {
  return join(folder, `${name}.${foundAt}.damaged`);
}
