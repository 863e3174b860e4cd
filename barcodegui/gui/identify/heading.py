"""The selected sample's name, verdict and reason, in words."""

import math
from html import escape

from PySide6.QtCore import QEvent, QSize
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QTextBrowser

from barcodegui.figures.style import SYMBOLS, Theme, chance, name_html
from barcodegui.gui.record_links import open_link, record_html
from barcodegui.gui.views.canvas import theme_of
from barcodegui.gui.widgets import configured
from barcodegui.identify.calls import Call, Verdict
from barcodegui.library.specimens import Flag
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project
from barcodegui.project.review import Review
from barcodegui.report.wording import about_call
from barcodegui.taxonomy.identification import Qualifier

GAP = "&nbsp;" * 3
MARGIN = 6  # pixels
FEWEST_LINES, MOST_LINES = 3.8, 8  # of plain text. The title takes nearly two, and a longer text scrolls.


class Heading(QTextBrowser):
    """It grows to fit its text and shrinks only for another run, so that the figures seldom move."""

    def __init__(self) -> None:
        super().__init__()
        configured(self, accessibleName="Verdict and reason", openLinks=False, frameShape=QFrame.Shape.StyledPanel)
        self.document().setDocumentMargin(MARGIN)
        self.anchorClicked.connect(open_link)
        self._tallest_text = self._fitted_width = 0
        self._shown: tuple[Review, Call] | None = None

    def minimumSizeHint(self) -> QSize:
        line = self.fontMetrics().height()
        least, most = (round(line * lines) + 2 * MARGIN for lines in (FEWEST_LINES, MOST_LINES))
        return QSize(200, min(max(least, self._tallest_text), most) + 2 * self.frameWidth())

    def show_call(self, review: Review, call: Call) -> None:
        if self._shown and self._shown[0].calls is not review.calls:
            self._tallest_text = 0
        self._shown = review, call
        theme, project = theme_of(self), review.project
        nearest = record_html(project.library, call.nearest)
        remarks = [_decision(review, call, theme), _change(review, call), _flags(call, project, theme)]
        small_print = " ".join(filter(None, [*remarks, f"Nearest record: {nearest}" if nearest else ""]))
        self.setHtml(
            f"<div style='margin-bottom:3px'>{_title(review, call, theme)}</div>"
            f"<div>{name_html(about_call(call.reason, call, project))}</div>"
            + (f"<div style='color:{theme.muted}'>{small_print}</div>" if small_print else "")
        )
        self._fit_text()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.width() != self._fitted_width:
            self._tallest_text = 0
            self._fit_text()

    def _fit_text(self) -> None:
        """The text is measured on a copy, as a scroll bar may be narrowing the one that is shown."""
        text, self._fitted_width = self.document().clone(), self.width()
        text.setTextWidth(self.width() - 2 * self.frameWidth())
        self._tallest_text = max(self._tallest_text, math.ceil(text.size().height()))
        self.updateGeometry()

    def changeEvent(self, event: QEvent) -> None:
        super().changeEvent(event)
        if event.type() is QEvent.Type.PaletteChange and self._shown:
            self.show_call(*self._shown)


def _title(review: Review, call: Call, theme: Theme) -> str:
    name = name_html(review.name(call.query)) or "No name"
    verdict = f"{SYMBOLS[call.verdict]} {call.verdict}"
    if (probability := call.identification_probability) is not None:
        percent = escape(chance(probability))
        if call.verdict is Verdict.UNKNOWN:  # The number is that of the genus or family, not of being unknown.
            verdict += f" species; {call.named.rank} {percent}"
        else:
            verdict += f", {percent}"
    colour = theme.verdict(call.verdict)
    if (made := review.project.decision(call.query)).decided:
        signature = f" by {escape(made.determiner)}" if made.determiner else ""
        verdict, colour = f"✓ {made.action}{signature}", theme.accent
    sample = escape(review.titles.of(call.query))
    return (
        f"<span style='font-size:x-large'><span style='color:{theme.muted}'>{sample}</span>{GAP}{name}"
        f"</span>{GAP}<b style='color:{colour}; font-size:large'>{verdict.replace(' ', '&nbsp;')}</b>"
    )


def _decision(review: Review, call: Call, theme: Theme) -> str:
    made = review.project.decision(call.query)
    parts = []
    if made.decided:
        proposed = "this name" if made.action is not Action.REJECTED and made.name == call.identification else ""
        parts.append(f"Decided on {escape(made.date)}." if made.date else "")
        parts.append(f"This run proposes {proposed or name_html(call.identification) or 'no name'} ({call.verdict}).")
    parts.append(f"Note: {escape(made.note)}" if made.note else "")
    text = " ".join(filter(None, parts))
    return f"<span style='color:{theme.accent}'>{text}</span>" if text else ""


def _change(review: Review, call: Call) -> str:
    before = review.changed.get(call.query)
    return (
        f"The previous run said {name_html(before.identification) or 'no name'} ({before.verdict})." if before else ""
    )


def _flags(call: Call, project: Project, theme: Theme) -> str:
    """The flags that the reason does not already give."""
    warning = theme.verdict(Verdict.DOUBTFUL)
    texts = [(flag.text, flag.severe) for flag in _not_in_reason(call)]
    if call.method_doubt and call.named.qualifier is not Qualifier.COMPARE:  # The reason for a "cf." opens with it.
        texts.append((call.method_doubt, False))
    if call.on_neighbourhood:
        texts.append(("The method ran on the references around this sample, not on the whole library.", False))
    marked = [(name_html(about_call(text, call, project)), severe) for text, severe in texts]
    return " ".join(f"<span style='color:{warning}'>{html}</span>" if severe else html for html, severe in marked)


def _not_in_reason(call: Call) -> list[Flag]:
    """A reason quotes the flags that put the call in doubt, or those that explain why the sample is unusable."""
    if call.verdict is not Verdict.UNUSABLE:
        return [flag for flag in call.flags if not flag.doubts]
    notes = [flag for flag in call.flags if not flag.severe]
    return notes if len(notes) < len(call.flags) else []
