import { t } from '@vscode/l10n';
import MarkdownIt from 'markdown-it';
import { fenced } from '../../base/text';
import {
  changedFilesLabel,
  endLabel,
  lostFileLabel,
  lostIgnoredLabel,
  lostWorkLabel,
  sentLabel,
  toolStatusLabel,
} from '../labels/labels';
import { allowedByLabel } from '../labels/rule-labels';
import { answerTo } from '../transcript/answers';
import type { Attachment, Entry, LostFiles, QuestionEntry, ToolEntry } from '../transcript/entries';

/** As most readers of the export parse it, with HTML. Only its blocks matter. */
const reader = new MarkdownIt({ html: true }).disable(['inline', 'linkify', 'text_join']);
/** The HTML blocks that a blank line does not end. */
const HTML_ENDS: [RegExp, string][] = [
  [/^<!--/, '-->'],
  [/^<\?/, '?>'],
  [/^<!\[CDATA\[/, ']]>'],
  [/^<!/, '>'],
  [/^<(\w+)/, '</$1>'],
];

export function toMarkdown(entries: readonly Entry[]): string {
  return entries.map((entry) => (entry.parentId ? quoted(section(entry)) : section(entry))).join('\n\n');
}

export function attachmentAsMarkdown(item: Attachment): string {
  return item.kind === 'text' ? `${item.label}:\n\n${fenced(item.text)}` : `- ${item.label}`;
}

export function answersAsText({ questions, answers }: QuestionEntry): string {
  return questions
    .map((question) => {
      const { prompt, options } = question;
      const { selectedOptionIds: selected, text } = answerTo(question, answers);
      const labels = options.filter((option) => selected.includes(option.id)).map((option) => option.label);
      return `${prompt}\n→ ${[...labels, text.trim()].filter(Boolean).join(', ') || t('No answer')}`;
    })
    .join('\n\n');
}

function toolAsMarkdown(tool: ToolEntry): string {
  const facts = [
    toolStatusLabel(tool.status),
    tool.decision?.rule ? allowedByLabel(tool.decision.rule) : tool.decision?.label,
    tool.exitCode !== undefined && t('Exit code {0}', tool.exitCode),
  ];
  return paragraphs(
    `**${tool.command === undefined ? tool.title : t('Command')}** (${facts.filter(Boolean).join(' · ')})`,
    tool.command && fenced(tool.command, 'sh'),
    tool.input && fenced(tool.input),
    ...tool.diffs.map(({ path, patch }) => fenced(`--- ${path}\n+++ ${path}\n${patch}`, 'diff')),
    tool.output && fenced(tool.output),
  );
}

function section(entry: Entry): string {
  switch (entry.kind) {
    case 'user':
      return paragraphs(
        `## ${t('You')}`,
        entry.text,
        ...entry.attachments.map(attachmentAsMarkdown),
        `## ${t('Agent')}`,
      );
    case 'answer':
      return paragraphs(entry.text.trim());
    case 'thought':
      return quoted(paragraphs(`*${t('Thought')}*`, entry.text.trim()));
    case 'tool':
      return toolAsMarkdown(entry);
    case 'plan':
      return paragraphs(`### ${entry.name}`, entry.edited ?? entry.text, entry.feedback && quoted(entry.feedback));
    case 'question':
      return paragraphs(answersAsText(entry));
    case 'image':
      return paragraphs(`**${t('Image')}** ${entry.description}`, entry.sent && sentLabel(entry.sent), entry.path);
    case 'end':
      return `*${endLabel(entry)}*`;
    case 'changes':
      return `*${changedFilesLabel(entry.files)} +${entry.added} −${entry.removed}*`;
    case 'losses':
      return paragraphs(lossesAsMarkdown(entry.work, lostWorkLabel), lossesAsMarkdown(entry.ignored, lostIgnoredLabel));
    case 'notice':
      return quoted(paragraphs(entry.text, entry.detail && fenced(entry.detail)));
  }
}

function lossesAsMarkdown({ rows, count }: LostFiles, labelOf: (count: number) => string): string | undefined {
  const lines = rows.map((row) => `${row.path}: ${lostFileLabel(row)}`);
  return count > 0 ? paragraphs(`*${labelOf(count)}*`, fenced(lines.join('\n'))) : undefined;
}

function paragraphs(...parts: (string | undefined)[]): string {
  return parts.flatMap((part) => (part ? closed(part) : [])).join('\n\n');
}

/** Ends the fence or the HTML block that a text leaves open, which would take in all that follows. */
export function closed(text: string): string {
  if (!/```|~~~|</.test(text)) return text;
  const last = reader.parse(`${text}\n\nnext`, {}).at(-1);
  if (last?.type === 'fence') return `${text}\n${last.markup}`;
  const start = last?.type === 'html_block' ? last.content.trimStart() : '';
  const [pattern, end = ''] = HTML_ENDS.find(([opening]) => opening.test(start)) ?? [];
  return pattern ? `${text}\n${pattern.exec(start)?.[0].replace(pattern, end) ?? ''}` : text;
}

function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}
