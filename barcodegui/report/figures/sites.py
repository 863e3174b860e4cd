"""The sites at which a sample and its candidates differ."""

from collections import defaultdict

from barcodegui.analysis.sites import Sites
from barcodegui.core.alphabet import BASES, decode
from barcodegui.report.figures.ink import CENTRE, Box, Figure, Ink, Point, Run, Target, Type, taxon_runs
from barcodegui.report.figures.parts import SMALL, count, fitted, tip_runs, tip_target
from barcodegui.report.style import LIGHT, Theme

LABEL_SHARE = 0.38  # of the width, at most


class SitesFigure(Figure):
    """A dot is the same base as in the first row. The labels and the positions stay in place as the rest scrolls."""

    name = "Sites that differ"
    zooms = (False, False)
    stretches = False

    def __init__(self, sites: Sites, columns: range | None = None) -> None:
        self.sites = sites
        self.columns = range(len(sites.positions)) if columns is None else columns
        self._rows = [decode(row) for row in sites.codes]

    def _labels(self, theme: Theme) -> list[list[Run]]:
        colours = self.sites.colours
        return [
            tip_runs(tip, theme.species(colours.get(tip.species, -1)), theme, row == 0)
            for row, tip in enumerate(self.sites.tips)
        ]

    def _margins(self, type: Type, width: float) -> Point:
        widest = max(map(type.width, self._labels(LIGHT))) + 24
        position = Run(str(max(self.sites.positions, default=100)), "", bold=True, scale=SMALL)
        spare = width - len(self.sites.positions) * type.line - 4
        summary = 0 if self.columns.start else type.line
        return min(widest, max(LABEL_SHARE * width, spare)), summary + 9 + type.width([position])

    def size(self, type: Type, width: float, height: float) -> Point:
        left, top = self._margins(type, width)
        return max(width, left + len(self.columns) * type.line + 4), max(height, top + len(self._rows) * type.line + 3)

    def blocks(self, type: Type, width: float) -> list["SitesFigure"]:
        across = max(1, int((width - self._margins(type, width)[0] - 4) / type.line + 1e-6))
        starts = range(0, max(1, len(self.sites.positions)), across)
        return [SitesFigure(self.sites, self.columns[start : start + across]) for start in starts]

    def summary(self, theme: Theme) -> list[Run]:
        sites = self.sites
        if not sites.pair:
            return [Run(f"These sequences differ at {count(len(sites.positions), 'site')}", theme.text)]
        first, second = (taxon_runs(name, theme.species(sites.colours[name])) for name in sites.pair)
        unread = [Run(f"; {sites.unread} more where it was not read", theme.muted)] * bool(sites.unread)
        if not (total := int(sites.separating.sum())):
            opening = f"No site that {sites.tips[0].id} covers" if sites.unread else "No site"
            return [Run(f"{opening} parts the nearest ", theme.text), *first, Run(" and ", theme.text), *second]
        return [
            Run(f"Of {count(total, 'site')} parting the nearest haplotypes, {sites.agreement[0]} as in ", theme.text),
            *first, Run(f" and {sites.agreement[1]} as in ", theme.text), *second, *unread,
        ]  # fmt: skip

    def focus(self, type: Type, sheet: Box) -> Point:
        rows = [row for row, tip in enumerate(self.sites.tips) if row and tip.stands_for(self.selected)]
        return sheet.left, sheet.top + (self._margins(type, sheet.width)[1] / 2 + rows[0] * type.line if rows else 0)

    def draw(self, ink: Ink, view: Box, sheet: Box) -> None:
        theme, cell, sites = ink.theme, ink.type.line, self.sites
        left, top = self._margins(ink.type, view.width)
        body = view.inset(left, top, 0, 0)
        if not self.columns.start:
            ink.text(view.left + 6, view.top + 3 + cell / 2, fitted(ink.type, self.summary(theme), view.width - 12))
        first = max(0, int((view.left - sheet.left) // cell))
        columns = self.columns[first : first + int(body.width // cell) + 2]
        origin = sheet.left + left - self.columns.start * cell
        ink.clip(view.inset(left, 0, 0, 0))
        for column in columns:
            x, separating = origin + column * cell, bool(sites.separating[column])
            number = Run(
                str(sites.positions[column]), theme.text if separating else theme.muted, False, separating, SMALL
            )
            ink.text(x + cell / 2, body.top - 3, [number], angle=-90)
            hint = (
                f"Site {number.text}" + ", which parts the nearest haplotypes of the two leading species" * separating
            )
            ink.offer(Box(x, view.top, cell, view.height), Target(hint))
        if len(sites.positions):
            ink.clip(None)
            corner = [Run(sites.numbering, theme.muted, scale=SMALL)]
            ink.text(view.left + 18, body.top - cell / 2 - 2, ink.type.shorten(corner, left - 22))
        labels = self._labels(theme)
        for row, tip in enumerate(sites.tips):
            y = body.top if row == 0 else sheet.top + top + row * cell  # the first row stays in place too
            band = Box(view.left, y, view.width, cell)
            room = view.inset(0, top + (cell if row else 0), 0, 0)
            if not band.meets(room):
                continue
            ink.clip(room)
            if row == 0 or tip.stands_for(self.selected):
                ink.rectangle(band, theme.tint(theme.accent, 0.14))
            if tip.sample:
                ink.marker(view.left + 10, y + cell / 2, tip.verdict)
            ink.text(view.left + 18, y + cell / 2, fitted(ink.type, labels[row], left - 22))
            ink.offer(band._replace(width=left), tip_target(tip))
            ink.clip(room.inset(left, 0, 0, 0))
            self._bases(ink, row, [(column, Box(origin + column * cell, y, cell, cell)) for column in columns])
        ink.clip(None)

    def _bases(self, ink: Ink, row: int, cells: list[tuple[int, Box]]) -> None:
        theme, ours, first = ink.theme, self._rows[row], self._rows[0]
        letters: dict[str, list[Box]] = defaultdict(list)
        for column, box in cells:
            letters["." if row and ours[column] == first[column] in BASES else ours[column]].append(box)
        ink.boxes([Box(box.centre[0] - 1, box.centre[1] - 1, 2, 2) for box in letters.pop(".", [])], theme.muted)
        for letter, boxes in letters.items():
            if letter in BASES:
                ink.boxes([box.inset(0.5, 0.5, 0.5, 0.5) for box in boxes], theme.tint(theme.base(letter), 0.18))
            for box in boxes:
                ink.text(*box.centre, [Run(letter, theme.base(letter), bold=True)], CENTRE)
