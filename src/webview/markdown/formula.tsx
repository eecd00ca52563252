import { signal } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type Temml from 'temml';
import type { Formula } from '../../model/text/formulas';

const MAX_CHARACTERS = 4000;
/** A few macros, or a count of columns, can make a short formula as large as they like. */
const UNBOUNDED = /\\(?:[gex]?def|(?:future)?let|(?:re)?newcommand|providecommand)(?![a-z])|at\*?\}\s*\{[^}]{3}/;
/** These build their argument twice or more, so each one within another multiplies the work. */
const COPYING = /\\(?:cancelto|(?:math)?llap|equilibrium)/;
const MAX_COPYING = 3;
/** A reference is typeset as nothing. */
const REFERENCE = /\\(?:eq)?ref(?![a-z])/;

const temml = signal<typeof Temml | undefined>(undefined);

/** Shows what was written until the typesetter has loaded, and for good if it cannot be typeset. */
export function FormulaView({ tex, isDisplay, written }: Formula & { written: string }): VNode {
  const element = useRef<HTMLSpanElement>(null);
  const typesetter = temml.value;
  useLayoutEffect(() => {
    if (!typesetter) void import('temml').then((loaded) => (temml.value = loaded.default));
    element.current?.replaceChildren((typesetter && typeset(typesetter, { tex, isDisplay })) ?? written);
  }, [typesetter, written]);
  return <span ref={element} class={isDisplay ? 'formula display' : 'formula'} dir="ltr" title={tex.trim()} />;
}

function typeset({ render }: typeof Temml, { tex, isDisplay }: Formula): Element | undefined {
  if (tex.length > MAX_CHARACTERS || UNBOUNDED.test(tex) || REFERENCE.test(tex)) return undefined;
  if (tex.split(COPYING).length - 1 > MAX_COPYING) return undefined;
  const math = document.createElement('span');
  try {
    // To TeX, "50%" would start a comment, and the rest of the line would vanish.
    const escaped = tex.replace(/\\.|%/g, (found) => (found === '%' ? '\\%' : found));
    render(escaped, math, { displayMode: isDisplay, throwOnError: true, trust: false, maxSize: [10, 100] });
  } catch {
    return undefined;
  }
  // Labels, which could name any element of the page.
  for (const part of math.querySelectorAll('[id], [href]'))
    for (const name of ['id', 'href']) part.removeAttribute(name);
  return math;
}
