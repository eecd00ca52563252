// What measures inside a page. Each function runs there, and so stands alone.

/** Notes how long each `at<time>` took to reach the DOM, and the longest task, until the text says that it is finished. */
function watchStream() {
  const latencies = [];
  let [latest, longestTask] = [0, 0];
  const tasks = new PerformanceObserver(
    (list) => (longestTask = Math.max(longestTask, ...list.getEntries().map(({ duration }) => duration))),
  );
  tasks.observe({ type: 'longtask' });
  window.streamed = new Promise((resolve) => {
    const changes = new MutationObserver((records) => {
      const now = Date.now();
      const text = records
        .flatMap(({ type, target, addedNodes }) => (type === 'characterData' ? [target] : [...addedNodes]))
        .map((node) => node.textContent.slice(-20_000))
        .join();
      const times = [...text.matchAll(/at(\d{13}) /g)].map(([, time]) => Number(time)).filter((time) => time > latest);
      latencies.push(...times.map((time) => now - time));
      latest = Math.max(latest, ...times);
      if (!text.includes('FINISHED')) return;
      changes.disconnect();
      // Layout and highlighting come after the text, and count too.
      setTimeout(() => (tasks.disconnect(), resolve({ latencies, longestTask })), 1500);
    });
    changes.observe(document.querySelector('main'), { subtree: true, childList: true, characterData: true });
  });
}

/** Notes the time from each key to the end of the frame that shows it. */
function watchKeys() {
  window.keystrokes = [];
  window.onkeydown = ({ timeStamp }) =>
    requestAnimationFrame(() => setTimeout(() => window.keystrokes.push(performance.now() - timeStamp)));
}

/** Whether an answer with this text is on screen, and not merely in the page. */
function showsAnswer(text) {
  return [...document.querySelectorAll('.answer')].some((answer) => {
    const { top, bottom } = answer.getBoundingClientRect();
    const isPainted = answer.checkVisibility({ visibilityProperty: true });
    return answer.textContent === text && isPainted && top >= 0 && bottom <= innerHeight;
  });
}

module.exports = { showsAnswer, watchStream, watchKeys };
