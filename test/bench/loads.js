// What the scripted agent sends. Each function runs in its process, and so stands alone.

/** `shape` is prose with lists, tables and code, or one code block. */
function burst(turn, { chunks, shape }) {
  const section = (n) =>
    `## Part ${n}\n\nSome **bold** words, a [link](https://example.test) and \`code\`. ${'More plain words follow. '.repeat(8)}\n\n` +
    `- first item\n- second item\n\n| a | b |\n|---|---|\n| ${n} | two |\n\n\`\`\`js\nconst value${n} = compute(${n});\n\`\`\`\n\n`;
  let text = shape === 'code' ? '```js\n' : '';
  for (let n = 0; text.length < 200_000; n++)
    text += shape === 'code' ? `const value${n} = compute(${n}, 'text');\n` : section(n);
  const size = text.length / chunks;
  const send = (part) =>
    turn.server.update({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text: part } });
  const startedAt = Date.now();
  for (let chunk = 0; chunk < chunks; chunk++)
    send(text.slice(Math.round(chunk * size), Math.round((chunk + 1) * size)));
  send(`${shape === 'code' ? '```\n' : ''}\nat${startedAt} FINISHED`);
}

/** 200 chunks a second for 10 s, each of which says when it was written. Each paragraph has a formula. */
async function steady(turn) {
  const start = performance.now();
  for (let chunk = 1; chunk <= 2000; chunk++) {
    turn.chunk(`at${Date.now()}${chunk % 20 ? ' ' : ` $x_${chunk % 9}^2$\n\n`}`);
    await new Promise((resolve) => setTimeout(resolve, Math.max(0, start + chunk * 5 - performance.now())));
  }
  turn.chunk('FINISHED');
}

function toolCalls(turn, count) {
  for (let call = 0; call < count; call++) {
    const toolCallId = `${count}-${call}`;
    const stdout = Array.from({ length: 50 }, (_, line) => `${toolCallId} ${line} `.padEnd(40, '.')).join('\n');
    turn.server.update({
      sessionUpdate: 'tool_call',
      toolCallId,
      kind: 'execute',
      title: 'Run',
      rawInput: { command: `make ${call}` },
    });
    turn.server.update({
      sessionUpdate: 'tool_call_update',
      toolCallId,
      status: 'completed',
      rawOutput: { exitCode: 0, stdout },
    });
  }
  turn.chunk(`Made ${count} calls.`);
}

module.exports = { burst, steady, toolCalls };
