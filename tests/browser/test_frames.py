"""The picture on screen, the outlines over it and the number beside it are all of one frame."""

from fractions import Fraction

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.annotation import clips
from tests.browser.lab import Lab, wait_for_picture
from tests.live import LiveSite

FRAMES = 90
FIRST_X_PX = 15

# At every screen refresh: the number drawn in the picture, the frame whose outline is drawn, and the name.
WATCH = """([width, height, bits, firstX]) => {
  const row = (order, y) => {
    const canvas = document.querySelector(`canvas[data-order="${order}"]`);
    const scale = Math.min((canvas.width - 16) / width, (canvas.height - 16) / height);
    const [left, top] = [(canvas.width - scale * width) / 2, (canvas.height - scale * height) / 2];
    const { data } = canvas.getContext("2d").getImageData(left, top + y * scale, scale * width, 1);
    return { scale, data };
  };
  window.look = () => {
    const [picture, overlay] = [row(0, 8), row(1, 36)];
    let pictured = 0;
    for (let bit = 0; bit < bits; bit++) {
      const x = Math.round(((bit + 0.5) * width * picture.scale) / bits);
      pictured |= (picture.data[4 * x + 1] > 127) << bit;
    }
    const inked = [...Array(overlay.data.length / 4).keys()].filter((x) => overlay.data[4 * x + 3] > 0);
    const outlined = inked.length ? Math.round((inked[0] + inked.at(-1)) / 2 / overlay.scale - firstX) : null;
    return [pictured, outlined, Number(document.querySelector("[aria-label=Frame]").value)];
  };
  window.seen = [];
  // Resize observers run after every animation callback and just before the paint, so they see what is shown.
  const pulse = document.body.appendChild(document.createElement("div"));
  pulse.style.cssText = "position:fixed;top:0;height:1px";
  new ResizeObserver(() => {
    window.seen.push(window.look());
    requestAnimationFrame(() => (pulse.style.width = `${pulse.style.width === "1px" ? 2 : 1}px`));
  }).observe(pulse);
}"""
TWO_REFRESHES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"

CLIPS = {
    "29.97 frames/s with B-frames": {"rate": Fraction(30000, 1001), "options": {"bf": "3"}},
    "a variable rate": {"times_ms": [33 * number + 40 * (number // 7) for number in range(FRAMES)]},
}


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with LiveSite(tmp_path_factory.mktemp("site"), {"GRANREVIEW_ALLOWED_HOSTS": "127.0.0.1,lab-pc"}) as site:
        yield site


@pytest.mark.parametrize("kind", CLIPS)
def test_the_frame_shown_is_the_frame_named(kind, open_page, site, tmp_path):
    clips.write_clip(tmp_path / "clip.mp4", FRAMES, **CLIPS[kind])
    truth = (
        pd.DataFrame({"frame": range(FRAMES)})
        .eval(f"x_px = frame + {FIRST_X_PX}")
        .eval("time_s = frame / 30")
    )
    constant = {
        "grain_id": 1,
        "label": "grain",
        "y_px": 36,
        "rotation_deg": 0,
        "visible": 1,
        "diameter_px": 12,
    }
    truth.assign(**constant).to_csv(tmp_path / "truth.csv")
    page = open_page(site.sign_in(), url=site.url.replace("127.0.0.1", "lab-pc"))
    page.add_init_script("localStorage.overlays = JSON.stringify({outlines: true})")
    page.goto(Lab.seeded(site, tmp_path).url())
    assert not page.evaluate("isSecureContext")
    named = page.get_by_label("Frame", exact=True)
    expect(named).to_have_value("0")
    wait_for_picture(page)
    page.evaluate(WATCH, [clips.WIDTH, clips.HEIGHT, clips.BITS, FIRST_X_PX])

    def settles_on(frame):
        expect(named).to_have_value(str(frame))
        page.evaluate(TWO_REFRESHES)
        assert page.evaluate("() => look()") == [frame] * 3

    for key, frame in [("d", 1), ("d", 2), ("Shift+D", 12), ("a", 11), ("End", 89), ("a", 88), ("Home", 0)]:
        page.keyboard.press(key)
        settles_on(frame)

    page.route("**/still.jpg", lambda route: None)  # Never answered, so only the proxy can show a frame.
    for frame in (59, 30, 41, 60, 73, 29, 20):
        named.fill(str(frame))
        named.press("Enter")
        settles_on(frame)

    page.evaluate("() => { seen.length = 0 }")
    for _ in range(10):  # A slow machine drops frames, and needs several plays to show enough of them.
        page.keyboard.press("Space")
        settles_on(FRAMES - 1)
        seen = page.evaluate("() => seen")
        if len({pictured for pictured, _, _ in seen}) > 10:
            break
        page.keyboard.press("Home")
        settles_on(0)
    assert len({pictured for pictured, _, _ in seen}) > 10
    assert [row for row in seen if len(set(row)) > 1] == []
