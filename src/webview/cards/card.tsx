import type { VNode } from 'preact';
import { useChat } from '../chat-view';
import { Markdown } from '../markdown/markdown';
import { ChangesCard } from './changes';
import { ImageCard } from './image';
import { NoticeCard } from './notice';
import { PlanCard } from './plan';
import { QuestionCard } from './question';
import { ThoughtCard } from './thought';
import { ToolCard } from './tool';
import { UserCard } from './user';

export function Card({ id }: { id: string }): VNode {
  return (
    <div id={id} class="entry">
      <Content id={id} />
    </div>
  );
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
      return (
        <ToolCard
          tool={entry}
          nested={chat.childrenOf(id).map((child) => (
            <Card key={child} id={child} />
          ))}
        />
      );
    case 'plan':
      return <PlanCard plan={entry} />;
    case 'question':
      return <QuestionCard question={entry} />;
    case 'image':
      return <ImageCard image={entry} />;
    case 'changes':
      return <ChangesCard changes={entry} />;
    case 'notice':
      return <NoticeCard notice={entry} />;
  }
}
