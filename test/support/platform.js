const isWindows = process.platform === 'win32';

/** For a test that cannot run under Wine: it is listed there with the reason. */
function notUnderWine(reason, define = it) {
  return (title, test) => (isWindows ? it.skip(`${title} [not under Wine: ${reason}]`) : define(title, test));
}

module.exports = { isWindows, notUnderWine };
