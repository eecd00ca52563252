import type { VNode } from 'preact';
import type { Attachment } from '../model/entries';
import { useChat } from './chat-view';
import { Icon, Link } from './controls';

const ICONS = { file: 'file', folder: 'folder', image: 'file-media', text: 'list-selection' };

export function AttachmentChip({ attachment }: { attachment: Attachment }): VNode {
  const chat = useChat();
  const { kind, label, path } = attachment;
  const line = kind === 'text' ? attachment.line : undefined;
  return (
    <span class="chip">
      <Icon name={ICONS[kind]} />
      {path ? (
        <Link title={path} onOpen={() => chat.act({ type: 'openFile', path, line })}>
          {label}
        </Link>
      ) : (
        <span title={label}>{label}</span>
      )}
    </span>
  );
}
