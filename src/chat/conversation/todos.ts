import type { TodoList } from '../../agent/sink';
import type { PlanEntry, Todo } from '../../model/transcript/entries';
import { todosOf } from '../../model/transcript/plan-steps';
import { mergeTodos, replaceTodos, type TodoChange } from '../../model/transcript/todos';
import type { Slice } from '../status-board';
import type { Timeline } from '../timeline';

/** A chat's todos. Those of a plan replace the others only once it is approved. */
export class Todos implements TodoList {
  private proposerId?: string;

  constructor(
    private readonly slice: Slice<'todos'>,
    private readonly timeline: Timeline,
  ) {
    const last = timeline.state.undeferred().findLast(({ kind }) => kind === 'plan');
    // One that the agent has gone on from is no longer a proposal.
    if (last?.kind === 'plan' && slice.value.agreed.length === 0) this.follow(last);
    timeline.onEvent((event) => {
      const plan = 'entry' in event && event.entry.kind === 'plan' && timeline.original(event.entry.id);
      if (plan && plan.kind === 'plan') this.follow(plan);
    });
  }

  replace(todos: Todo[]): readonly Todo[] {
    return this.update((base) => replaceTodos(base, todos));
  }

  merge(changes: TodoChange[]): readonly Todo[] {
    return this.update((base) => mergeTodos(base, changes));
  }

  /** False once the agent has replaced a plan's todos with others. */
  comeFrom(plan: PlanEntry): boolean {
    const contents = new Set(todosOf(plan).map(({ content }) => content));
    const { agreed } = this.slice.value;
    return agreed.length === 0 || agreed.some(({ content }) => contents.has(content));
  }

  /** An item that is under way already keeps its status. */
  adopt(plan: PlanEntry): void {
    if (plan.todos.length === 0) return;
    const known = (todo: Todo): Todo | undefined =>
      this.slice.value.agreed.find(({ id, content }) => id === todo.id && content === todo.content);
    this.slice.set({ agreed: todosOf(plan).map((todo) => known(todo) ?? todo) });
  }

  private follow(plan: PlanEntry): void {
    if (plan.status === 'proposed' && plan.todos.length > 0) {
      this.proposerId = plan.id;
      this.slice.set({ proposed: todosOf(plan) });
    } else if (plan.id === this.proposerId) {
      this.slice.set({ proposed: null });
    }
  }

  /** An agent that does not wait for the answer to its plan has started on it. */
  private update(change: (base: readonly Todo[]) => Todo[]): readonly Todo[] {
    const { agreed, proposed } = this.slice.value;
    const isAwaited = this.timeline.status.decisions.pending.some(({ id }) => id === this.proposerId);
    this.slice.set(isAwaited ? { agreed: change(agreed) } : { agreed: change(proposed ?? agreed), proposed: null });
    return this.slice.value.agreed;
  }
}
