import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useErrorBoundary } from 'preact/hooks';
import { useChat } from '../chat-view';
import { Markdown } from '../markdown/markdown';
import { ChangesCard } from './changes';
import { EndCard } from './end';
import { ImageCard, SentCard } from './image';
import { LossesCard } from './losses';
import { NoticeCard } from './notice';
import { PlanCard } from './plan';
import { QuestionCard } from './question';
import { ThoughtCard } from './thought';
import { ToolCard } from './tool';
import { UserCard } from './user';

export function Card({ id }: { id: string }): VNode {
  // Or one entry that cannot be drawn would blank the page each time its chat is opened.
  const [fault] = useErrorBoundary((error) => reportError(error)) as [unknown, unknown];
  return (
    <div id={id} class="entry">
      {fault ? <Undrawable id={id} /> : <Content id={id} />}
    </div>
  );
}

function Undrawable({ id }: { id: string }): VNode {
  const entry = useChat().entry(id);
  const text = t('This part of the chat cannot be shown properly. Export the chat to read it.');
  const detail = entry && 'text' in entry ? entry.text : undefined;
  return <NoticeCard notice={{ id, kind: 'notice', level: 'warning', text, detail }} />;
}

function Content({ id }: { id: string }): VNode | null {
  const chat = useChat();
  const entry = chat.entry(id);
  switch (entry?.kind) {
    case undefined:
      return null;
    case 'user':
      return <UserCard message={entry} />;
    case 'answer':
      return (
        <div class="answer">
          <Markdown text={entry.text} />
        </div>
      );
    case 'thought':
      return <ThoughtCard thought={entry} />;
    case 'tool':
      return <ToolCard tool={entry} card={(child) => <Card key={child} id={child} />} />;
    case 'plan':
      return <PlanCard plan={entry} />;
    case 'question':
      return <QuestionCard question={entry} />;
    case 'image':
      return entry.sent ? <SentCard image={entry} sent={entry.sent} /> : <ImageCard image={entry} />;
    case 'changes':
      return <ChangesCard changes={entry} />;
    case 'losses':
      return <LossesCard losses={entry} />;
    case 'end':
      return <EndCard end={entry} />;
    case 'notice':
      return <NoticeCard notice={entry} />;
  }
}
