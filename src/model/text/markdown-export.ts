import { t } from '@vscode/l10n';
import { fenced } from '../../base/text';
import { answerTo } from '../answers';
import type { Entry, QuestionEntry, ToolEntry } from '../entries';
import { changedFilesLabel, toolStatusLabel } from '../labels';

export function toMarkdown(entries: readonly Entry[]): string {
  return entries.map((entry) => (entry.parentId ? quoted(section(entry)) : section(entry))).join('\n\n');
}

export function answersAsText({ questions, answers }: QuestionEntry): string {
  return questions
    .map((question) => {
      const { prompt, options } = question;
      const { selectedOptionIds: selected, text } = answerTo(question, answers);
      const labels = options.filter((option) => selected.includes(option.id)).map((option) => option.label);
      return `${prompt}\n→ ${text || labels.join(', ') || t('No answer')}`;
    })
    .join('\n\n');
}

function toolAsMarkdown(tool: ToolEntry): string {
  const facts = [
    toolStatusLabel(tool.status),
    tool.decision?.label,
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
    case 'user': {
      const attached = entry.attachments.map((item) =>
        item.kind === 'text' ? `${item.label}:\n\n${fenced(item.text)}` : `- ${item.label}`,
      );
      return paragraphs(`## ${t('You')}`, entry.text, ...attached, `## ${t('Agent')}`);
    }
    case 'answer':
      return entry.text.trim();
    case 'thought':
      return quoted(paragraphs(`*${t('Thought')}*`, entry.text.trim()));
    case 'tool':
      return toolAsMarkdown(entry);
    case 'plan':
      return paragraphs(`### ${entry.name}`, entry.edited ?? entry.text, entry.feedback && quoted(entry.feedback));
    case 'question':
      return answersAsText(entry);
    case 'image':
      return paragraphs(`**${t('Image')}** ${entry.description}`, entry.path);
    case 'changes':
      return `*${changedFilesLabel(entry.files)} +${entry.added} −${entry.removed}*`;
    case 'notice':
      return quoted(paragraphs(entry.text, entry.detail && fenced(entry.detail)));
  }
}

function paragraphs(...parts: (string | undefined)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

function quoted(text: string): string {
  return text.replace(/^/gm, '> ');
}
