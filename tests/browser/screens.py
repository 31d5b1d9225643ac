"""Every screen's address, and what axe-core thinks of the one that is open."""

from playwright.sync_api import expect

from tests.live import ROOT

AXE = ROOT / "frontend/node_modules/axe-core/axe.min.js"

# Each with words that it shows once loaded, in a project with an analysis.
SITE = {
    "": "Shaken bed",
    "people": "Administrator",
    "log": "From",
    "server": "Data folder",
    "account": "API tokens",
}
PROJECT = {
    "": "40 frames",
    "work": "Start with the first",
    "labels": "What counts as a grain",
    "datasets": "by stretches",
    "models": "No model yet",
    "compare": "Nothing compared yet",
    "dashboard": "Speed (mm/s)",
    "reports": "No reports yet",
    "settings": "Members",
    "settings/log": "Created the project",
    "settings/bin": "The bin is empty",
}
VIDEO = {
    "?track=7": "Translation (mm)",
    "calibrate": "The grid is",
    "label": "How to label",
    "axes": "No axes have been marked",
    "train": "No model yet",
    "analyse": "Truth",
    "review": "chains approved",
    "report": "Clock, calibration and filter",
    "report?tab=validation": "Nothing to check against yet",
    "report?tab=dem": "trajectories",
    "report?tab=downloads": "No reports yet",
}

# Colours are judged once nothing is fading. Spinners never stop, and are not waited for.
AUDIT = """async () => {
  const fading = () => document.getAnimations().filter((each) => each instanceof CSSTransition);
  do {
    await Promise.allSettled(fading().map((each) => each.finished));
    await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
  } while (fading().length);
  const { violations } = await axe.run({ resultTypes: ["violations"] });
  return violations
    .filter(({ impact }) => impact === "serious" || impact === "critical")
    .flatMap(({ id, nodes }) => nodes.map((at) => `${id}: ${at.html.slice(0, 200)} ${at.failureSummary}`));
}"""


def wait_until_loaded(page):
    expect(page.locator("main > *").first).to_be_visible()
    expect(page.locator("[aria-busy=true], [aria-label=Loading], [data-busy]")).to_have_count(0)


def serious_violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())  # The page's security policy allows no script tag.
    return page.evaluate(AUDIT)
