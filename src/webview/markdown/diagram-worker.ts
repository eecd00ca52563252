import mermaid from 'mermaid';
import type { DiagramRequest } from './worker-messages';

// Answers with a drawing, or with undefined for a diagram that is broken.
addEventListener('message', ({ data: { code, themeVariables } }: MessageEvent<DiagramRequest>) => {
  mermaid.initialize({ securityLevel: 'strict', theme: 'base', themeVariables, maxEdges: 500 });
  mermaid.render('diagram', code).then(
    ({ svg, width, height }) => postMessage({ svg, width, height }),
    () => postMessage(undefined),
  );
});
