import highlighter from 'highlight.js/lib/common';
import dockerfile from 'highlight.js/lib/languages/dockerfile';
import powershell from 'highlight.js/lib/languages/powershell';

highlighter.registerLanguage('dockerfile', dockerfile);
highlighter.registerLanguage('powershell', powershell);

/** The code as escaped HTML, or undefined for a language that is not known. */
export function highlight(code: string, language: string): string | undefined {
  return highlighter.getLanguage(language) && highlighter.highlight(code, { language, ignoreIllegals: true }).value;
}
