import type * as acp from '@agentclientprotocol/sdk';
import * as z from 'zod';
import { listOf, maybe } from './lenient';
import { configOptionsSchema } from './updates';

export const PROTOCOL_VERSION = 1;

/** The requests that we send. */
export interface Params {
  initialize: acp.InitializeRequest;
  authenticate: acp.AuthenticateRequest;
  logout: acp.LogoutRequest;
  'auth/status': acp.AuthStatusRequest;
  'session/new': acp.NewSessionRequest;
  'session/load': acp.LoadSessionRequest;
  'session/resume': acp.ResumeSessionRequest;
  'session/close': acp.CloseSessionRequest;
  'session/delete': acp.DeleteSessionRequest;
  'session/list': acp.ListSessionsRequest;
  'session/prompt': acp.PromptRequest;
  'session/set_title': acp.SetSessionTitleRequest;
  'session/set_mode': acp.SetSessionModeRequest;
  'session/set_config_option': acp.SetSessionConfigOptionRequest;
  'session/set_model': { sessionId: string; modelId: string };
}

export interface Notifications {
  'session/cancel': acp.CancelNotification;
}

const text = maybe(z.string());
const flag = maybe(z.boolean());
const offer = maybe(z.object({}));

const sessionSettingsSchema = z.object({
  configOptions: maybe(configOptionsSchema),
  modes: maybe(
    z.object({
      currentModeId: z.string(),
      availableModes: listOf(z.object({ id: z.string(), name: text, description: text })),
    }),
  ),
  models: maybe(
    z.object({
      currentModelId: z.string(),
      availableModels: listOf(z.object({ modelId: z.string(), name: text, description: text })),
    }),
  ),
});
export type SessionSettings = z.infer<typeof sessionSettingsSchema>;

/** An account's name, address and organization are not taken, so that no report can hold them. */
export const authStatusSchema = z
  .object({ state: text, accounts: listOf(z.object({ label: z.string(), active: flag })).catch([]) })
  .catch({ accounts: [] });
export type AuthStatus = z.infer<typeof authStatusSchema>;

export const results = {
  initialize: z.object({
    protocolVersion: z.number(),
    agentInfo: maybe(z.object({ name: z.string() })),
    agentCapabilities: maybe(
      z.object({
        loadSession: flag,
        sessionCapabilities: maybe(
          z.object({
            list: offer,
            resume: offer,
            close: offer,
            delete: offer,
            title: offer,
            additionalDirectories: offer,
          }),
        ),
        auth: maybe(z.object({ logout: offer, status: offer })),
        mcpCapabilities: maybe(z.object({ http: flag })),
        promptCapabilities: maybe(z.object({ image: flag, embeddedContext: flag })),
      }),
    ),
    authMethods: listOf(
      z.object({
        id: z.string(),
        name: text,
        type: text,
        args: maybe(z.array(z.string())),
        env: maybe(z.record(z.string(), z.string())),
      }),
    ).catch([]),
  }),
  authenticate: z.unknown(),
  logout: z.unknown(),
  'auth/status': authStatusSchema,
  'session/new': sessionSettingsSchema.extend({ sessionId: z.string() }),
  'session/load': sessionSettingsSchema.catch({}),
  'session/resume': sessionSettingsSchema.catch({}),
  'session/close': z.unknown(),
  'session/delete': z.unknown(),
  'session/list': z.object({
    sessions: listOf(
      z.object({
        sessionId: z.string(),
        title: text,
        updatedAt: maybe(z.union([z.string(), z.number()]).pipe(z.coerce.date())),
      }),
    ),
    nextCursor: text,
  }),
  'session/prompt': z.object({ stopReason: text }).catch({}),
  'session/set_title': z.object({ title: text }).catch({}),
  'session/set_mode': z.unknown(),
  'session/set_config_option': sessionSettingsSchema.catch({}),
  'session/set_model': z.unknown(),
} satisfies Record<keyof Params, z.ZodType>;

export type Result<M extends keyof Params> = z.infer<(typeof results)[M]>;
