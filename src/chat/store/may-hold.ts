import { join } from 'node:path';
import { parseJson } from '../../base/json';
import { readIfPresent } from '../../files/private-files';
import { patternFor } from '../../model/text/search';
import { FILES, lineSchema } from './format';

const STREAMED = /^\{"append":|"kind":"(?:answer|thought|user)"/;

/** Looks for words in a stored chat's JSON as it is, which may also find them in a key. */
export async function mayHold(folder: string, words: string[]): Promise<boolean> {
  const files = await Promise.all(
    [FILES.transcript, FILES.state, FILES.meta].map((name) => readIfPresent(join(folder, name))),
  );
  const isIn = (texts: string[], word: string): boolean => texts.some((text) => patternFor(word).test(text));
  const lacking = words.filter((word) => !isIn(files, JSON.stringify(word).slice(1, -1)));
  const [transcript = ''] = files;
  if (lacking.length === 0 || !transcript.includes('\n{"append":')) return lacking.length === 0;
  const streamed = streamedTexts(transcript);
  return lacking.every((word) => isIn(streamed, word));
}

/** An answer, or a request that the agent replays, is stored in pieces, and a word can span two. */
function streamedTexts(transcript: string): string[] {
  const texts = new Map<string, string>();
  for (const json of transcript.split('\n').filter((one) => STREAMED.test(one))) {
    const line = parseJson(lineSchema, json);
    if (line && 'append' in line) texts.set(line.append, (texts.get(line.append) ?? '') + line.text);
    else if (line && 'text' in line.put) texts.set(line.put.id, line.put.text);
  }
  return [...texts.values()];
}
