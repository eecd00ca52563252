import { t } from '@vscode/l10n';
import type { SignInBlocker, Way } from '../../model/status/blocker';
import type { Launch } from '../launch/launch';
import type { SignInCause } from '../provider';

export const CREDENTIAL_VARIABLES = { apiKey: 'CURSOR_API_KEY', authToken: 'CURSOR_AUTH_TOKEN' };

/** A key or token wins over any login, so while the CLI has one, offering a login would lead in a circle. */
export function cursorSignIn({ env, publicEnv }: Launch, own: Way[], cause: SignInCause): SignInBlocker {
  const { apiKey, authToken } = CREDENTIAL_VARIABLES;
  const [hasKey, hasToken] = [apiKey, authToken].map((name) => env[name] !== publicEnv[name]);
  const inherited = [apiKey, authToken].find((name) => env[name]);
  const signInTitle = t('Sign in to {0}', 'Cursor');
  const retry: Way = { label: t('Retry'), action: { type: 'retry' } };
  const storing: Way[] = [
    { label: t('Set API Key'), action: { type: 'setApiKey' } },
    { label: t('Set Auth Token'), action: { type: 'setAuthToken' } },
  ];

  if (hasKey || hasToken) {
    const forKey: Way[] = [
      { label: t('Replace API Key'), action: { type: 'setApiKey' } },
      { label: t('Remove API Key'), action: { type: 'removeApiKey' } },
    ];
    const forToken: Way[] = [
      { label: t('Replace Auth Token'), action: { type: 'setAuthToken' } },
      { label: t('Remove Auth Token'), action: { type: 'removeAuthToken' } },
    ];
    const refusal = hasKey ? t('The stored API key was refused') : t('The stored auth token was refused');
    return {
      kind: 'signIn',
      title: cause === 'refused' ? refusal : signInTitle,
      text: t(
        'Cursor uses a stored key or token instead of any login. Replace it, or remove it to sign in another way.',
      ),
      ways: [...(hasKey ? forKey : []), ...(hasToken ? forToken : []), retry],
    };
  }
  if (inherited) {
    return {
      kind: 'signIn',
      title: cause === 'refused' ? t('{0} was refused', inherited) : signInTitle,
      text: t(
        'Cursor uses the variable {0} instead of any login. Store another value, or set the variable to null in cursorAcp.env.',
        inherited,
      ),
      ways: [...storing, { label: t('Open Settings'), action: { type: 'openSettings' } }, retry],
    };
  }
  return {
    kind: 'signIn',
    title: signInTitle,
    ways: [
      ...own.map((way) => (own.length === 1 ? { ...way, label: t('Sign In with a Browser') } : way)),
      { label: t('Sign In in a Terminal'), action: { type: 'signInTerminal' } },
      ...storing,
    ],
  };
}
