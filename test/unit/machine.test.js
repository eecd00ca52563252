const assert = require('node:assert/strict');
const fc = require('fast-check');
const { transition } = require('../../src/chat/conversation/machine');
const { isBusy } = require('../../src/model/status/status');
const { SEED } = require('../support/properties');

const SIGN_IN = { kind: 'signIn', title: '', ways: [] };
const failure = (kind, remedy) => ({ kind, notice: { level: 'error', text: '', remedy }, noticeId: 'notice' });

/** A user and an agent around the machine. It keeps its own account of what became of each message. */
class World {
  /** By id, in the order of writing. `ahead` are the earlier ones that the user has let it overtake. */
  messages = new Map();
  count = 0;

  constructor(awaitsHistory) {
    this.state = { phase: 'idle', queue: { next: [], paused: [] }, connecting: false, awaitsHistory };
  }

  get queued() {
    return [...this.state.queue.next, ...this.state.queue.paused];
  }

  dispatch(type, rest) {
    const [state, effects] = transition(deepFreeze(this.state), { type, ...rest });
    this.state = state;
    for (const effect of effects) this[effect.type]?.(effect, type);
    this.check();
  }

  check() {
    const { state, turn } = this;
    const { next, paused, editingId, build } = state.queue;
    assert.equal(isBusy(state), turn !== undefined);
    assert.equal(state.connecting, this.isConnecting === true);
    assert.equal(editingId, this.editingId);
    const waiting = [...this.messages].filter(([, { fate }]) => fate === 'queued').map(([id]) => id);
    assert.deepEqual(this.queued.map(({ id }) => id).sort(), waiting.sort(), 'each message is in one place');
    const isHeldUp = isBusy(state) || state.message || state.awaitsHistory || editingId;
    assert.ok(isHeldUp || (next.length === 0 && !build), 'nothing that is due is left waiting');
    for (const { id } of next) for (const other of paused) this.messages.get(id).ahead.add(other.id);
  }

  partsOf(message) {
    return (message.planId ? (message.corrections ?? []) : [message]).map(({ id }) => this.messages.get(id));
  }

  // The effects.

  record({ message }) {
    assert.equal(this.state.awaitsHistory, false);
    for (const part of this.partsOf(message)) {
      assert.equal(part.fate, 'queued');
      assert.notEqual(part.id, this.editingId);
      assert.ok(message.text.includes(part.text), 'as it was last edited');
      part.fate = 'recorded';
    }
    if (message.planId) {
      const left = [...this.messages.values()].filter(({ fate, correctsPlan }) => fate === 'queued' && correctsPlan);
      assert.deepEqual(left, [], 'no correction follows its build');
      for (const part of this.partsOf(message)) for (const id of this.messages.keys()) part.ahead.add(id);
      return;
    }
    const own = this.messages.get(message.id);
    for (const other of this.messages.values()) {
      const isOvertaken = other.fate === 'queued' && other.number < own.number;
      assert.ok(!isOvertaken || own.ahead.has(other.id), "in the user's order");
    }
  }

  run({ message }, cause) {
    assert.equal(this.turn, undefined, 'turns never overlap');
    const isRepeat = this.taken?.id === message.id;
    assert.ok(!isRepeat || this.mayRepeat || cause === 'retry', 'it reaches the agent again only if the user asks');
    this.mayRepeat = isRepeat;
    this.turn = { message };
  }

  cancelTurn() {
    this.turn.isStopped = true;
  }

  withdraw({ message }, cause) {
    for (const part of this.partsOf(message)) {
      const goesBack = cause === 'ended' && part.hasWaited;
      part.fate = message.planId || goesBack ? 'queued' : 'withdrawn';
      if (goesBack && !message.planId) {
        // A build that was due can have taken it along already.
        const head =
          this.state.message?.corrections?.find(({ text }) => text === message.text) ?? this.state.queue.paused[0];
        assert.equal(head.text, message.text, 'one that had waited is back at the head of the queue');
        this.messages.delete(part.id);
        this.messages.set(head.id, Object.assign(part, { id: head.id, ahead: new Set(this.messages.keys()) }));
      }
      // It is paused by the Stop, like all that was queued then.
      for (const other of this.messages.values()) other.ahead.add(part.id);
    }
  }

  connect() {
    assert.notEqual(this.isConnecting, true);
    this.isConnecting = true;
  }

  openEdit({ message }) {
    this.editingId = message.id;
  }

  closeEdit() {
    this.editingId = undefined;
  }

  // What the user and the agent can do.

  write(correctsPlan) {
    const id = `m${++this.count}`;
    const message = { id, text: `<${id}>`, attachments: [], correctsPlan };
    this.messages.set(id, {
      ...message,
      number: this.count,
      fate: 'queued',
      ahead: new Set(this.state.queue.paused.map(({ id }) => id)),
    });
    this.dispatch('send', { message });
    this.messages.get(id).hasWaited = this.messages.get(id).fate === 'queued';
  }

  endTurn(outcome) {
    const { isStopped } = this.turn;
    this.turn = undefined;
    this.dispatch('ended', { outcome: isStopped && outcome.kind !== 'done' ? { kind: 'stopped' } : outcome });
  }

