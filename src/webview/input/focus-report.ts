import { post } from '../host';
import { focusComposer } from './keyboard';

const FOCUS_STAYS_MS = 250;

/** Tells the host when the user comes to this page, which VS Code does not. */
export function reportFocus(): void {
  let hasToldInput = false;
  const tellInput = (): void => {
    if (!hasToldInput) post({ type: 'focused', byInput: true });
    hasToldInput = true;
  };
  // VS Code also fires `focus` in passing, while it hands the focus from one view to another.
  const tellIfItStays = (): void => {
    setTimeout(() => {
      if (!document.hasFocus() || hasToldInput) return;
      post({ type: 'focused', byInput: false });
      // A frame forgets its focused element, so after a click on the chat's tab the keys would go nowhere.
      if (document.activeElement === document.body && getSelection()?.type !== 'Range') focusComposer();
    }, FOCUS_STAYS_MS);
  };
  for (const type of ['pointerdown', 'keydown']) window.addEventListener(type, tellInput, true);
  window.addEventListener('focus', tellIfItStays);
  window.addEventListener('blur', () => (hasToldInput = false));
  // A page that loads slowly is given the focus before it listens.
  tellIfItStays();
}
