import { lastName } from '../../base/text';
import type { Attachment } from '../transcript/entries';
import { placeOfMention } from './trigger';

/** An attachment goes with its mention. */
export function keptBy(text: string, attachments: Attachment[]): Attachment[] {
  return attachments.filter(({ mention }) => mention === undefined || text.includes(mention));
}

/** Each once. Those that the text mentions take each other's places, so that they come as it has them. */
export function arranged(text: string, chips: Attachment[], implied: Attachment[]): Attachment[] {
  const attachments = joined(chips, implied);
  const placeOf = ({ mention }: Attachment): number => (mention === undefined ? -1 : placeOfMention(text, mention));
  const mentioned = attachments.filter((one) => placeOf(one) >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  return attachments.map((one) => (placeOf(one) >= 0 && mentioned.shift()) || one);
}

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
