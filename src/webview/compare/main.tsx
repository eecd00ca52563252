import * as l10n from '@vscode/l10n';
import { render } from 'preact';
import type { CompareAction, Comparison } from '../../model/attempts';
import { ComparisonTable } from './table';

declare function acquireVsCodeApi(): {
  postMessage(action: CompareAction): void;
  setState(state: { group: string }): void;
};

const api = acquireVsCodeApi();
l10n.config({ contents: document.getElementById('translations')?.textContent ?? '{}' });
window.addEventListener('message', ({ data }: MessageEvent<Comparison>) => {
  api.setState({ group: data.group });
  render(<ComparisonTable comparison={data} act={(action) => api.postMessage(action)} />, document.body);
});
api.postMessage({ type: 'ready' });
