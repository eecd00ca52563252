import highlighter from 'highlight.js/lib/common';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import powershell from 'highlight.js/lib/languages/powershell';
import type { Snippet } from './worker-messages';

highlighter.registerLanguage('dockerfile', dockerfile);
highlighter.registerLanguage('powershell', powershell);

// Answers with escaped HTML, or with undefined for a language that is not known.
addEventListener('message', ({ data: { code, language } }: MessageEvent<Snippet>) => {
  postMessage(
    highlighter.getLanguage(language) && highlighter.highlight(code, { language, ignoreIllegals: true }).value,
  );
});
