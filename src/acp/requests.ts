// What an agent asks of the client, besides permission.
import { isAbsolute } from 'node:path';
import * as z from 'zod';
import { maybe } from './lenient';

const text = maybe(z.string());
const number = maybe(z.number());
const count = maybe(z.int().nonnegative());
const absolutePath = z.string().refine(isAbsolute, 'The path must be absolute');

export const readFileSchema = z.object({ path: absolutePath, line: count, limit: count });
export const writeFileSchema = z.object({ path: absolutePath, content: z.string() });

/** Not lenient: a command with a part left out is another command. */
export const createTerminalSchema = z.object({
  command: z.string().min(1),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
  cwd: absolutePath.nullish(),
  outputByteLimit: count,
});
export const terminalSchema = z.object({ terminalId: z.string() });

const titledValues = maybe(z.array(z.object({ const: z.string(), title: text, description: text })));
const values = { enum: maybe(z.array(z.string())), oneOf: titledValues, anyOf: titledValues };

const propertySchema = z.object({
  ...values,
  type: text,
  title: text,
  description: text,
  format: text,
  pattern: text,
  default: maybe(z.union([z.string(), z.number(), z.boolean(), z.array(z.string())])),
  minimum: number,
  maximum: number,
  minLength: number,
  maxLength: number,
  minItems: number,
  maxItems: number,
  items: maybe(z.object(values)),
});
export type Property = z.infer<typeof propertySchema>;

export const elicitationSchema = z.object({
  mode: z.literal('form').optional(),
  message: z.string(),
  requestedSchema: z.object({
    properties: z.record(z.string(), propertySchema).default({}),
    required: z.array(z.string()).catch([]),
  }),
});
