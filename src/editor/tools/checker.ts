import { setTimeout as delay } from 'node:timers/promises';
import PQueue from 'p-queue';
import * as vscode from 'vscode';
import type { Affected, Checked } from '../../api/language';
import { stat } from '../../base/fs';
import { isWithin } from '../../files/paths';
import type { Problem } from '../../model/transcript/problems';
import { textFiles } from '../text-files';
import { editorProblems } from './problems';
import { isTypeScriptsToCheck, TYPESCRIPT, typeScriptProblems } from './typescript';

const MAX_FILES = 100;
const MAX_TABS = 12;
const RELOAD_MS = 3000;
const ANSWER_MS = 6000;
const TYPESCRIPT_MS = 30_000;
/** A server can clear a file's problems first, and a second checker can follow the first. */
const QUIET_MS = 500;
const PROSE = ['plaintext', 'markdown', 'log', 'ignore'];
/** After so many silences, tabs are no longer opened for a language until one of its files is answered for. */
const MAX_SILENCES = 2;

function fileTabs(): { tab: vscode.Tab; uri: vscode.Uri }[] {
  return vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap((tab) => {
      const { input } = tab;
      const uri =
        input instanceof vscode.TabInputText ? input.uri : input instanceof vscode.TabInputTextDiff && input.modified;
      return uri && uri.scheme === 'file' ? { tab, uri } : [];
    });
}

/** A tab that came back with the window has no document, and so no checker, until it is looked at. */
export function openDocuments(): vscode.TextDocument[] {
  const inTabs = new Set(fileTabs().map(({ uri }) => uri.toString()));
  return vscode.workspace.textDocuments.filter(
    ({ uri, languageId }) => inTabs.has(uri.toString()) && !PROSE.includes(languageId),
  );
}

/** Waits until a condition has held for `delayMs`, trying it at each event. Resolves to whether it then holds. */
async function waitUntil(
  isMet: () => boolean,
  event: vscode.Event<unknown>,
  ms: number,
  delayMs = (): number => 0,
): Promise<boolean> {
  let quiet: NodeJS.Timeout | undefined;
  let end = (): void => undefined;
  const ended = new Promise<void>((resolve) => (end = resolve));
  const check = (): void => {
    clearTimeout(quiet);
    if (isMet()) quiet = setTimeout(end, delayMs());
  };
  const [listener, timeUp] = [event(check), setTimeout(end, ms)];
  check();
  await ended;
  listener.dispose();
  [quiet, timeUp].forEach(clearTimeout);
  return isMet();
}

/** Gets the editor's checkers to look at files, open or not, without taking the focus. */
export class Checker implements vscode.Disposable {
  /** By path, when a checker last spoke of it, even to say that it has no problems. */
  private readonly answeredAt = new Map<string, number>();
  private readonly silences = new Map<string, number>();
  /** So that one check does not close the tabs of another. */
  private readonly tabWork = new PQueue({ concurrency: 1 });
  private readonly asked = new WeakSet<vscode.TextDocument>();
  private readonly listener = vscode.Disposable.from(
    vscode.languages.onDidChangeDiagnostics(({ uris }) => {
      for (const { scheme, fsPath } of uris) if (scheme === 'file') this.answeredAt.set(fsPath, Date.now());
    }),
    vscode.window.onDidChangeVisibleTextEditors(() => void this.noteCleanFiles()),
  );

  constructor() {
    void this.noteCleanFiles();
  }

  get watchedFiles(): string[] {
    return openDocuments().flatMap(({ uri }) => (this.answeredAt.has(uri.fsPath) ? uri.fsPath : []));
  }

  async check(paths: string[], affected?: Affected): Promise<Checked> {
    const opened = await Promise.all(paths.slice(0, MAX_FILES).map(upToDate));
    const documents = opened.filter((document) => document !== undefined);
    const direct = await askTypeScript(documents.filter(isTypeScriptsToCheck));
    const rest = documents.filter(({ uri, languageId }) => !direct.has(uri.fsPath) && !PROSE.includes(languageId));
    const { answered, known } = await this.tabWork.add(() => this.waitFor(rest, affected));
    const isChecked = (document?: vscode.TextDocument): boolean =>
      document !== undefined && (direct.has(document.uri.fsPath) || answered.includes(document));
    return {
      problems: [
        ...known.filter(({ path, checker }) => checker !== TYPESCRIPT || !direct.has(path)),
        ...[...direct.values()].flat(),
      ],
      unchecked: paths.filter((_, nth) => !isChecked(opened[nth])),
    };
  }

  dispose(): void {
    this.listener.dispose();
  }

