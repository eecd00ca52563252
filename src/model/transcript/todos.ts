import type { Todo } from './entries';

/** Cursor's updates name no phase, so an item keeps the one that its plan gave it. */
export function replaceTodos(current: readonly Todo[], next: readonly Todo[]): Todo[] {
  const phases = new Map(current.map((todo) => [todo.content, todo.phase]));
  return next.map((todo) => ({ ...todo, phase: todo.phase ?? phases.get(todo.content) }));
}

export type TodoChange = Pick<Todo, 'id'> & Partial<Todo>;

export function mergeTodos(current: readonly Todo[], changes: readonly TodoChange[]): Todo[] {
  const merged = new Map(current.map((todo) => [todo.id, todo]));
  for (const { id, content, status } of changes) {
    const known = merged.get(id);
    merged.set(id, {
      ...known,
      id,
      content: content || (known?.content ?? id),
      status: status ?? known?.status ?? 'pending',
    });
  }
  return [...merged.values()];
}

/** "3/7". A cancelled item is no longer part of the work. */
export function todoProgress(todos: readonly Todo[]): string {
  const wanted = todos.filter((todo) => todo.status !== 'cancelled');
  return `${wanted.filter((todo) => todo.status === 'completed').length}/${wanted.length}`;
}

export function groupByPhase(todos: readonly Todo[]): [phase: string | undefined, todos: Todo[]][] {
  const phases = new Set(todos.map((todo) => todo.phase));
  return [...phases].map((phase) => [phase, todos.filter((todo) => todo.phase === phase)]);
}
