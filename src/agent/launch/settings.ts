import { t } from '@vscode/l10n';
import * as z from 'zod';
import { LAUNCH_SETTINGS } from '../../api/ports';
import { Failure } from '../problems';

/** Null removes a variable. */
const environmentSchema = z.record(
  z.string(),
  z.union([z.string(), z.number(), z.boolean(), z.null()]).transform((value) => value?.toString()),
);

const settingsSchema = z.object({
  cliPath: z.string().trim().default(''),
  cliArgs: z.array(z.string()).default([]),
  endpoint: z
    .string()
    .trim()
    .pipe(z.union([z.literal(''), z.url({ protocol: /^https?$/ })]))
    .default(''),
  insecureTls: z.boolean().default(false),
  env: environmentSchema.default({}),
  /** Each is parsed when it is used, so that a faulty one stops no other. */
  agents: z.record(z.string(), z.unknown()).catch({}),
} satisfies Record<(typeof LAUNCH_SETTINGS)[number], z.ZodType>);

export const agentSchema = z.object({
  command: z.string().trim().min(1),
  args: z.array(z.string()).default([]),
  env: environmentSchema.default({}),
});

/** The settings that choose what runs. */
export type LaunchSettings = z.infer<typeof settingsSchema>;

export function parseSettings(values: unknown): LaunchSettings {
  const { data, error } = settingsSchema.safeParse(values);
  if (data) return data;
  const name = `cursorAcp.${String(error.issues[0]?.path[0])}`;
  throw new Failure(t('The setting {0} is not valid.', name), error.issues[0]?.message, 'openSettings');
}

export function parseAgent({ agents }: LaunchSettings, name: string): z.infer<typeof agentSchema> {
  if (!Object.hasOwn(agents, name)) {
    throw new Failure(t('There is no agent named "{0}" in cursorAcp.agents.', name), undefined, 'openSettings');
  }
  const { data, error } = agentSchema.safeParse(agents[name]);
  if (data) return data;
  const text = t('"{0}" in cursorAcp.agents is not valid. It needs a "command", and may have "args" and "env".', name);
  throw new Failure(text, z.prettifyError(error), 'openSettings');
}
