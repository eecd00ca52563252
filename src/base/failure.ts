import { errorMessage } from './text';

/** An error's message and its `detail`, on one line. */
export function explain(error: unknown): string {
  const detail = error instanceof Error && 'detail' in error && typeof error.detail === 'string' ? error.detail : '';
  return [errorMessage(error), detail.replace(/\s+/g, ' ')].filter(Boolean).join(' ');
}
