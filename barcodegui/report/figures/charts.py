"""The library's charts: the barcode gap, errors by threshold, and the reliability curve."""

import math
from html import escape
from typing import NamedTuple

import numpy as np

from barcodegui.analysis.compare import wilson_interval
from barcodegui.analysis.gap import THRESHOLDS, Gap
from barcodegui.core.arrays import Floats
from barcodegui.core.calls import Reliability, Verdict
from barcodegui.core.distance import SATURATED
from barcodegui.report.figures.ink import CENTRE, RIGHT, Box, Figure, Ink, Run, Target, round_step
from barcodegui.report.figures.parts import SMALL, Key, count, draw_legend
from barcodegui.report.style import name_html

FEW_TRIALS = 10  # a point of the reliability curve with fewer is left out of the line


class Axis(NamedTuple):
    title: str
    limit: float  # it starts at 0


class Frame:
    """A legend and two linear axes, and the way from values to pixels."""

    def __init__(self, ink: Ink, view: Box, sheet: Box, across: Axis, up: Axis, keys: list[Key]) -> None:
        self.ink, line = ink, ink.type.line
        labels = ink.type.width([Run(f"{up.limit:,.0f}0", ink.theme.muted, scale=SMALL)])
        left = line + 14 + max(16, labels)
        self.plot = plot = view.inset(left, draw_legend(ink, keys, view.inset(left, 4, 4, 0)) + 14, 16, 2 * line + 10)
        self._origin = plot.left + sheet.left - view.left, plot.bottom + sheet.bottom - view.bottom
        self._scale = (
            max(1, plot.width + sheet.width - view.width) / across.limit,
            max(1, plot.height + sheet.height - view.height) / up.limit,
        )
        (x0, y0), (sx, sy) = self._origin, self._scale
        for value in _ticks((plot.left - x0) / sx, (plot.right - x0) / sx, 80 / sx):
            ink.line(self.x(value), plot.bottom, self.x(value), plot.bottom + 3, ink.theme.muted)
            ink.text(self.x(value), plot.bottom + 4 + line / 2, self._tick(value), CENTRE)
        for value in _ticks((y0 - plot.bottom) / sy, (y0 - plot.top) / sy, 60 / sy):
            ink.line(plot.left, self.y(value), plot.right, self.y(value), ink.theme.grid)
            ink.text(plot.left - 6, self.y(value), self._tick(value), RIGHT)
        ink.line(plot.left, plot.bottom, plot.right, plot.bottom, ink.theme.muted)
        ink.text(plot.centre[0], plot.bottom + 5 + 1.5 * line, self._title(across, view.width - left), CENTRE)
        ink.text(view.left + 4 + line / 2, plot.centre[1], self._title(up, plot.height + 2 * line), CENTRE, -90)

    def x(self, value: float) -> float:
        return self._origin[0] + value * self._scale[0]

    def y(self, value: float) -> float:
        return self._origin[1] - value * self._scale[1]

    def points(self, across: Floats, up: Floats) -> Floats:
        return np.column_stack([self._origin[0] + across * self._scale[0], self._origin[1] - up * self._scale[1]])

    def curve(self, across: Floats, up: Floats, colour: str, width: float = 1.0) -> None:
        points = self.points(across, up)
        self.ink.lines(np.hstack([points[:-1], points[1:]]), colour, width)

    def _tick(self, value: float) -> list[Run]:
        return [Run(f"{value:,.6g}", self.ink.theme.muted, scale=SMALL)]

    def _title(self, axis: Axis, room: float) -> list[Run]:
        return self.ink.type.shorten([Run(axis.title, self.ink.theme.text, scale=SMALL)], room)


def _ticks(low: float, high: float, spacing: float) -> list[float]:
    step = round_step(spacing)
    return [tick * step for tick in range(math.ceil(low / step - 1e-6), math.floor(high / step + 1e-6) + 1)]


def _key(ink: Ink, sign: str | Verdict, words: str) -> Key:
    return sign, [Run(words, ink.theme.text, scale=SMALL)]


