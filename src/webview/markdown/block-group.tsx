import type { ComponentChild, VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { textIn, type Block } from '../../model/text/markdown-blocks';

interface Props {
  blocks: Block[];
  isAtEnd: boolean;
  isFull: boolean;
  render: (block: Block) => ComponentChild;
}

/** Plain text, which can be found and copied, until it first comes near the view. */
export function BlockGroup({ blocks, isAtEnd, isFull, render }: Props): VNode {
  const element = useRef<HTMLDivElement>(null);
  const [isBuilt, setIsBuilt] = useState(isAtEnd);
  useLayoutEffect(() => {
    const group = element.current;
    if (!group || !isFull) return undefined;
    const build = (event: Event): void => {
      if (!(event as ContentVisibilityAutoStateChangeEvent).skipped) setIsBuilt(true);
    };
    const resizes = keepViewSteady(group);
    group.addEventListener('contentvisibilityautostatechange', build);
    return () => {
      group.removeEventListener('contentvisibilityautostatechange', build);
      resizes.disconnect();
    };
  }, [isFull]);
  return (
    <div ref={element} class={isFull ? 'blocks full' : 'blocks'}>
      {isBuilt || isAtEnd ? blocks.map(render) : <pre class="unbuilt">{textIn(blocks.flat())}</pre>}
    </div>
  );
}

/** The list makes up for whole rows that change size above the view, but not for a part of one. */
function keepViewSteady(group: HTMLElement): ResizeObserver {
  let height: number | undefined;
  const resizes = new ResizeObserver(() => {
    const scroller = group.closest('.scroller');
    const box = group.getBoundingClientRect();
    const growth = box.height - (height ?? box.height);
    height = box.height;
    if (!scroller || growth === 0) return;
    const { top } = scroller.getBoundingClientRect();
    const rowEnd = group.closest('.row')?.getBoundingClientRect().bottom ?? top;
    if (box.bottom - growth <= top && rowEnd - growth > top) scroller.scrollTop += growth;
  });
  resizes.observe(group);
  return resizes;
}
