import { lastName } from '../../base/text';
import type { Attachment } from '../transcript/entries';

export function joined(first: Attachment[], second: Attachment[]): Attachment[] {
  return second.reduce((all, next) => (all.some((other) => isSame(other, next)) ? all : [...all, next]), first);
}

export function isSame(a: Attachment, b: Attachment): boolean {
  if (a.kind === 'text' && b.kind === 'text' && (a.source ?? b.source)) return a.source === b.source;
  if (a.kind === 'text' && b.kind === 'text' && a.text !== b.text) return false;
  return a.kind === b.kind && a.path === b.path && (a.kind !== 'text' || a.label === b.label);
}

export function textAttachment(label: string, text: string): Attachment & { kind: 'text' } {
  return { id: crypto.randomUUID(), kind: 'text', label, text };
}

export function linkAttachment(kind: 'file' | 'folder', path: string): Attachment {
  return { id: crypto.randomUUID(), kind, label: lastName(path), path };
}
