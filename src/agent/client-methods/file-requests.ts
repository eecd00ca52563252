import { randomUUID } from 'node:crypto';
import { t } from '@vscode/l10n';
import { notFound, refused } from '../../acp/errors';
import { parseParams } from '../../acp/lenient';
import { readFileSchema, writeFileSchema } from '../../acp/requests';
import { errorMessage } from '../../base/text';
import { isInside, isMissing, resolveLinks } from '../../files/paths';
import type { TextFiles } from '../../files/text-files';
import type { SessionContext } from '../session/context';
import { askPermission } from './permissions';

/**
 * Gemini CLI reads a file before it creates it, and looks for "ENOENT" in our error after turning that into
 * "[object Object]". Others, such as Qwen Code, go by the error's code, and must not take a missing file for an empty one.
 */
const CANNOT_READ_ERRORS = ['gemini-cli'];

/** Serves `fs/*`. What lies outside the chat's folder needs the user's consent. */
export class FileRequests {
  /** As the agent gives it. */
  agentName?: string;
  private readonly unsavedSeen = new Map<string, string | undefined>();
  /** Agents read a file several times for one edit, so a consent to read holds for the turn. */
  private readonly readable = new Set<string>();

  constructor(
    private readonly session: SessionContext,
    private readonly folder: string,
    private readonly files: TextFiles,
  ) {}

  startTurn(): void {
    this.readable.clear();
    this.unsavedSeen.clear();
  }

  async read(params: unknown, withdrawn: AbortSignal): Promise<{ content: string }> {
    const { path: given, line = 1, limit = Infinity } = parseParams(readFileSchema, params);
    const path = resolveLinks(given);
    return this.guarded(path, undefined, withdrawn, async () => {
      const { saved, unsaved } = await this.files.read(path).catch((error: unknown) => {
        if (!isMissing(error) || !CANNOT_READ_ERRORS.includes(this.agentName ?? '')) throw error;
        return { saved: '', unsaved: undefined };
      });
      const start = Math.max(0, line - 1);
      const content = (unsaved ?? saved)
        .split(/(?<=\n)/)
        .slice(start, start + limit)
        .join('');
      if (content === unsaved || unsaved === undefined) this.unsavedSeen.set(path, unsaved);
      return { content };
    });
  }

  async write(params: unknown, withdrawn: AbortSignal): Promise<void> {
    const { path: given, content } = parseParams(writeFileSchema, params);
    const path = resolveLinks(given);
    await this.guarded(path, content, withdrawn, () => this.files.write(path, content, this.unsavedSeen.get(path)));
    this.unsavedSeen.delete(path);
  }

  private async guarded<T>(
    path: string,
    newText: string | undefined,
    withdrawn: AbortSignal,
    access: () => Promise<T>,
  ): Promise<T> {
    const isFree = isInside(resolveLinks(this.folder), path) || (newText === undefined && this.readable.has(path));
    const toolCallId = isFree ? undefined : await this.askConsent(path, newText, withdrawn);
    const finish = (rawOutput: object): void => {
      if (toolCallId) this.session.tools.report({ toolCallId, status: 'completed', rawOutput }, false);
    };
    try {
      const result = await access();
      finish({ success: true });
      return result;
    } catch (error) {
      finish({ error: errorMessage(error) });
      throw isMissing(error) ? notFound(errorMessage(error)) : refused(errorMessage(error));
    }
  }

  /** Returns the id of the card on which it was given. */
  private async askConsent(path: string, newText: string | undefined, withdrawn: AbortSignal): Promise<string> {
    const toolCallId = randomUUID();
    const why = { type: 'content' as const, content: { type: 'text', text: t("This is outside the chat's folder.") } };
    const oldText = newText === undefined ? undefined : (await this.files.read(path).catch(() => undefined))?.saved;
    const toolCall =
      newText === undefined
        ? { kind: 'read', title: t('Read {0}', path), content: [why] }
        : {
            kind: 'edit',
            title: t('Write {0}', path),
            content: [why, { type: 'diff' as const, path, oldText, newText }],
          };
    const options = [
      { optionId: 'allow', name: t('Allow once'), kind: 'allow_once' },
      { optionId: 'reject', name: t('Reject'), kind: 'reject_once' },
    ];
    const request = { toolCall: { ...toolCall, toolCallId, locations: [{ path }] }, options };
    const { outcome } = await askPermission(request, this.session, withdrawn);
    if (!('optionId' in outcome) || outcome.optionId !== 'allow')
      throw refused(`The user did not allow access to ${path}.`);
    if (newText === undefined) this.readable.add(path);
    return toolCallId;
  }
}
