import { ErrorCodes, ResponseError } from 'vscode-jsonrpc/node';
import * as z from 'zod';
import { errorMessage } from '../base/text';

const AUTH_REQUIRED = -32000;
const NOT_FOUND = -32002;
const CANCELLED = -32800;

const GENERIC =
  /^(internal error|server error|invalid (params|request)|resource not found|authentication required)?\.?$/i;
/** Some agents use the code for a sign-in for any refusal of their service. Signing in would not help with these. */
const ABOUT_ALLOWANCE =
  /quota|billing|payment|credit|balance|(rate|usage|spend\w*)[ _-]?limit|limit (reached|exceeded)|upgrade/i;

/** `error.message` is usually generic; agents put the real reason in `data`, in one of these shapes. */
const reasonSchema: z.ZodType<string> = z.lazy(() =>
  z.union([
    z.string(),
    z.object({ error: reasonSchema }).transform((data) => data.error),
    z.object({ message: z.string() }).transform((data) => data.message),
    z.object({ details: z.string() }).transform((data) => data.details),
    z.object({ error: z.looseObject({}) }).transform((data) => JSON.stringify(data.error)),
    z
      .array(z.object({ message: z.string(), path: z.array(z.coerce.string()).catch([]) }))
      .transform((issues) => issues.map(({ path, message }) => [...path, message].join(': ')).join('\n')),
  ]),
);

export function reasonOf(error: unknown): string {
  if (error instanceof z.ZodError) return z.prettifyError(error);
  const message = errorMessage(error);
  const reason = error instanceof ResponseError ? reasonSchema.safeParse(error.data).data : undefined;
  if (!reason || message.includes(reason)) return message;
  return GENERIC.test(message) || reason.includes(message) ? reason : `${message}\n${reason}`;
}

export function isAuthRequired(error: unknown): boolean {
  return error instanceof ResponseError && error.code === AUTH_REQUIRED && !ABOUT_ALLOWANCE.test(reasonOf(error));
}

/** The agent itself refused, as opposed to the connection having ended. */
export function isRefusal(error: unknown): boolean {
  return error instanceof ResponseError && error.code !== ErrorCodes.PendingResponseRejected;
}

export function invalidParams(reason: string): Error {
  return new ResponseError(ErrorCodes.InvalidParams, reason);
}

export function notFound(what: string): Error {
  return new ResponseError(NOT_FOUND, `Resource not found: ${what}`);
}

/** Unlike any other exception, reaches the agent with no preamble. */
export function refused(reason: string): Error {
  return new ResponseError(ErrorCodes.InternalError, reason);
}

export function withdrawnError(): Error {
  return new ResponseError(CANCELLED, 'Request cancelled');
}
