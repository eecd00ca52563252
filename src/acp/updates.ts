import * as z from 'zod';
import { listOf, maybe } from './lenient';

const text = maybe(z.string());

const contentBlockSchema = z.object({
  type: z.string(),
  text,
  uri: text,
  data: text,
  mimeType: text,
  resource: maybe(z.object({ uri: text, text, blob: text, mimeType: text })),
});
export type ContentBlock = z.infer<typeof contentBlockSchema>;

const diffSchema = z.object({ type: z.literal('diff'), path: z.string(), oldText: text, newText: z.string() });
export type Diff = z.infer<typeof diffSchema>;

const toolCallSchema = z.object({
  toolCallId: z.string(),
  title: text,
  kind: text,
  status: text,
  content: maybe(
    listOf(
      z.discriminatedUnion('type', [
        diffSchema,
        z.object({ type: z.literal('content'), content: contentBlockSchema }),
        z.object({ type: z.literal('terminal'), terminalId: z.string() }),
      ]),
    ),
  ),
  locations: maybe(listOf(z.object({ path: z.string(), line: maybe(z.int().positive()) }))),
  rawInput: z.unknown().optional(),
  rawOutput: z.unknown().optional(),
});
export type ToolCall = z.infer<typeof toolCallSchema>;

const choiceSchema = z.object({ value: z.string(), name: text, description: text });

export const configOptionsSchema = listOf(
  z
    .object({
      id: z.string(),
      name: text,
      category: text,
    })
    .and(
      z.union([
        z.object({
          currentValue: z.string(),
          options: listOf(z.union([choiceSchema, z.object({ name: text, options: listOf(choiceSchema) })])),
        }),
        z.object({ type: z.literal('boolean'), currentValue: z.boolean() }),
      ]),
    ),
);
export type WireConfigOption = z.infer<typeof configOptionsSchema>[number];

const updateSchema = z.discriminatedUnion('sessionUpdate', [
  z.object({
    sessionUpdate: z.enum(['agent_message_chunk', 'agent_thought_chunk', 'user_message_chunk']),
    content: contentBlockSchema,
    messageId: text,
  }),
  toolCallSchema.extend({ sessionUpdate: z.enum(['tool_call', 'tool_call_update']) }),
  z.object({
    sessionUpdate: z.literal('plan'),
    entries: listOf(
      z.object({
        content: z.string(),
        status: z.enum(['pending', 'in_progress', 'completed', 'cancelled']).catch('pending'),
      }),
    ),
  }),
  z.object({
    sessionUpdate: z.literal('available_commands_update'),
    availableCommands: listOf(z.object({ name: z.string(), description: z.string().catch('') })),
  }),
  z.object({ sessionUpdate: z.literal('current_mode_update'), currentModeId: z.string() }),
  z.object({ sessionUpdate: z.literal('config_option_update'), configOptions: configOptionsSchema }),
  z.object({ sessionUpdate: z.literal('session_info_update'), title: text }),
  z.object({
    sessionUpdate: z.literal('usage_update'),
    used: z.number(),
    size: z.number(),
    cost: maybe(z.object({ amount: z.number(), currency: z.string() })),
  }),
]);
export type Update = z.infer<typeof updateSchema>;

export const sessionUpdateSchema = z.object({ sessionId: text, update: updateSchema });

export const permissionRequestSchema = z.object({
  sessionId: text,
  toolCall: toolCallSchema,
  options: listOf(z.object({ optionId: z.string(), name: text, kind: z.string().catch('') })).refine(
    (options) => options.length > 0,
    'No options',
  ),
});
export type PermissionRequest = z.infer<typeof permissionRequestSchema>;
