import { ErrorCodes, ResponseError } from 'vscode-jsonrpc/node';
import * as z from 'zod';
import { errorMessage } from '../base/text';

const AUTH_REQUIRED = -32000;
const NOT_FOUND = -32002;
const CANCELLED = -32800;

/** `error.message` is usually generic; agents put the real reason in `data`, in one of these shapes. */
const reasonSchema = z.union([
  z.string(),
  z.object({ message: z.string() }).transform((data) => data.message),
  z.object({ details: z.string() }).transform((data) => data.details),
  z
    .array(z.object({ message: z.string(), path: z.array(z.coerce.string()).catch([]) }))
    .transform((issues) => issues.map(({ path, message }) => [...path, message].join(': ')).join('\n')),
]);

export function reasonOf(error: unknown): string {
  if (error instanceof z.ZodError) return z.prettifyError(error);
  return (error instanceof ResponseError && reasonSchema.safeParse(error.data).data) || errorMessage(error);
}

export function isAuthRequired(error: unknown): boolean {
  return error instanceof ResponseError && error.code === AUTH_REQUIRED;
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
