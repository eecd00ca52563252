import { parse } from 'jsonc-parser';
import * as z from 'zod';

/** Undefined for text that is not JSON, or not of this shape. */
export function parseJson<T>(schema: z.ZodType<T>, text: string): T | undefined {
  try {
    return schema.parse(JSON.parse(text));
  } catch {
    return undefined;
  }
}

/** What can be made out of JSON that is cut off or has wrong characters in it. */
export function salvageJson(text: string): unknown {
  return parse(text);
}

/** A list without its items that do not parse. */
export function whateverParses<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z
    .array(z.unknown())
    .catch([])
    .transform((items) => items.flatMap((one) => item.safeParse(one).data ?? []));
}
