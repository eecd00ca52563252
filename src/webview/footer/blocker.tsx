import { t } from '@vscode/l10n';
import type { VNode } from 'preact';
import { revealHidden } from '../../base/text';
import type { Action } from '../../model/page/actions';
import type { Blocker } from '../../model/status/blocker';
import { useChat } from '../chat-view';
import { Button, Icon, Link } from '../controls/controls';
import { useArmed } from '../controls/use-armed';

interface Explanation {
  icon: string;
  title: string;
  text?: string;
  detail?: string;
  /** The first is the likeliest. */
  choices: [label: string, action: Action][];
}

/** What stands in the agent's way, and the ways past it. */
export function BlockerPanel(): VNode | null {
  const blocker = useChat().status('conversation', 'blocker');
  return blocker && <Explained key={'rules' in blocker ? blocker.rules.join() : blocker.kind} blocker={blocker} />;
}

function Explained({ blocker }: { blocker: Blocker }): VNode {
  const chat = useChat();
  const inert = !useArmed() && ['endpoint', 'projectRules', 'modeUnavailable'].includes(blocker.kind);
  const signingIn = chat.status('conversation', 'signingIn');
  const { icon, title, text, detail, choices } = signingIn ? explainWait(signingIn) : explain(blocker);
  return (
    <section class="panel blocker" role="alert">
      <header>
        <Icon name={icon} spin={icon === 'loading'} />
        <h2>{title}</h2>
      </header>
      {text && <p>{text}</p>}
      {detail && <pre tabIndex={0}>{detail}</pre>}
      <div class="buttons">
        {choices.map(([label, action], index) => (
          <Button key={label} primary={index === 0} label={label} inert={inert} onClick={() => chat.act(action)} />
        ))}
      </div>
      {chat.status('conversation', 'promptId') !== null && (
        <p class="facts">
          {blocker.kind === 'worktreeGone' ? t('Your message goes along.') : t('Your message is sent afterwards.')}{' '}
          <Link onOpen={() => chat.act({ type: 'stop' })}>{t("Don't Send")}</Link>
        </p>
      )}
    </section>
  );
}

function explain(blocker: Blocker): Explanation {
  switch (blocker.kind) {
    case 'noFolder':
      return {
        icon: 'folder',
        title: t('No folder is open'),
        text: t('The agent needs a folder to work in.'),
        choices: [[t('Open Folder'), { type: 'openFolder' }]],
      };
    case 'folderUnknown':
      return {
        icon: 'folder',
        title: t('Which folder does this chat work in?'),
        text: t('The file that named it was damaged. Open the folder in this window, and choose it.'),
        choices: [[t('Choose Folder…'), { type: 'pickFolder' }]],
      };
    case 'folderNotOpen':
      return {
        icon: 'folder',
        title: t("This chat's folder is not open"),
        text: t('The agent works only in folders of this window. Open the folder to continue the chat there.'),
        detail: blocker.folder,
        choices: [[t('Open in a New Window'), { type: 'openChatFolder' }]],
      };
    case 'worktreeGone':
      return {
        icon: 'git-branch',
        title: t("This chat's worktree has been removed"),
        text: t('The chat can still be read. A new one can take over in the project.'),
        choices: [[t('Continue in New Chat'), { type: 'continueInNewChat' }]],
      };
    case 'cliMissing':
      return {
        icon: 'warning',
        title: blocker.unusable.length > 0 ? t("Cursor's CLI cannot be run") : t("Cursor's CLI was not found"),
        text: blocker.isSet
          ? t('Correct the setting cursorAcp.cliPath, or say where it is.')
          : blocker.unusable.length > 0
            ? t('Repair it, install it, or say where it is.')
            : t('Install it, or say where it is. These places were searched:'),
        detail: (blocker.unusable.length > 0 ? blocker.unusable : blocker.searched).join('\n'),
        choices: [
          blocker.isSet
            ? [t('Open Settings'), { type: 'openSettings' }]
            : [t('Install Instructions'), { type: 'openInstallGuide' }],
          [t('Locate…'), { type: 'locateCli' }],
          [t('Retry'), { type: 'retry' }],
        ],
      };
    case 'endpoint':
      return {
        icon: 'shield',
        title: t('Send your credential to this endpoint?'),
        text: t('Your stored key or token has not been used with this server before.'),
        detail: blocker.endpoint,
        choices: [
          [t('Open Settings'), { type: 'openSettings' }],
          [t('Use This Endpoint'), { type: 'approveEndpoint', text: blocker.endpoint }],
          [t('Clear Credentials'), { type: 'clearCredentials' }],
        ],
      };
    case 'loadFailed':
      return {
        icon: 'warning',
        title: t('The agent could not reopen this session'),
        text: t('A new session is given this conversation as context.'),
        detail: blocker.reason,
        choices: [
          [t('Continue in a New Session'), { type: 'continueInNewSession' }],
          [t('Retry'), { type: 'retry' }],
        ],
      };
    case 'modeUnavailable':
      return {
        icon: 'shield',
        title: t('{0} mode is not available', blocker.mode),
        text: t('The agent has started without this mode. In another one it may edit your files.'),
        choices: [
          [t('Retry'), { type: 'retry' }],
          [
            blocker.fallback ? t('Continue in {0} Mode', blocker.fallback) : t("Continue in the Agent's Own Mode"),
            { type: 'continueWithoutMode' },
          ],
        ],
      };
    case 'projectRules':
      return explainProjectRules(blocker);
    case 'signIn':
      return {
        icon: 'account',
        title: blocker.title,
        text: blocker.text,
        detail: blocker.reason,
        choices: blocker.ways.map(({ label, action }) => [label, action]),
      };
  }
}

function explainProjectRules({ rules, denies, paths, broken }: Blocker & { kind: 'projectRules' }): Explanation {
  const without: [string, Action] = [t('Run Without Them'), { type: 'judgeProjectRules', rules, accepted: false }];
  if (broken) {
    return {
      icon: 'shield',
      title: t("This project's permission rules cannot be read"),
      detail: broken.message,
      choices: [
        [t('Open File'), { type: 'openFile', path: broken.path, line: broken.line }],
        [t('Retry'), { type: 'retry' }],
        without,
      ],
    };
  }
  const text = [
    t('Its .cursor/cli.json lets the agent do the following without asking you.'),
    denies.length > 0 && t('Running without these rules also drops its deny rules.'),
  ];
  return {
    icon: 'shield',
    title:
      rules.length === 1 ? t('This project has an allow rule') : t('This project has {0} allow rules', rules.length),
    text: text.filter(Boolean).join(' '),
    detail: rules.map(revealHidden).join('\n'),
    choices: [
      without,
      [t('Accept the Rules'), { type: 'judgeProjectRules', rules, accepted: true }],
      ...paths.map((path): [string, Action] => [
        paths.length === 1 ? t('Open File') : path,
        { type: 'openFile', path },
      ]),
    ],
  };
}

function explainWait(way: 'browser' | 'terminal'): Explanation {
  const title = way === 'terminal' ? t('Finish the sign-in in the terminal') : t('Waiting for you to sign in…');
  return { icon: 'loading', title, choices: [[t('Cancel'), { type: 'cancelSignIn' }]] };
}
