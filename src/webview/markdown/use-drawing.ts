import { signal } from '@preact/signals';
import { useEffect, useState } from 'preact/hooks';
import { BoundedWorker } from './bounded-worker';
import type { DiagramRequest, Drawing } from './worker-messages';

const MAX_CHARACTERS = 10_000;
const REMEMBERED = 30;
const SERIES = ['blue', 'green', 'orange', 'purple', 'red', 'yellow'];

const worker = new BoundedWorker<DiagramRequest, Drawing>(() => import('./diagram-worker?source'));
/** By source, so that a row which scrolls back into view keeps its height. */
const drawings = new Map<string, Drawing | undefined>();
const themeChanges = signal(0);
new MutationObserver(() => {
  drawings.clear();
  themeChanges.value++;
}).observe(document.documentElement, { attributeFilter: ['style'] });

/** Undefined until a Mermaid diagram is drawn, and for one that is broken, too large or too slow. */
export function useDrawing(code: string | undefined): Drawing | undefined {
  const [drawing, setDrawing] = useState(() => drawings.get(code ?? ''));
  useEffect(() => {
    if (code === undefined || code.length > MAX_CHARACTERS || drawings.has(code)) {
      setDrawing(drawings.get(code ?? ''));
      return undefined;
    }
    const unwanted = new AbortController();
    void worker.ask({ code, themeVariables: themeVariables() }, unwanted.signal).then((result) => {
      if (unwanted.signal.aborted) return;
      drawings.set(code, result);
      for (const old of [...drawings.keys()].slice(0, -REMEMBERED)) drawings.delete(old);
      setDrawing(result);
    });
    return () => unwanted.abort();
  }, [code, themeChanges.value]);
  return drawing;
}

function themeVariables(): DiagramRequest['themeVariables'] {
  const style = getComputedStyle(document.body);
  const colour = (name: string): string => style.getPropertyValue(name).trim();
  const [background, text] = [colour('--vscode-editor-background'), colour('--vscode-editor-foreground')];
  const [fill, line] = [colour('--vscode-editorWidget-background'), colour('--vscode-descriptionForeground')];
  const border = colour('--vscode-focusBorder');
  const each = (names: string, value: string): string[][] => names.split(' ').map((name) => [name, value]);
  const pairs = [
    ...each('background edgeLabelBackground clusterBkg tertiaryColor', background),
    ...each('primaryColor secondaryColor noteBkgColor', fill),
    ...each('textColor primaryTextColor secondaryTextColor tertiaryTextColor nodeTextColor noteTextColor', text),
    ...each('lineColor secondaryBorderColor tertiaryBorderColor noteBorderColor', line),
    ...each('primaryBorderColor', border),
    ...each('sequenceNumberColor pieSectionTextColor', background),
    ...SERIES.flatMap((name, nth) => each(`pie${nth + 1} git${nth} cScale${nth}`, colour(`--vscode-charts-${name}`))),
  ];
  const darkMode = !document.body.matches('.vscode-light, .vscode-high-contrast-light');
  return { ...(Object.fromEntries(pairs.filter(([, value]) => value)) as object), darkMode, fontSize: '13px' };
}
