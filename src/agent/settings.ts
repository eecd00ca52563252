import { t } from '@vscode/l10n';
import * as z from 'zod';
import { Failure } from './problems';

/** The built-in agent's name, in settings and in stored chats. */
export const CURSOR = 'Cursor';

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
  agents: z
    .record(
      z.string(),
      z.object({
        command: z.string().trim().min(1),
        args: z.array(z.string()).default([]),
        env: environmentSchema.default({}),
      }),
    )
    .default({}),
});

/** The settings that choose what runs. */
export type LaunchSettings = z.infer<typeof settingsSchema>;

export const launchSettingNames = Object.keys(settingsSchema.shape);

export function parseSettings(values: unknown): LaunchSettings {
  const { data, error } = settingsSchema.safeParse(values);
  if (data) return data;
  const name = `cursorAcp.${String(error.issues[0]?.path[0])}`;
  throw new Failure(t('The setting {0} is not valid.', name), z.prettifyError(error), 'openSettings');
}
