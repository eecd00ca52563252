import { t } from '@vscode/l10n';
import type { BrokenConfig } from '../../files/config-file';
import { openFile } from '../ui/links';
import { plain } from '../ui/plain';
import { row, type Row } from '../ui/rows';

export function brokenRow({ path, line, reason }: BrokenConfig): Row {
  return row('error', t('Line {0} cannot be read', line), {
    description: plain(path),
    detail: plain(reason),
    run: () => openFile(null, [{ path, line }]),
  });
}
