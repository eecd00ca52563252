import { t } from '@vscode/l10n';
import * as vscode from 'vscode';
import { oneLine, revealHidden, withoutFolder } from '../../base/text';
import { toolIcon } from '../../model/labels/labels';
import { allowLabel, grantLabel, grantNote, reasonNote, whyLabel } from '../../model/labels/rule-labels';
import { ACCEPT_DELAY_MS } from '../../model/page/guard';
import { scopesOf, type RuleOffer, type Scope } from '../../model/status/rules';
import type { ChatStatus, PermissionDecision } from '../../model/status/status';
import { plain } from '../ui/plain';

/** What a quick pick shows of a label before it cuts it silently, with a margin for wide letters. */
const VISIBLE_COLUMNS = 60;

export type PickResult =
  | { kind: 'answered'; optionId: string }
  | { kind: 'allowByRule'; scope: Scope; nth: number }
  | { kind: 'showInFull' | 'giveReason' }
  /** `typed` is what the user wrote into the pick, probably meant for the composer. We close; the user dismisses. */
  | { kind: 'closed' | 'dismissed'; typed: string };

/** `leadsTo` gives the rows that take the place of the present ones. */
type Item = vscode.QuickPickItem & { result?: PickResult; leadsTo?: () => Item[] };

export function subjectLine({ subject }: PermissionDecision, folder: string | null): string {
  if (subject.mcp) return t('MCP tool {0}', subject.mcp);
  return subject.command ?? (withoutFolder(subject.title, folder).replaceAll('`', '') || t('Use a tool'));
}

/** One permission request as a quick pick that no stray key can answer. */
export class PermissionPick {
  readonly result: Promise<PickResult>;
  private readonly pick = vscode.window.createQuickPick<Item>();
  private armedAt = 0;
  private closed = false;

  constructor(
    readonly decision: PermissionDecision,
    status: ChatStatus,
  ) {
    const { pick } = this;
    let rows = rowsFor(decision, status.identity.folder, decision.offer?.usual ?? 0);
    const typing: Item = { label: t('Press Enter to move this text to your message'), alwaysShow: true };
    pick.title = t(
      '{0} needs permission in "{1}"',
      plain(status.identity.agentName, 30),
      plain(status.identity.title ?? '', 40),
    );
    pick.placeholder = t('Choose with the arrow keys or the mouse. Escape decides later.');
    this.offer(rows);

    this.result = new Promise<PickResult>((resolve) => {
      // Filtering would put an option under Enter, so while there is text there are no options.
      pick.onDidChangeValue((value) => this.offer(value ? [typing] : rows));
      pick.onDidAccept(() => {
        const { result, leadsTo } = pick.selectedItems[0] ?? {};
        if (pick.value) this.close();
        else if (performance.now() - this.armedAt < ACCEPT_DELAY_MS) this.rest();
        else if (leadsTo) this.offer((rows = leadsTo()));
        else if (result) resolve(result);
      });
      pick.onDidHide(() => resolve({ kind: this.closed ? 'closed' : 'dismissed', typed: pick.value }));
    }).finally(() => pick.dispose());
    pick.show();
  }

  close(): void {
    this.closed = true;
    this.pick.hide();
  }

  private offer(items: Item[]): void {
    this.pick.items = items;
    this.armedAt = performance.now();
    this.rest();
  }

  /** Goes back to the inert row. A row that stayed selected would not take another click. */
  private rest(): void {
    this.pick.selectedItems = [];
    this.pick.activeItems = this.pick.items.slice(0, 1);
  }
}

function rowsFor(decision: PermissionDecision, folder: string | null, nthRule: number): Item[] {
  const { subject, options, why } = decision;
  const reason = why ? whyLabel(why) : decision.reason;
  const whole = revealHidden(subjectLine(decision, folder)).trim();
  const shown = oneLine(whole, /[^ -~]/.test(whole) ? VISIBLE_COLUMNS / 2 : VISIBLE_COLUMNS);
  // What comes with a command, such as its folder, matters more than the agent's reason.
  const extras = subject.command === undefined ? undefined : subject.input?.replace(/\s+/g, ' ');
  const isCut = shown !== whole || (extras?.length ?? 0) > VISIBLE_COLUMNS;
  const changes = subject.diffs.map((diff) => `${withoutFolder(diff.path, folder)} +${diff.added} −${diff.removed}`);
  const about = extras ?? (changes.join(', ') || (reason ?? subject.input ?? '').replace(/```\w*|\s+/g, ' '));

  const inert: Item = {
    label: plain(shown),
    iconPath: new vscode.ThemeIcon(toolIcon(subject)),
    detail: isCut ? `$(warning) ${t('This is cut short. Read it in full before you allow it.')}` : plain(about),
  };
  const answers = options.map(({ id, label, note, allows, always }): Item => ({
    label: plain(label),
    description: note,
    iconPath: new vscode.ThemeIcon(allows ? (always ? 'check-all' : 'check') : 'close'),
    result: { kind: 'answered', optionId: id },
  }));
  const inFull: Item = {
    label: t('Show in Full'),
    iconPath: new vscode.ThemeIcon('go-to-file'),
    result: { kind: 'showInFull' },
  };
  const separator: Item = { label: '', kind: vscode.QuickPickItemKind.Separator };
  const hasMore = isCut || subject.diffs.length > 0 || subject.input !== undefined;
  const withReason: Item = {
    label: t('Reject with a reason…'),
    description: reasonNote(),
    iconPath: new vscode.ThemeIcon('comment'),
    result: { kind: 'giveReason' },
  };
  const byRule = ruleRows(decision.offer, nthRule, inert, (nth) => rowsFor(decision, folder, nth));
  const groups = [[...answers, withReason], byRule, hasMore ? [inFull] : []];
  return [inert, ...groups.flatMap((group) => (group.length > 0 ? [separator, ...group] : []))];
}

function ruleRows(offer: RuleOffer | undefined, nth: number, inert: Item, withRule: (nth: number) => Item[]): Item[] {
  const grant = offer?.grants[nth];
  if (!grant) return [];
  const { grants } = offer;
  const scopes = scopesOf(offer);
  const allowing = scopes.map((scope): Item => ({
    label: allowLabel(scope),
    description: plain(grantLabel(grant)),
    detail: scope === scopes.at(-1) ? grantNote(grant) : undefined,
    iconPath: new vscode.ThemeIcon('check-all'),
    result: { kind: 'allowByRule', scope, nth },
  }));
  const others = grants.map((other, index): Item => ({
    label: plain(grantLabel(other)),
    detail: grantNote(other),
    iconPath: new vscode.ThemeIcon(index === nth ? 'check' : 'blank'),
    leadsTo: () => withRule(index),
  }));
  const change: Item = {
    label: t('Narrow or Widen the Rule…'),
    iconPath: new vscode.ThemeIcon('edit'),
    leadsTo: () => [inert, ...others],
  };
  return grants.length > 1 ? [...allowing, change] : allowing;
}
