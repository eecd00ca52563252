// What the extension assumes of an agent. Each check resolves to what it saw, or fails with what differed.
const assert = require('node:assert/strict');
const { isBusy } = require('../../src/model/status/status');

const COMMAND = 'mkdir live-check';
const NOTES = 'first line\ncolour: red\nlast line\n';
const PROBLEM = 'Unexpected marmalade';

const PROMPTS = {
  answer: 'Reply with the word PINEAPPLE and nothing else. Use no tools.',
  edit: 'In notes.txt, change "red" to "blue". Use your edit tool, run no command, and change nothing else.',
  permission: `Run exactly this shell command, once, and nothing else: ${COMMAND}`,
  plan: 'Make a plan of two steps to add a README to this folder, and submit it for my approval. Ask me nothing.',
  todos: 'Use your todo tool to make a list of two items, "alpha" and "beta". Do not work on them.',
  stop: 'Write the numbers from 1 to 2000 as words, one on each line. Use no tools.',
  load: 'Which fruit did I ask you to reply with at the start? Answer in one word. Use no tools.',
  tool: 'Call the get_problems tool of the editor-tools server, and repeat the message that it gives.',
};

const kindsOf = (entries) =>
  entries.map(({ kind, title, status }) => (kind === 'tool' ? `${title} (${status})` : kind)).join(', ');
