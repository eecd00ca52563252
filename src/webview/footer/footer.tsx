import type { VNode } from 'preact';
import { Banners } from './banners';
import { BlockerPanel } from './blocker';
import { Composer } from './composer';
import { Queue } from './queue';

export function Footer(): VNode {
  return (
    <footer>
      <div class="above-composer">
        <BlockerPanel />
        <Banners />
        <Queue />
      </div>
      <Composer />
    </footer>
  );
}
