import { t } from '@vscode/l10n';
import type { Handler } from '../../acp/connection';
import { parseParams } from '../../acp/lenient';
import type { PlanEntry, QuestionEntry, ToolEntry } from '../../model/transcript/entries';
import { mergeTodos } from '../../model/transcript/todos';
import type { SessionContext } from '../session/context';
import { askQuestionSchema, createPlanSchema, generateImageSchema, taskSchema, updateTodosSchema } from './schemas';

type Outcome = { outcome: string } & Record<string, unknown>;
type Method = (
  params: unknown,
  session: SessionContext,
  withdrawn?: AbortSignal,
) => Outcome | Promise<Outcome | undefined>;

const methods = new Map<string, Method>([
  ['cursor/create_plan', createPlan],
  ['cursor/ask_question', askQuestion],
  ['cursor/update_todos', updateTodos],
  ['cursor/task', task],
  ['cursor/generate_image', generateImage],
]);

export function handlerFor(name: string, session: SessionContext): Handler | undefined {
  const method = methods.get(name.replace(/^_/, ''));
  if (!method) return undefined;
  // Cursor takes a result that is not nested under `outcome` for a cancellation.
  return (params, withdrawn) =>
    Promise.resolve(method(params, session, withdrawn)).then((outcome) => ({
      outcome: outcome ?? { outcome: 'cancelled' },
    }));
}

function createPlan(params: unknown, session: SessionContext, withdrawn?: AbortSignal): ReturnType<Method> {
  const { toolCallId, name, overview = '', plan: text, todos, phases } = parseParams(createPlanSchema, params);
  const phased = phases.flatMap((phase) => mergeTodos([], phase.todos).map((todo) => ({ ...todo, phase: phase.name })));
  const unphased = mergeTodos([], todos).filter((todo) => !phased.some(({ id }) => id === todo.id));
  const plan: PlanEntry = {
    ...session.placeOf(toolCallId),
    kind: 'plan',
    name: name || t('Plan'),
    overview,
    text,
    todos: [...unphased, ...phased],
    status: 'proposed',
  };
  session.transcript.put(plan);
  return withdrawn ? session.asker.plan(plan, withdrawn) : Promise.resolve(undefined);
}

function askQuestion(params: unknown, session: SessionContext, withdrawn?: AbortSignal): ReturnType<Method> {
  const { toolCallId, title = '', questions } = parseParams(askQuestionSchema, params);
  const question: QuestionEntry = {
    ...session.placeOf(toolCallId),
    kind: 'question',
    title,
    questions: questions.map(({ allowMultiple = false, ...rest }) => ({ ...rest, multiple: allowMultiple })),
    takesOnlyChoices: true,
    status: 'open',
    answers: [],
  };
  session.transcript.put(question);
  return withdrawn ? session.asker.question(question, withdrawn) : Promise.resolve(undefined);
}

function updateTodos(params: unknown, session: SessionContext): Outcome {
  const { todos: changes, merge } = parseParams(updateTodosSchema, params);
  const todos = merge ? session.todos.merge(changes) : session.todos.replace(mergeTodos([], changes));
  return { outcome: 'accepted', todos: todos.map(({ id, content, status }) => ({ id, content, status })) };
}

/** Arrives after the subagent's tool call has ended, and completes that card. */
function task(params: unknown, session: SessionContext): Outcome {
  const { toolCallId, description, prompt, model, agentId, durationMs } = parseParams(taskSchema, params);
  const place = session.placeOf(toolCallId);
  const known = session.transcript.original(place.id);
  const card: ToolEntry =
    known?.kind === 'tool'
      ? known
      : { ...place, kind: 'tool', toolKind: 'other', title: '', status: 'completed', diffs: [], locations: [] };
  session.transcript.put({
    ...card,
    title: description ?? card.title,
    input: prompt ?? card.input,
    subagent: {
      ...card.subagent,
      model: model ?? card.subagent?.model,
      durationMs: durationMs ?? card.subagent?.durationMs,
    },
  });
  return { outcome: 'completed', agentId, durationMs };
}

function generateImage(params: unknown, session: SessionContext): Outcome {
  const { toolCallId, description = '', filePath } = parseParams(generateImageSchema, params);
  session.transcript.put({ ...session.placeOf(toolCallId), kind: 'image', description, path: filePath });
  return filePath ? { outcome: 'generated', filePath } : { outcome: 'rejected', reason: 'No file was named.' };
}
