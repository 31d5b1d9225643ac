"""An A4 document with the few kinds of block that a report is made of."""

from collections.abc import Sequence
from io import BytesIO

from fpdf import FPDF, FontFace
from matplotlib.figure import Figure

from inference.reports.documents import fonts
from inference.reports.documents.figures import SIZE_IN, rendered
from inference.reports.wording import Facts, TextTable

_MARGIN_MM = 18
_GUTTER_MM = 6
_INK, _GREY, _RULE, _ACCENT, _RED = (
    (25, 25, 27),
    (105, 105, 110),
    (220, 220, 222),
    (30, 114, 104),
    (179, 38, 30),
)


class Paper(FPDF):
    def __init__(self, running_title: str, footnote: str, draft: bool, all_text: str) -> None:
        super().__init__(format="A4")
        self.running_title, self.footnote, self.draft = running_title, footnote, draft
        self.add_font("sans", "", fonts.REGULAR)
        self.add_font("sans", "B", fonts.BOLD)
        if fonts.needs_cjk(all_text):  # It takes seconds to load.
            self.add_font("cjk", "", fonts.CJK, collection_font_number=fonts.CJK_FACE)
            self.set_fallback_fonts(["cjk"], exact_match=False)
        self.set_margins(_MARGIN_MM, 22)
        self.set_auto_page_break(True, 18)
        self.c_margin = 0
        self.add_page()

    def header(self) -> None:
        self.set_y(10)
        self._pen(7.5, _GREY)
        self.cell(0, 5, self.running_title[:60])
        self._pen(9 if self.draft else 7.5, _RED if self.draft else _GREY, bold=self.draft)
        self.set_x(self.l_margin)
        self.cell(0, 5, "DRAFT" if self.draft else "Approved chains only", align="R")
        self.set_y(self.t_margin)

    def footer(self) -> None:
        self.set_y(-13)
        self._pen(7.5, _GREY)
        self.cell(0, 5, self.footnote)
        self.set_x(self.l_margin)
        self.cell(0, 5, f"Page {self.page_no()}", align="R")

    def headline(self, text: str, below: str) -> None:
        self._pen(17, _INK, bold=True)
        self._wrapped(text, 8)
        self.paragraph(below, grey=True)

    def heading(self, text: str, room_mm: float = 30) -> None:
        """Starts a page if less than `room_mm` is left for what follows."""
        if self.will_page_break(room_mm + 12):
            self.add_page()
        elif self.y > self.t_margin:
            self.ln(3)
        self._pen(11, _ACCENT, bold=True)
        self._wrapped(text, 6)
        self.ln(1)

    def paragraph(self, text: str, grey: bool = False) -> None:
        self._pen(8.5, _GREY if grey else _INK)
        self._wrapped(text, 4.4)
        self.ln(1.8)

    def warning(self, text: str) -> None:
        self._pen(8.5, _INK)
        self.set_fill_color(255, 244, 214)
        self.multi_cell(0, 4.4, text, fill=True, align="L", padding=2, new_x="LMARGIN", new_y="NEXT")
        self.set_fill_color(255)
        self.ln(1.2)

    def facts(self, facts: Facts) -> None:
        self.grid(TextTable(headings=[], rows=[[name, value] for name, value in facts.items()]), (1, 2))

    def grid(self, table: TextTable, widths: Sequence[float] | None = None) -> None:
        self._pen(8, _INK)
        self.set_draw_color(*_RULE)
        self.set_line_width(0.15)
        with self.table(
            borders_layout="HORIZONTAL_LINES",
            col_widths=widths or [1.8] + [1] * (len(table.rows[0]) - 1),
            first_row_as_headings=bool(table.headings),
            line_height=3.9,
            padding=(0.7, 2, 0.7, 0),
            text_align="LEFT",
            v_align="TOP",
        ) as drawn:
            if table.headings:
                drawn.row(table.headings)
            for name, *values in table.rows:
                row = drawn.row()
                row.cell(name, style=FontFace(color=_GREY))
                for value in values:
                    row.cell(value[:2000])
        self.ln(2.5)

    def figures(self, figures: Sequence[tuple[Figure, str]]) -> None:
        """Two to a row, each above its note."""
        width_mm = (self.epw - _GUTTER_MM) / 2
        height_mm = width_mm * SIZE_IN[1] / SIZE_IN[0]
        for first in range(0, len(figures), 2):
            if self.will_page_break(height_mm + 11):
                self.add_page()
            top, bottom = self.y, self.y
            for column, (figure, note) in enumerate(figures[first : first + 2]):
                left = self.l_margin + column * (width_mm + _GUTTER_MM)
                self.image(BytesIO(rendered(figure, "png", 260)), left, top, width_mm, alt_text=note)
                self.set_xy(left + 1, top + height_mm + 0.5)
                self._pen(6.8, _GREY)
                self.multi_cell(width_mm - 1, 3.2, note, align="L", new_y="NEXT")
                bottom = max(bottom, self.y)
            self.set_xy(self.l_margin, bottom + 4)

    def _pen(self, size_pt: float, colour: tuple[int, int, int], bold: bool = False) -> None:
        self.set_font("sans", "B" if bold else "", size_pt)
        self.set_text_color(*colour)

    def _wrapped(self, text: str, line_mm: float) -> None:
        self.multi_cell(0, line_mm, text, align="L", new_x="LMARGIN", new_y="NEXT")
