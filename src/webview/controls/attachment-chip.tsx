import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import type { Attachment } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Icon, IconButton, Link } from './controls';

const ICONS = { file: 'file', folder: 'folder', text: 'list-selection' };

interface Props {
  attachment: Attachment;
  /** It follows the editor, and was not attached by the user. */
  offered?: boolean;
  onRemove?: () => void;
}

export function AttachmentChip({ attachment, offered, onRemove }: Props): VNode {
  const chat = useChat();
  const { kind, label, path } = attachment;
  const line = kind === 'text' ? attachment.line : undefined;
  return (
    <span class={offered ? 'chip offered' : 'chip'}>
      {kind === 'image' ? <Thumbnail path={path} /> : <Icon name={ICONS[kind]} />}
      {path && (kind !== 'text' || !onRemove || offered) ? (
        <Link
          title={offered ? t('{0} is active in the editor, and goes with your message', path) : path}
          onOpen={() => chat.act({ type: 'openFile', path, line })}
        >
          {label}
        </Link>
      ) : (
        <Link
          title={onRemove ? t('Show what will be sent') : t('Show what was sent')}
          onOpen={() => chat.act({ type: 'openAttachment', id: attachment.id })}
        >
          {label}
        </Link>
      )}
      {onRemove && <IconButton icon="close" label={t('Remove {0}', label)} onClick={onRemove} />}
    </span>
  );
}

function Thumbnail({ path }: { path: string }): VNode {
  const chat = useChat();
  const [url, setUrl] = useState<string | undefined>(undefined);
  useEffect(() => {
    void chat.ask({ type: 'image', path }).then((reply) => setUrl('url' in reply ? reply.url : undefined));
  }, [chat, path]);
  return url ? <img src={url} alt="" onError={() => setUrl(undefined)} /> : <Icon name="file-media" />;
}
