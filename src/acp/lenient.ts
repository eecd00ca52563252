import * as z from 'zod';
import { invalidParams } from './errors';

/** A field that counts as absent when it is missing, null or of the wrong type. */
export function maybe<T extends z.ZodType>(schema: T): z.ZodCatch<z.ZodOptional<T>> {
  return schema.optional().catch(undefined);
}

/** A list that keeps the items it understands. */
export function listOf<T>(item: z.ZodType<T>): z.ZodType<T[]> {
  return z.array(z.unknown()).transform((items) =>
    items.flatMap((value) => {
      const parsed = item.safeParse(value);
      return parsed.success ? [parsed.data] : [];
    }),
  );
}

/** Params that cannot be understood earn the agent an error rather than silence. */
export function parseParams<T>(schema: z.ZodType<T>, params: unknown): T {
  const parsed = schema.safeParse(params);
  if (!parsed.success) throw invalidParams(z.prettifyError(parsed.error));
  return parsed.data;
}
