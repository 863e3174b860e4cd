"""The list of samples or clusters: two lines each, with the verdict's shape and the user's decision."""

from collections.abc import Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractListModel, QObject, QRect, Qt
from PySide6.QtGui import QColor, QFont, QIcon, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from barcodegui.core.distance import SATURATED
from barcodegui.figures.parts import count
from barcodegui.figures.style import Theme, chance, name_runs
from barcodegui.gui.tables import NO_INDEX, Index
from barcodegui.gui.views.canvas import theme_of, verdict_icon
from barcodegui.gui.widgets import tooltip
from barcodegui.identify.calls import Verdict
from barcodegui.identify.clusters.clustering import Cluster
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project
from barcodegui.project.review import Review

MARKS = {Action.ACCEPTED: "✓ accepted", Action.RENAMED: "✓ renamed", Action.REJECTED: "✗ rejected"}
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter | Qt.TextFlag.TextSingleLine
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class SampleList(QAbstractListModel):
    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.review = Review.of(Project())
        self.ids: Sequence[str] = []  # of each row's sample, or the first of its cluster
        self.groups: Mapping[str, tuple[str, ...]] = {}  # all the samples of each row, if the rows are clusters

    def show(self, ids: Sequence[str], groups: Mapping[str, tuple[str, ...]]) -> None:
        self.beginResetModel()
        self.ids, self.groups = ids, groups
        self.endResetModel()

    def samples_of(self, first: str) -> tuple[str, ...]:
        """The samples for which a row stands."""
        return self.groups.get(first, (first,))

    def cluster_of(self, first: str) -> Cluster | None:
        """The cluster for which a row stands, if it does."""
        return self.review.cluster_of(first) if self.groups else None

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if role not in (Qt.ItemDataRole.ToolTipRole, Qt.ItemDataRole.AccessibleTextRole):
            return None
        sample = self.ids[index.row()]
        call, made = self.review.calls.get(sample), self.review.project.decision(sample)
        said = f"{call.verdict.capitalize()}. {call.reason}" if call else "Not assigned."
        title = self.review.titles.with_specimen(sample)
        text = "\n".join(filter(None, [title, self.review.name(sample), said, made.action.capitalize(), made.note]))
        if cluster := self.cluster_of(sample):
            lines = [
                _title(self.review, cluster),
                self.review.cluster_name(cluster.samples).label,
                _remarks(self.review, cluster),
            ]
            text = "\n".join(filter(None, lines))
        return tooltip(text) if role == Qt.ItemDataRole.ToolTipRole else text


