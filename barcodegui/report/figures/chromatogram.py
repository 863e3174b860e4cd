"""A specimen's Sanger reads, one above the other."""

from collections.abc import Sequence
from html import escape

import numpy as np

from barcodegui.core.alphabet import BASES
from barcodegui.core.arrays import Floats
from barcodegui.core.records import Trace
from barcodegui.report.figures.ink import CENTRE, LEFT, RIGHT, Box, Figure, Ink, Point, Run, Target, Type
from barcodegui.report.figures.parts import SMALL

LEAST_HEIGHT = 96
MARGIN = 12
BEST_QUALITY = 60
BASE, START, STOP = range(3)  # what a target is, after its read's number


class ChromatogramFigure(Figure):
    """Bases are evenly spaced, and the signal is stretched to put each peak under its base."""

    name = "Chromatogram"
    zooms = (True, False)

    def __init__(self, traces: Sequence[Trace]) -> None:
        self.traces = traces
        self.cursor = (-1, -1)  # a read and a base
        self.kept = [trace.kept for trace in traces]  # follows a trim handle while it is dragged
        self._longest = max(1, *(len(trace.bases) for trace in traces))
        self._heights = [_tall_peak(trace) for trace in traces]

    def size(self, type: Type, width: float, height: float) -> Point:
        return max(width, self._longest * type.line + 2 * MARGIN), max(height, LEAST_HEIGHT * len(self.traces))

    def focus(self, type: Type, sheet: Box) -> Point:
        read, base = self.cursor if self.cursor[0] >= 0 else (0, self.kept[0][0] + 12)
        return sheet.left + MARGIN + base * self._pitch(sheet), sheet.top + (read + 0.5) * sheet.height / len(
            self.traces
        )

    def boundary(self, sheet: Box, x: float) -> int:
        """The gap between bases that is nearest to a point."""
        return round((x - sheet.left - MARGIN) / self._pitch(sheet))

    def _pitch(self, sheet: Box) -> float:
        return max(1e-3, (sheet.width - 2 * MARGIN) / self._longest)

    def draw(self, ink: Ink, view: Box, sheet: Box) -> None:
        height = sheet.height / len(self.traces)
        ink.clip(view)
        for read in range(len(self.traces)):
            band = Box(view.left, sheet.top + read * height, view.width, height)
            if band.meets(view):
                self._read(ink, read, band, sheet.left + MARGIN, self._pitch(sheet))
        ink.clip(None)

    def _read(self, ink: Ink, read: int, band: Box, origin: float, pitch: float) -> None:
        theme, line, trace, (start, stop) = ink.theme, ink.type.line, self.traces[read], self.kept[read]
        plot, letters = band.inset(0, 2 * line + 4, 0, line + 1), band.top + 1.5 * line + 3
        first = max(0, int((band.left - origin) / pitch) - 1)
        bases = np.arange(first, min(len(trace.bases), int((band.right - origin) / pitch) + 2))
        xs = origin + (bases + 0.5) * pitch
        edges = origin + start * pitch, origin + stop * pitch
        for left, right in ((band.left, min(edges[0], band.right)), (max(edges[1], band.left), band.right)):
            if left < right:
                ink.rectangle(
                    Box(left, plot.top - line, right - left, plot.height + line), theme.tint(theme.muted, 0.16)
                )
        title = f"  {'reverse' if trace.reverse else 'forward'} read, bases {start + 1} to {stop} kept"
        words = [Run(trace.name, theme.text, bold=True), Run(title if stop > start else "  nothing kept", theme.muted)]
        ink.text(band.left + 6, band.top + 2 + line / 2, ink.type.shorten(words, band.width - 12))
        if len(bases):
            tops = plot.bottom - plot.height * np.minimum(trace.quality[bases], BEST_QUALITY) / BEST_QUALITY
            sides = np.column_stack([xs - pitch / 2, xs + pitch / 2]).ravel().tolist()
            steps = list(zip(sides, np.repeat(tops, 2).tolist(), strict=True))
            ink.polygon([(sides[0], plot.bottom), *steps, (sides[-1], plot.bottom)], theme.tint(theme.accent, 0.1))
            if self.cursor[0] == read:
                box = Box(origin + self.cursor[1] * pitch, plot.top - line, pitch, plot.height + line)
                ink.rectangle(box, theme.tint(theme.accent, 0.25), theme.accent)
            self._signal(ink, read, trace.peaks[bases].astype(float), xs, plot)
        every = next(step for step in (10, 50, 100, 1000, 10**9) if step * pitch >= 40)
        for base, x in zip(bases.tolist(), xs.tolist(), strict=True):
            letter = trace.bases[base]
            if pitch >= 0.7 * ink.type.size:
                colour = theme.base(letter) if start <= base < stop else theme.muted
                ink.text(x, letters, [Run(letter, colour, bold=start <= base < stop)], CENTRE)
            if (base + 1) % every == 0:
                ink.text(x, plot.bottom + line / 2 + 1, [Run(str(base + 1), theme.muted, scale=SMALL)], CENTRE)

        def describe(place: int) -> Target:
            base = int(bases[place])
            hint = f"<b>{escape(trace.bases[base])}</b> at {base + 1}, quality {trace.quality[base]}"
            return Target(hint + "<br>Click it and type a letter to correct it", place=(read, BASE, base))

        corners = np.broadcast_arrays(xs - pitch / 2, plot.top - line, xs + pitch / 2, plot.bottom)
        ink.offer_many(np.column_stack(corners), describe)
        for end, x, side in ((START, edges[0], RIGHT), (STOP, edges[1], LEFT)):
            ink.line(x, plot.top - line, x, plot.bottom, theme.accent, 2)
            grip = Box(x - 7 * side, plot.centre[1] - 10, 7, 20)
            ink.rectangle(grip, theme.accent)
            ink.offer(Box(grip.left - 2, plot.top, 11, plot.height), Target("Drag to trim", place=(read, end, 0)))

    def _signal(self, ink: Ink, read: int, peaks: Floats, xs: Floats, plot: Box) -> None:
        signal = self.traces[read].signal
        moments = np.arange(max(0, int(peaks.min())), min(signal.shape[1], int(peaks.max()) + 1))
        x = np.interp(moments, np.maximum.accumulate(peaks), xs)
        for letter, channel in zip(BASES, signal, strict=True):
            y = plot.bottom - plot.height * np.clip(channel[moments] / self._heights[read], 0, 1)
            ink.lines(np.column_stack([x[:-1], y[:-1], x[1:], y[1:]]), ink.theme.base(letter))


def _tall_peak(trace: Trace) -> float:
    """The signal that fills the height. A dye blob must not flatten the rest."""
    peaks = trace.peaks[slice(*trace.kept)] if trace.kept[1] > trace.kept[0] else trace.peaks
    heights = trace.signal[:, peaks[(peaks >= 0) & (peaks < trace.signal.shape[1])]].max(axis=0)
    return max(1.0, 1.15 * float(np.quantile(heights, 0.95))) if len(heights) else 1.0