class GapFigure(Figure):
    """Each haplotype's nearest other species against its furthest conspecific."""

    name = "Barcode gap"

    def __init__(self, gap: Gap) -> None:
        self.gap = gap
        self._places = np.flatnonzero(gap.plotted & (gap.other < SATURATED) & (gap.furthest < SATURATED))

    def draw(self, ink: Ink, view: Box, sheet: Box) -> None:
        gap, theme = self.gap, ink.theme
        within, between = 100 * gap.furthest[self._places], 100 * gap.other[self._places]
        across = Axis(f"Furthest conspecific ({gap.model}, %)", 1.04 * max(1, within.max(initial=0)))
        up = Axis("Nearest other (%)", 1.04 * max(1, between.max(initial=0)))
        keys = [_key(ink, Verdict.CONFIDENT, "Has a gap"), _key(ink, Verdict.DOUBTFUL, "No gap")]
        frame = Frame(ink, view, sheet, across, up, keys)
        room = frame.plot.inset(-5, -5, -5, -5)
        ink.clip(room)
        diagonal = np.array([0, min(across.limit, up.limit)])
        frame.curve(diagonal, diagonal, theme.muted)
        points = frame.points(within, between)
        x, y = points.T
        seen = np.flatnonzero((room.left <= x) & (x <= room.right) & (room.top <= y) & (y <= room.bottom))
        # One mark stands for all that would be drawn on top of it.
        cells = np.column_stack([points[seen] // 3, between[seen] > within[seen]])
        seen = seen[np.unique(cells, axis=0, return_index=True)[1]]
        for place in seen.tolist():
            ink.marker(
                x[place], y[place], Verdict.CONFIDENT if between[place] > within[place] else Verdict.DOUBTFUL, 2.4
            )
        ink.clip(None)

        def describe(number: int) -> Target:
            place = self._places[seen[number]]
            return Target(
                f"{name_html(gap.species[place])} <b>{escape(gap.ids[place])}</b><br>furthest conspecific "
                f"{gap.furthest[place]:.2%}<br>nearest other species {gap.other[place]:.2%}",
                gap.ids[place],
            )

        ink.offer_many(np.hstack([points[seen] - 4, points[seen] + 4]), describe)


class ThresholdFigure(Figure):
    name = "Errors by threshold"
    zooms = (False, False)

    def __init__(self, gap: Gap) -> None:
        errors = gap.errors()
        self._model, self._best, self._total = gap.model, 100 * gap.best_threshold(), max(1, int(gap.weights.sum()))
        self._counts = np.array([errors.column(name) for name in ("false_positives", "false_negatives", "errors")])

    def draw(self, ink: Ink, view: Box, sheet: Box) -> None:
        theme, across, shares = ink.theme, 100 * THRESHOLDS, 100 * self._counts / self._total
        colours = (theme.species(0), theme.species(1), theme.text)
        titles = ("False positives (split)", "False negatives (lumped)", "Both")
        keys = [_key(ink, colour, title) for colour, title in zip(colours, titles, strict=True)]
        axes = Axis(f"Threshold ({self._model}, %)", across[-1]), Axis("Sequences (%)", 1.04 * max(1, shares.max()))
        frame = Frame(ink, view, sheet, *axes, keys)
        plot, best = frame.plot, frame.x(self._best)
        ink.line(best, plot.top, best, plot.bottom, theme.muted)
        words, right = [Run(f"fewest errors at {self._best:.1f}%", theme.text, scale=SMALL)], best > plot.centre[0]
        ink.text(best + (-5 if right else 5), plot.top + 2, words, RIGHT if right else 0)
        for share, colour, width in zip(shares[::-1], colours[::-1], (3.0, 1.5, 1.5), strict=True):
            frame.curve(across, share, colour, width)
        x, half = frame.points(across, across)[:, 0], (frame.x(across[0]) - frame.x(0)) / 2

        def describe(step: int) -> Target:
            split, lumped, _ = self._counts[:, step].tolist()
            return Target(
                f"<b>{across[step]:.1f}%</b><br>{count(split, 'sequence')} out of reach of their own species<br>"
                f"{count(lumped, 'sequence')} within reach of another"
            )

        ink.offer_many(np.column_stack(np.broadcast_arrays(x - half, plot.top, x + half, plot.bottom)), describe)


class ReliabilityFigure(Figure):
    name = "Reliability"
    zooms = (False, False)

    def __init__(self, reliability: Reliability) -> None:
        self.reliability = reliability

    def draw(self, ink: Ink, view: Box, sheet: Box) -> None:
        theme, curve = ink.theme, self.reliability
        keys = [_key(ink, theme.accent, "This library, with 95% intervals"), _key(ink, theme.muted, "Ideal")]
        pale = theme.tint(theme.accent, 0.45)
        keys += [_key(ink, pale, f"Under {FEW_TRIALS} trials")] * any(trials < FEW_TRIALS for trials in curve.trials)
        frame = Frame(
            ink, view, sheet, Axis("Stated probability (%)", 100), Axis("Names that were right (%)", 100), keys
        )
        frame.curve(np.array([0, 100.0]), np.array([0, 100.0]), theme.muted)
        firm = np.array(curve.trials) >= FEW_TRIALS
        frame.curve(100 * np.array(curve.stated)[firm], 100 * np.array(curve.observed)[firm], theme.accent, 1.6)
        for stated, observed, trials in zip(curve.stated, curve.observed, curve.trials, strict=True):
            x, y = frame.x(100 * stated), frame.y(100 * observed)
            low, high = wilson_interval(observed * trials, trials)
            ink.line(x, frame.y(100 * low), x, frame.y(100 * high), pale)
            ink.circle(x, y, 3.5, theme.accent if trials >= FEW_TRIALS else pale)
            hint = f"Stated {stated:.1%}, right {observed:.1%}<br>{count(trials, 'trial')}"
            ink.offer(Box(x - 7, y - 7, 14, 14), Target(hint))
