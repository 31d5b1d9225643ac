"""The labelling workbench, worked as a person would: in picture pixels, and by its keys."""

from playwright.sync_api import expect

from tests.browser.lab import picture_point, wait_for_picture


def square(left, top, side, **fields):
    corners = [[left, top], [left + side, top], [left + side, top + side], [left, top + side]]
    return {"label": "grain", "shape_type": "polygon", "points": corners, **fields}


class Bench:
    def __init__(self, page, client, lab, frame=0, size_px=(320, 240)):
        self.page, self.client, self.lab, self.frame, self.size_px = page, client, lab, frame, size_px
        self.saving = page.get_by_role("status", name="Saving")

    def path(self, frame=None):
        return f"videos/{self.lab.video}/frames/{self.frame if frame is None else frame}/"

    def open(self, *shapes):
        """Opens the frame, after putting these shapes on it."""
        if shapes:
            edits = [{"id": f"s{at}", "base": None, "shape": shape} for at, shape in enumerate(shapes)]
            self.client.call("POST", f"{self.path()}edits/", batch="seed", edits=edits)
        self.page.goto(self.lab.url(f"label?frame={self.frame}"))
        return self.ready()

    def ready(self):
        expect(self.saving).to_have_text("Saved")
        wait_for_picture(self.page)
        return self

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def drag(self, *points_px, holding=None):
        """Through these points; a single point is a click."""
        first, *rest = (picture_point(self.page, *point, self.size_px) for point in points_px)
        if holding:
            self.page.keyboard.down(holding)
        self.page.mouse.move(*first)
        self.page.mouse.down()
        for point in rest:
            self.page.mouse.move(*point, steps=2)
        self.page.mouse.up()
        if holding:
            self.page.keyboard.up(holding)

    def click(self, *points_px, holding=None):
        for point in points_px:
            self.drag(point, holding=holding)

    def button(self, name):
        return self.page.get_by_role("button", name=name)

    def section(self, name):
        return self.page.get_by_role("region", name=name)

    def tab(self, name):
        self.page.get_by_role("tab", name=name).click()

    def saved(self, frame=None):
        """What the server holds once the page says "Saved"."""
        expect(self.saving).to_have_text("Saved")
        return self.stored(frame)

    def unsaved(self, edits):
        """Until that many edits wait for the server, stored so that they would outlive the page."""
        expect(self.saving).to_have_text(f"{edits} edit{'s' * (edits > 1)} not saved")
        expect(self.saving.get_by_title("Kept in this browser")).to_be_visible()

    def stored(self, frame=None):
        """Oldest first."""
        shapes = self.client.call("GET", f"{self.path(frame)}labels/")["shapes"]
        return sorted(shapes, key=lambda shape: shape["order"])

    def inked(self):
        """How many pixels of the shapes' canvas are painted."""
        return self.page.locator("canvas[data-order='1']").evaluate(
            """async (canvas) => {
              await new Promise(requestAnimationFrame);
              const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
              return data.filter((value, at) => at % 4 === 3 && value).length;
            }"""
        )
