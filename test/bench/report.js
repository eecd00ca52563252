const RUNS = 3;

function quantile(values, share) {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

/** Takes the median of each figure that `measure` returns. */
async function medians(measure) {
  const runs = [];
  for (let run = 0; run < RUNS; run++) runs.push(await measure(run));
  const medianOf = (name) =>
    quantile(
      runs.map((figures) => figures[name]),
      0.5,
    );
  return Object.fromEntries(Object.keys(runs[0]).map((name) => [name, medianOf(name)]));
}

async function timed(task) {
  const start = performance.now();
  await task();
  return performance.now() - start;
}

/** Prints a figure. One that is over its limit is marked, and fails the run. */
function report(name, value, unit, limit) {
  const shown = (number) => `${Number(number.toFixed(number < 10 ? 1 : 0)).toLocaleString('en')} ${unit}`.trim();
  const verdict = limit === undefined ? '' : `${value <= limit ? 'within' : 'MISSES'} ${shown(limit)}`;
  console.log(`${name.padEnd(58)}${shown(value).padStart(12)}  ${verdict}`);
  if (value > limit) process.exitCode = 1;
}

module.exports = { medians, quantile, report, timed };