  /** TypeScript's support says nothing of a file without problems, which looks the same as not having looked yet. */
  private async noteCleanFiles(): Promise<void> {
    const unheard = openDocuments().filter(
      (document) =>
        isTypeScriptsToCheck(document) && !this.asked.has(document) && !this.answeredAt.has(document.uri.fsPath),
    );
    for (const document of unheard) this.asked.add(document);
    for (const [path, problems] of await askTypeScript(unheard))
      if (problems.length === 0 && !this.answeredAt.has(path)) this.answeredAt.set(path, Date.now());
  }

  /** Most checkers look only at what is in a tab, and forget it when the tab closes. */
  private async waitFor(
    documents: vscode.TextDocument[],
    affected: Affected | undefined,
  ): Promise<{ answered: vscode.TextDocument[]; known: Problem[] }> {
    const inTabs = new Set(fileTabs().map(({ uri }) => uri.fsPath));
    const since = new Map<vscode.TextDocument, number>();
    const borrowed: vscode.Uri[] = [];
    const inFront = vscode.window.tabGroups.activeTabGroup.activeTab;
    try {
      for (const document of documents) {
        const { uri, languageId } = document;
        const savedAt = (await stat(uri.fsPath).catch(() => undefined))?.mtimeMs ?? Date.now();
        const changedAt = Math.max(savedAt, affected?.dependents.has(uri.fsPath) ? affected.since : 0);
        if (inTabs.has(uri.fsPath) || vscode.languages.getDiagnostics(uri).length > 0) since.set(document, changedAt);
        if (
          inTabs.has(uri.fsPath) ||
          borrowed.length >= MAX_TABS ||
          (this.silences.get(languageId) ?? 0) >= MAX_SILENCES
        )
          continue;
        if (!since.has(document)) since.set(document, Date.now());
        borrowed.push(uri);
        await vscode.commands.executeCommand('vscode.open', uri, {
          background: true,
          preview: false,
          preserveFocus: true,
        });
      }
      const lastWord = ({ uri }: vscode.TextDocument): number => this.answeredAt.get(uri.fsPath) ?? -Infinity;
      const isAnswered = (document: vscode.TextDocument): boolean =>
        lastWord(document) >= Math.floor(since.get(document) ?? Infinity);
      const areAnswered = (): boolean => [...since.keys()].every(isAnswered);
      const untilQuiet = (): number =>
        Math.max(0, ...[...since.keys()].map((one) => lastWord(one) + QUIET_MS - Date.now()));
      await waitUntil(areAnswered, vscode.languages.onDidChangeDiagnostics, ANSWER_MS, untilQuiet);
      const answered = documents.filter(isAnswered);
      for (const language of new Set([...since.keys()].map(({ languageId }) => languageId))) {
        const hasSpoken = answered.some(({ languageId }) => languageId === language);
        this.silences.set(language, hasSpoken ? 0 : (this.silences.get(language) ?? 0) + 1);
      }
      return { answered, known: editorProblems() };
    } finally {
      // One that has come to the front, or has been typed in, is the user's now.
      const unused = fileTabs().filter(
        ({ tab, uri }) =>
          borrowed.some(({ fsPath }) => fsPath === uri.fsPath) &&
          tab.input instanceof vscode.TabInputText &&
          !tab.isDirty &&
          !(inFront && tab.isActive),
      );
      if (unused.length > 0)
        await vscode.window.tabGroups
          .close(
            unused.map(({ tab }) => tab),
            true,
          )
          .then(undefined, () => undefined);
    }
  }
}

/** Undefined for what is no text in the workspace, or does not read as it does on disk. */
async function upToDate(path: string): Promise<vscode.TextDocument | undefined> {
  try {
    if (!vscode.workspace.workspaceFolders?.some(({ uri }) => isWithin(uri.fsPath, path))) return undefined;
    const normalizeEol = (text: string): string => text.replace(/\r\n?/g, '\n');
    const saved = normalizeEol((await textFiles.read(path)).saved);
    const document = await vscode.workspace.openTextDocument(vscode.Uri.file(path));
    const isCurrent = (): boolean => normalizeEol(document.getText()) === saved;
    if (document.isDirty && !isCurrent()) return undefined;
    return (await waitUntil(isCurrent, vscode.workspace.onDidChangeTextDocument, RELOAD_MS)) ? document : undefined;
  } catch {
    return undefined;
  }
}

async function askTypeScript(documents: vscode.TextDocument[]): Promise<Map<string, Problem[]>> {
  const found = new Map<string, Problem[]>();
  const timeUp = delay(TYPESCRIPT_MS, 'timeUp' as const, { ref: false });
  for (const document of documents) {
    const problems = await Promise.race([typeScriptProblems(document), timeUp]);
    if (problems === 'timeUp') break;
    if (problems) found.set(document.uri.fsPath, problems);
  }
  return found;
}
