import * as z from 'zod';

const MAX_LISTED = 500;

/** An error or a warning of the editor's. Lines and columns count from 1. */
export const problemSchema = z.object({
  path: z.string(),
  line: z.number(),
  column: z.number(),
  level: z.enum(['error', 'warning', 'information']),
  message: z.string(),
  checker: z.string().optional(),
});
export type Problem = z.infer<typeof problemSchema>;

/** For an agent: as a compiler lists them, errors first. */
export function problemsText(
  problems: readonly Problem[],
  nameOf: (path: string) => string,
  limit = MAX_LISTED,
): string {
  const lines = problems
    .toSorted((a, b) => Number(a.level !== 'error') - Number(b.level !== 'error'))
    .slice(0, limit)
    .map(
      ({ path, line, column, level, message, checker }) =>
        `${nameOf(path)}:${line}:${column}: ${level}: ${message}${checker ? ` (${checker})` : ''}`,
    );
  return [...lines, ...(problems.length > limit ? [`… and ${problems.length - limit} more`] : [])].join('\n');
}
