const assert = require('node:assert/strict');
const { greet } = require('./greet');

assert.equal(greet('world'), 'Hello, world!');
assert.equal(greet(), 'Hello, stranger!');
console.log('2 checks passed');
