import type { ComponentChild, VNode } from 'preact';
import { useContext, useEffect, useState } from 'preact/hooks';
import { Link } from '../controls/controls';
import { TextHost } from './text-host';

/** Text that may name a file. It becomes a link once the host has found one. */
export function PathLink({
  href,
  linked,
  otherwise,
}: {
  href: string;
  linked: ComponentChild;
  otherwise: ComponentChild;
}): VNode {
  const chat = useContext(TextHost);
  const [found, setFound] = useState<string | undefined>(undefined);
  // The agent often names a file before it creates it.
  const isIdle = !chat?.isBusy;
  useEffect(() => {
    void chat?.ask({ type: 'isFile', text: href }).then((isFile) => isFile && setFound(href));
  }, [chat, href, isIdle]);
  if (!chat || found !== href) return <>{otherwise}</>;
  return (
    <Link title={href} onOpen={() => chat.act({ type: 'openLink', text: href })}>
      {linked}
    </Link>
  );
}
