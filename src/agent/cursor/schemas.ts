import * as z from 'zod';
import { listOf, maybe } from '../../acp/lenient';
import { todoSchema } from '../../model/transcript/entries';

const text = maybe(z.string());
const id = z.union([z.string(), z.number()]).transform(String);

const status = z
  .string()
  .transform((spelling) => spelling.replace(/^TODO_STATUS_/, '').toLowerCase())
  .pipe(todoSchema.shape.status);
const todos = listOf(z.object({ id, content: text, status: maybe(status) }));

export const updateTodosSchema = z.object({ todos, merge: maybe(z.boolean()) });

export const createPlanSchema = z.object({
  toolCallId: text,
  name: text,
  overview: text,
  plan: z.string().catch(''),
  todos: todos.catch([]),
  phases: listOf(z.object({ name: z.string(), todos: todos.catch([]) })).catch([]),
});

export const askQuestionSchema = z.object({
  toolCallId: text,
  title: text,
  questions: listOf(
    z.object({
      id,
      prompt: z.string(),
      options: listOf(z.object({ id, label: z.string(), description: text })).catch([]),
      allowMultiple: maybe(z.boolean()),
    }),
  ),
});

export const taskSchema = z.object({
  toolCallId: text,
  description: text,
  prompt: text,
  model: text,
  agentId: text,
  durationMs: maybe(z.number()),
});

export const generateImageSchema = z.object({ toolCallId: text, description: text, filePath: text });
