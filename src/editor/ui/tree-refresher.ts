import * as vscode from 'vscode';

const LOADING_MS = 1000;

/**
 * Tells a tree to read its rows again, when they have changed. VS Code keeps what a load returns even if a refresh
 * overtook it, which leaves rows stale or a group empty, so a refresh that may have done so is repeated.
 */
export class TreeRefresher implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly event = this.changed.event;
  private shown = '';
  private owner?: object;
  private loadedAt = -Infinity;
  private repeat?: NodeJS.Timeout;

  noteLoad(): void {
    this.loadedAt = performance.now();
  }

  /** `content` is all that the rows depend on, apart from an `owner` that they refer to. */
  show(content: unknown, owner?: object): void {
    const json = JSON.stringify(content);
    if (json === this.shown && owner === this.owner) return;
    this.shown = json;
    this.owner = owner;
    if (this.repeat || performance.now() - this.loadedAt < LOADING_MS) {
      clearTimeout(this.repeat);
      this.repeat = setTimeout(() => {
        this.repeat = undefined;
        this.changed.fire();
      }, LOADING_MS);
    }
    this.changed.fire();
  }

  dispose(): void {
    clearTimeout(this.repeat);
    this.changed.dispose();
  }
}
