// Runs in every page before its own scripts, since each call from outside costs milliseconds.
(() => {
  const SIGNS = "#busy, .mantine-Loader-root, [role=progressbar][aria-label=Progress]";
  const all = (selector) => [...document.querySelectorAll(selector)];
  const seen = (element) => element.checkVisibility({ visibilityProperty: true, opacityProperty: true });
  // The bar at the top is revealed by the compositor, so it comes on time even while scripts are busy.
  const barDueMs = () => {
    const [reveal] = document.getElementById("busy")?.getAnimations() ?? [];
    return reveal?.startTime == null ? Infinity : reveal.startTime + reveal.effect.getTiming().delay;
  };

  window.has = (selector, text = /^/) => all(selector).some((each) => text.test(each.textContent));
  window.loaded = () => has("main > *") && !has("[aria-busy=true], [aria-label=Loading]");
  window.pictured = () => has("[data-testid=stage] > [aria-busy=false]") && loaded();
  window.frameShown = () => Number(document.querySelector("[aria-label=Frame]")?.value);
  window.answered = (address) =>
    performance.getEntriesByType("resource").some(({ name }) => address.test(name));

  let watch;
  const restart = (fromMs) => Object.assign(watch, { fromMs, signMs: fromMs, blankMs: 0, showing: false });
  function look() {
    if (watch.fromMs === undefined) return;
    const nowMs = performance.now();
    if (!watch.showing) watch.blankMs = Math.max(watch.blankMs, Math.min(nowMs, barDueMs()) - watch.signMs);
    const wasShowing = watch.showing;
    watch.showing = all(SIGNS).some(seen) || has("[role=status]", /Saving…/);
    if (wasShowing || watch.showing) watch.signMs = nowMs;
    if (!watch.isDone()) return;
    clearInterval(watch.timer);
    const { fromMs, blankMs, resolve } = watch;
    requestAnimationFrame(() => setTimeout(() => resolve([performance.now() - fromMs, blankMs])));
  }

  /** `lap` then gives the time from the last input until `isDone()` is drawn, and the longest blank in it. */
  window.arm = (isDone) => {
    clearInterval(watch?.timer);
    performance.clearResourceTimings();
    watch = { isDone, timer: setInterval(look, 15) };
    window.lap = new Promise((resolve) => Object.assign(watch, { resolve }));
  };
  /** For a page that is loading, whose watch began with the navigation. */
  window.aim = (isDone) => Object.assign(watch, { isDone });

  for (const type of ["pointerup", "keydown", "change"]) {
    addEventListener(type, ({ timeStamp }) => restart(timeStamp), true);
  }
  arm(() => false);
  restart(0);
})();
