// What a reviewer is asked for, and how its answer is read. The request is for an agent, and so is not translated.
import * as z from 'zod';
import { parseJson } from '../../base/json';
import { SEVERITIES } from '../status/status';

/** A quotation that stands in several places counts only this near to the line that was named. */
const NEAR_LINES = 3;
/** A shorter part of a line could be of any. */
const MIN_PART_LENGTH = 8;

export const REVIEW_REQUEST = `Review the attached changes. Read the files around them as you need, and change nothing.

Report only faults that these changes bring in, whose trigger you can name, and that their author would fix. An empty list is a good answer.

End with one JSON code block of this form:

\`\`\`json
{ "findings": [{ "severity": "high, medium or low", "path": "src/a.js", "line": 12, "quote": "that line, exactly as the file has it now", "title": "What is wrong", "body": "When it goes wrong, and what to do" }] }
\`\`\``;

const findingSchema = z.object({
  severity: z
    .string()
    .toLowerCase()
    .overwrite((word) => word.replace(/^(critical|blocker)$/, 'high'))
    .pipe(z.enum(SEVERITIES))
    .catch('medium'),
  path: z.string().catch(''),
  line: z.coerce.number().int().catch(0),
  quote: z.string().catch(''),
  title: z.string().catch(''),
  body: z.string().catch(''),
});
export type Finding = z.infer<typeof findingSchema>;

const answerSchema = z.object({ findings: z.array(z.unknown()) });

/** The worst first. Undefined for an answer that holds no list of findings, which is no pass. */
export function findingsIn(answer: string): Finding[] | undefined {
  const blocks = [...answer.matchAll(/^ *(`{3,}).*\n([^]*?)\n *\1 *$/gm)];
  const listAt = answer.lastIndexOf('"findings"');
  const bare = answer.slice(answer.lastIndexOf('{', listAt), answer.lastIndexOf('}') + 1);
  // Only the last list counts: an earlier one may be the example, or a thought that was dropped.
  const last =
    blocks.findLast(({ 0: block, index }) => index + block.length > listAt && block.includes('"findings"'))?.[2] ??
    bare;
  const items = parseJson(answerSchema, last)?.findings;
  // An empty list is no pass after one that had findings, nor in the middle of a sentence.
  const standsAlone = /(?:^|\n)[ \t]*$/.test(answer.slice(0, answer.lastIndexOf(last)));
  if (items?.length === 0 && (!standsAlone || /"findings"\s*:\s*\[\s*[^\s\]]/.test(answer))) return undefined;
  return items?.map(toFinding).sort((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity));
}

/** One that has another shape keeps all that it says. */
function toFinding(item: unknown): Finding {
  const finding = findingSchema.safeParse(item).data ?? findingSchema.parse({});
  if (!finding.title && !finding.body) return { ...finding, body: JSON.stringify(item) };
  const others = Object.entries(item as object).filter(([name]) => !(name in finding));
  const rows = others.map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return { ...finding, body: [finding.body, ...rows].filter(Boolean).join('\n\n') };
}

/** The line that holds a finding's quotation, counted from 1. The number that it gives only chooses among several. */
export function lineOf({ quote, line }: Finding, lines: string[]): number | undefined {
  const quoted = quote.split('\n').find((one) => one.trim()) ?? '';
  // A reviewer can quote from the diff, with its sign.
  for (const wanted of [quoted.trim(), quoted.replace(/^\+/, '').trim()].filter(Boolean)) {
    const holds = (text: string): boolean =>
      text.trim() === wanted || (wanted.length >= MIN_PART_LENGTH && text.includes(wanted));
    const [nearest, other] = lines
      .flatMap((text, index) => (holds(text) ? index + 1 : []))
      .sort((a, b) => Math.abs(a - line) - Math.abs(b - line));
    if (nearest !== undefined)
      return other === undefined || Math.abs(nearest - line) <= NEAR_LINES ? nearest : undefined;
  }
  return undefined;
}
