import { t } from '@vscode/l10n';
import type { Token } from 'markdown-it';
import { h, type ComponentChild, type VNode } from 'preact';
import { useContext } from 'preact/hooks';
import { formulaOf } from '../../model/text/formulas';
import { linkKind, mayBePath } from '../../model/text/links';
import { textIn, type Block } from '../../model/text/markdown-blocks';
import { splitPaths } from '../../model/text/paths-in-prose';
import { Link } from '../controls/controls';
import { BlockGroup } from './block-group';
import { CodeBlock } from './code-block';
import { FormulaView } from './formula';
import { PathLink } from './path-link';
import { TextHost } from './text-host';
import { useBlocks } from './use-blocks';

const TASK_MARK = /^\[([ xX])\] /;

/** A long text is put in groups, which Preact and the browser skip whole when they are settled or out of sight. */
const GROUP_SIZE = 20;
const END_BLOCKS = 5;
/** A block past either of these is shown as plain text. */
const MAX_BLOCK_TOKENS = 30_000;
const MAX_INLINE_DEPTH = 50;

/** Preact skips a node that it is handed a second time. A full group goes by its last block. */
const renderedBlocks = new WeakMap<Block, ComponentChild>();
const renderedGroups = new WeakMap<Block, VNode>();

/** Builds elements from tokens, so no text of the agent's is ever read as HTML. */
export function Markdown({ text }: { text: string }): VNode {
  const blocks = useBlocks(text);
  const groups: VNode[] = [];
  for (let start = 0; start < blocks.length; start += GROUP_SIZE) {
    const last = blocks[start + GROUP_SIZE - 1];
    const group = (last && renderedGroups.get(last)) ?? (
      <BlockGroup
        blocks={blocks.slice(start, start + GROUP_SIZE)}
        isAtEnd={start + GROUP_SIZE + END_BLOCKS > blocks.length}
        isFull={last !== undefined}
        render={renderBlock}
      />
    );
    if (last) renderedGroups.set(last, group);
    groups.push(group);
  }
  return <div class="markdown">{groups}</div>;
}

function renderBlock(block: Block): ComponentChild {
  const node =
    renderedBlocks.get(block) ?? (isHuge(block) ? <pre class="unbuilt">{textIn(block)}</pre> : toNodes(block)[0]);
  renderedBlocks.set(block, node);
  return node;
}

function isHuge(block: Block): boolean {
  return (
    block.reduce((count, { children }) => count + 1 + (children?.length ?? 0), 0) > MAX_BLOCK_TOKENS ||
    block.some(({ children }) => children?.some(({ level }) => level > MAX_INLINE_DEPTH))
  );
}

function toNodes(tokens: Token[]): ComponentChild[] {
  const outer: { opening: Token; siblings: ComponentChild[] }[] = [];
  let nodes: ComponentChild[] = [];
  tokens.forEach((token, index) => {
    if (token.hidden) return;
    if (token.nesting === 1) {
      outer.push({ opening: token, siblings: nodes });
      nodes = [];
    } else if (token.nesting === -1) {
      const { opening = token, siblings = [] } = outer.pop() ?? {};
      siblings.push(container(opening, nodes));
      nodes = siblings;
    } else if (token.type === 'inline') {
      nodes.push(...inline(token, tokens[index - 2]?.type === 'list_item_open'));
    } else if (outer.some(({ opening }) => opening.tag === 'a')) {
      nodes.push(token.type === 'image' ? t('Image: {0}', token.content) : leaf(token));
    } else {
      nodes.push(...withPathLinks(token));
    }
  });
  return nodes;
}

function inline({ content, children }: Token, startsListItem: boolean): ComponentChild[] {
  const nodes = toNodes(children ?? []);
  const [first, ...rest] = nodes;
  const mark = startsListItem ? TASK_MARK.exec(content)?.[1] : undefined;
  if (mark === undefined || typeof first !== 'string') return nodes;
  const done = mark !== ' ';
  const box = <input class="task" type="checkbox" checked={done} disabled aria-label={done ? t('Done') : t('To do')} />;
  return [box, first.replace(TASK_MARK, ''), ...rest];
}

function container(opening: Token, children: ComponentChild[]): ComponentChild {
  const attribute = (name: string): string | undefined => opening.attrGet(name)?.toString();
  if (opening.tag === 'a') return <MarkdownLink href={attribute('href') ?? ''}>{children}</MarkdownLink>;
  const dir = opening.block && opening.level === 0 ? 'auto' : undefined;
  const element = h(opening.tag, { start: attribute('start'), style: attribute('style'), dir }, children);
  return opening.tag === 'table' ? <div class="table">{element}</div> : element;
}

function withPathLinks(token: Token): ComponentChild[] {
  const { type, content } = token;
  if (type === 'code_inline' && mayBePath(content))
    return [<PathLink href={content} linked={leaf(token)} otherwise={leaf(token)} />];
  if (type !== 'text') return [leaf(token)];
  return splitPaths(content).map((part) =>
    typeof part === 'string' ? part : <PathLink href={part.href} linked={part.label} otherwise={part.written} />,
  );
}

function leaf(token: Token): ComponentChild {
  switch (token.type) {
    case 'fence':
    case 'code_block':
      return <CodeBlock token={token} />;
    case 'formula':
      return <FormulaView {...formulaOf(token)} written={token.content} />;
    case 'code_inline':
      return <code>{token.content}</code>;
    case 'verbatim':
      return <span class="unbuilt">{token.content}</span>;
    case 'softbreak':
    case 'hardbreak':
      return <br />;
    case 'hr':
      return <hr />;
    case 'image': {
      // Loading it would tell its host that the answer was read, and whatever else the address holds.
      const source = token.attrGet('src')?.toString() ?? '';
      return <MarkdownLink href={source}>{t('Image: {0}', token.content || source.slice(0, 80))}</MarkdownLink>;
    }
    default:
      return token.content;
  }
}

function MarkdownLink({ href, children }: { href: string; children: ComponentChild }): VNode {
  const chat = useContext(TextHost);
  if (!chat || !linkKind(href)) return <span>{children}</span>;
  return (
    <Link title={href} onOpen={() => chat.act({ type: 'openLink', text: href })}>
      {children}
    </Link>
  );
}
