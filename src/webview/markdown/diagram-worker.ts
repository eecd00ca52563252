import mermaid from 'mermaid';
import type { DiagramRequest } from './worker-messages';

/** The page itself has to read the picture, and two lines of source can make one that holds it up for seconds. */
const MAX_SVG_CHARACTERS = 500_000;
const MAX_HEIGHT_PIXELS = 20_000;

// Answers with a drawing, or with undefined for a diagram that is broken or too large.
addEventListener('message', ({ data: { code, themeVariables } }: MessageEvent<DiagramRequest>) => {
  mermaid.initialize({ securityLevel: 'strict', theme: 'base', themeVariables, maxEdges: 500 });
  mermaid.render('diagram', code).then(
    ({ svg, width, height }) =>
      postMessage(svg.length <= MAX_SVG_CHARACTERS && height <= MAX_HEIGHT_PIXELS ? { svg, width, height } : undefined),
    () => postMessage(undefined),
  );
});
