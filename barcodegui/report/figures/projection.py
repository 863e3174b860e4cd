"""From a tree's depths and rows to pixels, for the rectangular and the circular form."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints
from barcodegui.report.figures.ink import LEFT, RIGHT, Box, Ink, Run

SWEEP = math.tau * 0.985  # the gap shows where the circle begins


class Projection(ABC):
    """`along` is in pixels from the root's side of the sheet; `row` counts tips and folded clades."""

    start: float  # the root's `along`
    edge: float  # the deepest tip's
    pitch: float  # pixels from one row to the next, at the edge
    limit: float  # the `along` by which labels must end
    lined_up: bool  # labels start at the edge, not at their tips

    @abstractmethod
    def points(self, along: Floats, row: Floats) -> Floats:
        """One row of x and y for each."""

    @abstractmethod
    def sees(self, low: Floats | Ints, high: Floats | Ints) -> Bools:
        """Whether any row in each range can be in view."""

    @abstractmethod
    def across(self, along: Floats, low: Floats, high: Floats) -> tuple[Floats, Ints]:
        """The segments that join two rows at one depth, and the join that each is part of."""

    @abstractmethod
    def write(self, ink: Ink, along: float, row: float, runs: Sequence[Run]) -> Box:
        """Write outwards from a point. Returns the area that answers the pointer."""

    def point(self, along: float, row: float) -> tuple[float, float]:
        x, y = self.points(np.array([along]), np.array([row]))[0].tolist()
        return x, y


class Rectangular(Projection):
    def __init__(self, view: Box, area: Box, rows: int, span: float, line: float, lined_up: bool) -> None:
        self.start, self.edge, self.limit, self.lined_up = area.left, area.left + span, area.right, lined_up
        self.pitch = min(area.height / rows, 2 * line)
        self._top = area.centre[1] - rows * self.pitch / 2
        self._low, self._high = ((y - self._top) / self.pitch for y in (view.top, view.bottom))

    def points(self, along: Floats, row: Floats) -> Floats:
        return np.column_stack([along, self._top + row * self.pitch])

    def sees(self, low: Floats | Ints, high: Floats | Ints) -> Bools:
        return (high > self._low + 1e-6) & (low < self._high - 1e-6)

    def across(self, along: Floats, low: Floats, high: Floats) -> tuple[Floats, Ints]:
        ends = [self.points(along, np.clip(row, self._low - 1, self._high + 1)) for row in (low, high)]
        return np.hstack(ends), np.arange(len(along))

    def write(self, ink: Ink, along: float, row: float, runs: Sequence[Run]) -> Box:
        y = self._top + row * self.pitch
        return Box(along - 8, y - ink.type.line / 2, ink.text(along, y, runs) + 10, ink.type.line)


class Circular(Projection):
    lined_up = True

    def __init__(self, view: Box, area: Box, rows: int, labels: float) -> None:
        self.limit = max(10.0, min(area.width, area.height) / 2)
        self.edge = self.limit - min(labels, 0.55 * self.limit)
        self.start = 0.04 * self.edge
        self._centre, self._turn, self._rows = np.array(area.centre), SWEEP / rows, rows
        corners = np.array([(x, y) for x in (view.left, view.right) for y in (view.top, view.bottom)]) - self._centre
        # Zoomed in on the root, the rim is out of sight and its detail is not wanted.
        self.pitch = self._turn * min(self.edge, float(np.hypot(*corners.T).max()))
        self._angles = (-math.tau, math.tau)
        if not view.meets(Box(*area.centre, 1e-9, 1e-9)):
            towards = math.atan2(*corners.mean(axis=0)[::-1])
            aside = (np.arctan2(corners[:, 1], corners[:, 0]) - towards + math.pi) % math.tau - math.pi
            self._angles = (towards + aside.min(), towards + aside.max())

    def points(self, along: Floats, row: Floats) -> Floats:
        points: Floats = self._centre + along[:, None] * np.column_stack(
            [np.cos(row * self._turn), np.sin(row * self._turn)]
        )
        return points

    def sees(self, low: Floats | Ints, high: Floats | Ints) -> Bools:
        first, last, whole = (angle / self._turn for angle in (*self._angles, math.tau))
        return ((high > first) & (low < last)) | ((high > first + whole) & (low < last + whole))

    def across(self, along: Floats, low: Floats, high: Floats) -> tuple[Floats, Ints]:
        # Chords of this length lie within a fifth of a pixel of the arc.
        pieces = np.clip(np.ceil((high - low) * self._turn * np.sqrt(along) / 1.2), 1, 400).astype(np.int64)
        join = np.repeat(np.arange(len(along)), pieces)
        place = np.arange(len(join)) - np.repeat(np.cumsum(pieces) - pieces, pieces)
        step = ((high - low) / pieces)[join]
        return np.hstack([self.points(along[join], low[join] + step * (place + end)) for end in (0, 1)]), join

    def write(self, ink: Ink, along: float, row: float, runs: Sequence[Run]) -> Box:
        angle = row * self._turn
        upright = math.cos(angle) >= 0
        x, y = self.point(along, row)
        width = ink.text(x, y, runs, LEFT if upright else RIGHT, math.degrees(angle) + (0 if upright else 180))
        far_x, far_y = self.point(along + min(width, 30), row)
        return Box(min(x, far_x) - 4, min(y, far_y) - 4, abs(x - far_x) + 8, abs(y - far_y) + 8)