class RowPainter(QStyledItemDelegate):
    def __init__(self, samples: SampleList) -> None:
        super().__init__(samples)
        self._samples = samples
        self._icons: dict[tuple[Verdict, Theme], QIcon] = {}

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        review, first, theme = self._samples.review, self._samples.ids[index.row()], theme_of(option.palette)
        samples, box = self._samples.samples_of(first), option.rect
        verdict = review.most_urgent(samples)
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            painter.fillRect(box, QColor(theme.tint(theme.accent, 0.2)))
            painter.fillRect(QRect(box.left(), box.top(), 3, box.height()), QColor(theme.accent))
        elif verdict and any(map(review.awaits, samples)):
            painter.fillRect(box, QColor(theme.tint(theme.verdict(verdict), 0.07)))
        painter.fillRect(QRect(box.left(), box.bottom(), box.width(), 1), QColor(theme.tint(theme.grid, 0.7)))
        if verdict:
            if (verdict, theme) not in self._icons:
                self._icons[verdict, theme] = verdict_icon(verdict, theme)
            self._icons[verdict, theme].paint(painter, QRect(box.left() + 7, box.center().y() - 9, 20, 20))
        upper = QRect(box.left() + 33, box.top() + 4, box.width() - 41, option.fontMetrics.height())
        lower = upper.translated(0, upper.height())
        painter.setFont(option.font)
        if cluster := self._samples.cluster_of(first):
            self._paint_cluster(painter, upper, lower, cluster, theme)
        else:
            self._paint_sample(painter, upper, lower, first, theme)
        painter.restore()

    def _paint_cluster(self, painter: QPainter, upper: QRect, lower: QRect, cluster: Cluster, theme: Theme) -> None:
        review = self._samples.review
        _draw_right(painter, upper, _remarks(review, cluster), theme.accent)
        if cluster.unstable and not cluster.edited:
            _draw_right(painter, lower, "unstable", theme.verdict(Verdict.DOUBTFUL))
        _draw_runs(painter, upper, [(_title(review, cluster), False)], theme.muted)
        name = review.cluster_name(cluster.samples).short_label
        _draw_runs(painter, lower, name_runs(name) or [("No name", False)], theme.text if name else theme.muted)

    def _paint_sample(self, painter: QPainter, upper: QRect, lower: QRect, sample: str, theme: Theme) -> None:
        review = self._samples.review
        call, made = review.calls.get(sample), review.project.decision(sample)
        remarks = {
            MARKS.get(made.action, ""): made.decided,
            "control": review.role(sample),
            "flagged": call and call.verdict is Verdict.CONFIDENT and review.awaits(sample),
            "changed": sample in review.changed,
            "note": made.note,
        }
        _draw_right(painter, upper, " · ".join(text for text, holds in remarks.items() if holds), theme.accent)
        if call and not made.decided:
            sure = call.verdict in (Verdict.CONFIDENT, Verdict.DOUBTFUL)
            percent = chance(call.identification_probability) if sure else ""
            _draw_right(painter, lower, percent or call.verdict, theme.verdict(call.verdict))
        _draw_runs(painter, upper, [(review.titles.with_specimen(sample), False)], theme.muted)
        name = review.named(sample).short_label
        runs = name_runs(name) if name else _nameless(review, sample)
        _draw_runs(painter, lower, runs, theme.text if name else theme.muted)


def _title(review: Review, cluster: Cluster) -> str:
    return f"{cluster.code} · {size_text(review, cluster)}"


def size_text(review: Review, cluster: Cluster) -> str:
    counted, repeats = review.cluster_size(cluster)
    return f"{count(counted, 'sample')} + {repeats:,} superseded" if repeats else count(counted, "sample")


def _remarks(review: Review, cluster: Cluster) -> str:
    decisions = review.decisions_on(cluster.samples)
    if not decisions:
        return "mixed names" if len({named.label for named in review.proposed(cluster.samples)}) > 1 else ""
    if len(decisions) < len(cluster.samples):
        return "partly decided"
    actions = {made.action for made in decisions}
    return MARKS[actions.pop()] if len(actions) == 1 else "✓ decided"


def _nameless(review: Review, sample: str) -> list[tuple[str, bool]]:
    call, decided = review.calls.get(sample), review.project.decision(sample).decided
    if call is None:
        cluster = None if review.project.library else review.cluster_of(sample)
        return [(f"In cluster {cluster.code}" if cluster else "Not assigned yet", False)]
    measured = [(each.distance, each.species) for each in call.candidates if each.distance is not None]
    if decided or len(call.loci) > 1 or not measured or min(measured)[0] >= SATURATED:
        return [("No name", False)]
    distance, species = min(measured)
    return [(f"{distance:.1%} from ", False), *name_runs(species)]


def _draw_right(painter: QPainter, box: QRect, text: str, colour: str) -> None:
    """Takes the room that it uses from `box`."""
    if text:
        painter.setPen(QColor(colour))
        box.setRight(painter.drawText(box, _RIGHT, text).left() - 8)


def _draw_runs(painter: QPainter, box: QRect, runs: Sequence[tuple[str, bool]], colour: str) -> None:
    painter.setPen(QColor(colour))
    font = QFont(painter.font())
    for index, (text, italic) in enumerate(runs, 1):
        font.setItalic(italic)
        painter.setFont(font)
        metrics = painter.fontMetrics()
        fits = metrics.horizontalAdvance(f"{text}…" if index < len(runs) else text) <= box.width()
        fitting = text if fits else metrics.elidedText(f"{text}…", Qt.TextElideMode.ElideRight, box.width())
        painter.drawText(box, _LEFT | Qt.TextFlag.TextDontClip, fitting)
        if fitting != text:
            return
        box.setLeft(box.left() + metrics.horizontalAdvance(text))
