import { useEffect, useState } from 'preact/hooks';
import { ACCEPT_DELAY_MS } from '../../model/page/guard';
import { useChat } from '../chat-view';

/**
 * False for a moment after a card appears, and after any request comes or goes, which can move another card's
 * button under a pointer that is already on its way down.
 */
export function useArmed(): boolean {
  const requests = useChat()
    .status('decisions', 'pending')
    .map(({ id }) => id)
    .join();
  const [armedFor, setArmedFor] = useState<string | undefined>(undefined);
  useEffect(() => {
    const timer = setTimeout(setArmedFor, ACCEPT_DELAY_MS, requests);
    return () => clearTimeout(timer);
  }, [requests]);
  return armedFor === requests;
}
