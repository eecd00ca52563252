import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { useEffect, useState } from 'preact/hooks';
import { sentLabel } from '../../model/labels/labels';
import type { Replies } from '../../model/page/messages';
import type { ImageEntry } from '../../model/transcript/entries';
import { useChat } from '../chat-view';
import { Icon } from '../controls/controls';

export function ImageCard({ image: { description, path } }: { image: ImageEntry }): VNode {
  const chat = useChat();
  const [loaded, setLoaded] = useState<Replies['image'] | undefined>(undefined);
  useEffect(() => {
    if (path) void chat.ask({ type: 'image', path }).then(setLoaded);
    else setLoaded({ problem: t('The agent did not say where it saved the image.') });
  }, [chat, path]);
  return (
    <figure class="image">
      {path && loaded && 'url' in loaded && (
        <button title={t('Open {0}', path)} onClick={() => chat.act({ type: 'openFile', path })}>
          <img
            src={loaded.url}
            alt={description || path}
            onError={() => setLoaded({ problem: t('This image cannot be shown here: {0}', path) })}
          />
        </button>
      )}
      {loaded && 'problem' in loaded && (
        <div class="notice warning">
          <Icon name="warning" />
          <p>{loaded.problem}</p>
        </div>
      )}
      <figcaption class="facts">{description}</figcaption>
    </figure>
  );
}

/** What came as data: a picture, or a line that says what it was. */
export function SentCard({
  image: { id, description },
  sent,
}: {
  image: ImageEntry;
  sent: NonNullable<ImageEntry['sent']>;
}): VNode {
  const chat = useChat();
  const [url, setUrl] = useState<string | undefined>(undefined);
  const [isBroken, setIsBroken] = useState(false);
  const hasData = sent.base64 !== undefined;
  useEffect(() => {
    if (!hasData) return;
    void chat.ask({ type: 'sentImage', id }).then((found) => {
      setUrl(found);
      setIsBroken(!found);
    });
  }, [chat, id, hasData, sent.bytes]);
  return (
    <figure class="image">
      {hasData && !isBroken ? (
        url && <img src={url} alt={description || t('A picture from the agent')} onError={() => setIsBroken(true)} />
      ) : (
        <div class="notice info">
          <Icon name={sent.type === 'audio' ? 'unmute' : 'file-media'} />
          <p>{sentLabel(sent)}</p>
        </div>
      )}
      {description && <figcaption class="facts">{description}</figcaption>}
    </figure>
  );
}