  endConnect(outcome) {
    this.isConnecting = false;
    this.dispatch('connected', { outcome });
  }

  /** The agent takes its next step, and all goes well. */
  progress() {
    const { turn } = this;
    if (this.isConnecting) return this.endConnect({ kind: 'done' });
    if (!turn) return undefined;
    if (turn.isStopped) return this.endTurn({ kind: 'stopped' });
    if (turn.isSent) return this.endTurn({ kind: 'done' });
    turn.isSent = true;
    this.taken = turn.message;
    this.mayRepeat = false;
    for (const part of this.partsOf(turn.message)) part.fate = 'delivered';
    return this.dispatch('sent');
  }

  goWrong(outcome) {
    if (this.isConnecting) this.endConnect(outcome);
    else if (this.turn) this.endTurn(outcome);
  }

  act(name, number) {
    const { id } = this.queued[number % this.queued.length] ?? { id: 'none' };
    const known = this.messages.get(id);
    const acts = {
      send: () => this.write(),
      correct: () => this.write('p'),
      build: () =>
        this.dispatch('build', {
          message: { id: `b${++this.count}`, planId: 'p', mode: 'agent', text: '', attachments: [] },
        }),
      modeChosen: () => this.dispatch('modeChosen', { mode: 'ask' }),
      progress: () => this.progress(),
      crash: () => this.goWrong(failure('failed')),
      expire: () => this.goWrong(failure('failed', 'signIn')),
      cutShort: () => this.turn?.isSent && this.endTurn(failure('cutShort')),
      needSignIn: () => !this.turn?.isSent && this.goWrong({ kind: 'blocked', blocker: SIGN_IN }),
      offerSignIn: () => this.dispatch('blocked', { blocker: SIGN_IN }),
      signInForFailure: () => {
        this.mayRepeat ||= this.state.failed?.wantsSignIn;
        this.dispatch('blocked', { blocker: SIGN_IN, holdsFailed: true });
      },
      startSignIn: () => this.dispatch('signInStarted', { way: 'browser' }),
      finishSignIn: () => this.state.signingIn && this.dispatch('goOn'),
      edit: () => this.dispatch('editQueued', { id }),
      saveEdit: () => {
        const edited = this.messages.get(this.editingId);
        if (edited) edited.text = `<${edited.id} ${number}>`;
        this.dispatch('saveEdit', { composed: { text: edited?.text, attachments: [] } });
      },
      remove: () => {
        if (known) known.fate = 'removed';
        this.dispatch('removeQueued', { id });
      },
      moveUp: () => {
        known?.ahead.add(this.queued[this.queued.findIndex((other) => other.id === id) - 1]?.id);
        this.dispatch('moveQueued', { id, by: -1 });
      },
      sendNow: () => {
        for (const other of this.queued) known.ahead.add(other.id);
        this.dispatch('sendQueuedNow', { id });
      },
    };
    return acts[name] ? acts[name]() : this.dispatch(name);
  }

  /** With an agent that works, the buttons on screen lead from any state to a chat that has sent everything. */
  finish() {
    for (let step = 0; step < 500; step++) {
      const { phase, queue, connecting } = this.state;
      if (connecting || this.turn) this.progress();
      else if (queue.editingId) this.dispatch('cancelEdit');
      else if (phase === 'blocked' || phase === 'failed') this.dispatch('retry');
      else if (queue.paused.length > 0) this.dispatch('resumeQueue');
      else return assert.deepEqual([this.queued, queue.build], [[], undefined]);
    }
    return assert.fail('a dead end');
  }
}

function deepFreeze(value) {
  if (typeof value === 'object' && value && !Object.isFrozen(value))
    Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

describe('the turn machine', () => {
  it("gives the agent each message once, in the user's order, and has no dead end", () => {
    const names = [
      ...['send', 'send', 'send', 'correct', 'build', 'progress', 'progress', 'progress', 'progress'],
      ...['crash', 'expire', 'cutShort', 'needSignIn', 'stop', 'interrupt', 'retry', 'goOn', 'connect', 'rewound'],
      ...[
        'offerSignIn',
        'signInForFailure',
        'startSignIn',
        'finishSignIn',
        'signInAbandoned',
        'stopIgnored',
        'modeChosen',
      ],
      ...['edit', 'saveEdit', 'cancelEdit', 'remove', 'moveUp', 'sendNow', 'resumeQueue'],
    ];
    const steps = fc.array(fc.tuple(fc.constantFrom(...names), fc.nat(9)), { maxLength: 60, size: 'max' });
    const reached = new Set();
    const property = fc.property(fc.boolean(), steps, (awaitsHistory, acts) => {
      const world = new World(awaitsHistory);
      for (const [name, number] of acts) {
        world.act(name, number);
        reached.add(world.state.phase);
      }
      world.finish();
    });
    fc.assert(property, { ...SEED, numRuns: Number(process.env.MODEL_RUNS ?? 3000) });
    assert.deepEqual([...reached].sort(), ['blocked', 'failed', 'idle', 'preparing', 'running', 'stopping']);
  });
});
