"""A survey's figures: stacked bars of taxa and groups, and accumulation curves."""

from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from typing import NamedTuple

import numpy as np

from barcodegui.core.arrays import Floats, Ints
from barcodegui.core.errors import InputError
from barcodegui.core.text import printable
from barcodegui.figures.axes import ChartFigure
from barcodegui.figures.charts import HEADROOM
from barcodegui.figures.parts import SMALL, Key, legend_key
from barcodegui.figures.plot import Axis, Chart, Curve, Intervals, Layer, Panel, Points, Viewport
from barcodegui.figures.renderer import Box, Figure, FontSet, Point, Renderer, Target, TextSpan, taxon_runs
from barcodegui.figures.style import LIGHT, Theme
from barcodegui.figures.tally import Tally, TallyFigure
from barcodegui.survey.richness import accumulation
from barcodegui.survey.survey import IN_BLANKS, Assemblage, Survey
from barcodegui.survey.taxa import RowKind
from barcodegui.taxonomy.identification import Label
from barcodegui.taxonomy.ranks import MAIN_RANKS, Rank
from barcodegui.taxonomy.taxon import Taxon

MOST_COLOURED = 8  # taxa or curves; the palette tells no more apart
CHARTED_SHARE = 0.5  # of the specimens or reads, which the coloured taxa should hold
MOST_BARS = 300
MOST_OVERVIEW_BARS = 25
OTHER, UNRESOLVED = -1, -2  # in place of the index of a colour
_ESTIMATE_ROOM = 0.03  # of the x axis, for each estimate


class Part(NamedTuple):
    name: str
    colour: int  # its index in the palette, `OTHER` or `UNRESOLVED`


class StackedBars(Figure):
    """A bar for each name, with a length for each part. Its colours are those of the theme that it is drawn in."""

    zooms = (False, False)
    stretches = False

    def __init__(
        self, name: str, names: Sequence[str], parts: Sequence[Part], lengths: Ints, as_shares: bool = False
    ) -> None:
        self.name, self.names, self.parts, self.lengths, self.as_shares = name, names, parts, lengths, as_shares
        self._tallies: dict[Theme, TallyFigure] = {}

    def size(self, fonts: FontSet, width: float, height: float) -> Point:
        across, down = self._tally(LIGHT).size(fonts, width, height)
        return across, down + _title_height(fonts)

    def draw(self, renderer: Renderer, view: Box, sheet: Box) -> None:
        fonts, theme = renderer.fonts, renderer.theme
        title = fonts.shorten([TextSpan(printable(self.name), theme.text, bold=True)], sheet.width - 8)
        renderer.text(sheet.left + 4, sheet.top + _title_height(fonts) / 2, title)
        bars = sheet.inset(4, _title_height(fonts), 4, 0)
        self._tally(theme).draw(renderer, bars, bars)

    def _tally(self, theme: Theme) -> TallyFigure:
        if theme not in self._tallies:
            greys = {OTHER: theme.tint(theme.muted, 0.65), UNRESOLVED: theme.tint(theme.muted, 0.3)}
            colours = [greys.get(part.colour) or theme.species(part.colour) for part in self.parts]
            tallies = [
                Tally(_spans(name, theme), [pair for pair in zip(colours, lengths, strict=True) if pair[1]])
                for name, lengths in zip(self.names, self.lengths.tolist(), strict=True)
            ]
            used = zip(colours, self.parts, self.lengths.sum(axis=0).tolist(), strict=True)
            legend: list[Key] = [(colour, _spans(part.name, theme, SMALL)) for colour, part, has in used if has]
            self._tallies[theme] = TallyFigure(tallies, legend, self.as_shares)
        return self._tallies[theme]


def _title_height(fonts: FontSet) -> float:
    return 1.6 * fonts.line


def _spans(name: str, theme: Theme, scale: float = 1.0) -> list[TextSpan]:
    if isinstance(name, Label):
        return taxon_runs(name, theme.text, scale=scale)
    return [TextSpan(printable(name), theme.text, scale=scale)]


def _largest(totals: Ints, most: int) -> Ints:
    """Their indices, largest first."""
    return np.argsort(-totals, kind="stable")[: min(most, np.count_nonzero(totals))]


def _shown_groups(survey: Survey, most: int) -> tuple[Ints, str]:
    """All the groups or, in their order, the largest, and the words that say so."""
    totals = survey.counts.sum(axis=0)
    if len(totals) <= most:
        return np.arange(len(totals)), ""
    shown = np.sort(_largest(totals, most))
    return shown, f" (the {len(shown):,} largest of {len(totals):,})"


def _commonest(survey: Survey, taxon_of: Ints) -> Ints:
    totals = np.bincount(taxon_of + 1, survey.totals)[1:]
    return _largest(totals.astype(np.int64), MOST_COLOURED)


def _charted_taxa(survey: Survey) -> tuple[str, Sequence[str], Ints]:
    """The level to colour by, its taxa, and each row's taxon or -1.

    Among a thousand species the commonest are slivers, so a higher rank is taken if it colours much more of the bars.
    """

    def coloured(taxon_of: Ints) -> float:
        return float(survey.totals[np.isin(taxon_of, _commonest(survey, taxon_of))].sum() / survey.totals.sum())

    rows, own = survey.rows, survey.options.rank or Rank.SPECIES
    shown = list(map(survey.shown_name, range(len(rows))))
    choices = [(survey.options.level, shown, np.where(survey.is_taxon, range(len(rows)), -1))]
    for rank in (rank for rank in reversed(MAIN_RANKS) if rank.depth < own.depth):
        if coloured(choices[-1][2]) >= CHARTED_SHARE:
            break
        names = sorted({row.lineage[rank] for row in rows if rank in row.lineage})
        numbers = {name: number for number, name in enumerate(names)}
        taxon_of = np.array([numbers.get(row.lineage.get(rank, ""), -1) for row in rows])
        if len(names) > 1:
            choices.append((rank.value, [_name_at(rank, name) for name in names], taxon_of))
    return max(choices, key=lambda choice: coloured(choice[2]))


def _name_at(rank: Rank, name: str) -> str:
    return Label.naming(name, (Taxon(name, name),)) if rank is Rank.GENUS else name


def composition_figure(survey: Survey, most: int = MOST_BARS) -> StackedBars | None:
    """Reads are drawn as shares, since their number at a site depends on the sequencing and not on the site."""
    if not survey.counts.any():
        return None
    groups, remark = _shown_groups(survey, most)
    counts, (level, names, taxon_of) = survey.counts[:, groups], _charted_taxa(survey)
    commonest = _commonest(survey, taxon_of).tolist()
    members = [taxon_of == taxon for taxon in commonest]
    members += [(taxon_of >= 0) & ~np.isin(taxon_of, commonest), taxon_of < 0]
    lengths = np.column_stack([counts[rows].sum(axis=0) for rows in members])
    parts = [Part(names[taxon], colour) for colour, taxon in enumerate(commonest)]
    # Above the survey's own level, the rest includes clusters that do count as taxa.
    rest = "Unresolved" if level == survey.options.level else f"{level.capitalize()} not known"
    parts += [Part("Other taxa", OTHER), Part(rest, UNRESOLVED)]
    of_reads = survey.census.of_reads
    if level == survey.options.level and survey.blanks.amounts[commonest].any():
        remark += f" ({IN_BLANKS} also in a blank)"
    title = f"{'Share of reads' if of_reads else 'Specimens'} by {level} and {survey.grouping.title}{remark}"
    return StackedBars(title, [survey.grouping.names[group] for group in groups], parts, lengths, of_reads)


def overview_figure(survey: Survey, most: int = MOST_OVERVIEW_BARS) -> StackedBars | None:
    overview = survey.overview
    if not overview.lines:
        return None
    shown, lengths = _largest(overview.totals, most), np.column_stack([overview.amounts[kind] for kind in RowKind])
    names = []
    for line in (overview.lines[index] for index in shown):
        above = f"{line[0]} indet." if line[0] else "(not known)"
        names.append(_name_at(overview.ranks[-1], line[-1]) if line[-1] else above)
    parts = [Part("Named to species", 0), Part("In unnamed clusters", 4), Part("Unresolved", UNRESOLVED)]
    remark = f" (the {len(shown)} largest of {len(overview.lines):,})" if len(shown) < len(overview.lines) else ""
    title = f"{survey.census.measure.capitalize()} by {overview.ranks[-1]}{remark}"
    return StackedBars(title, names, parts, lengths[shown])


def sharing_figure(survey: Survey, most: int = MOST_BARS) -> StackedBars | None:
    if len(survey.grouping.names) < 2 or not survey.present.any():
        return None
    groups, remark = _shown_groups(survey, most)
    spread, present = survey.present.sum(axis=1), survey.present[:, groups]
    everywhere = spread == len(survey.grouping.names)
    lengths = np.column_stack(
        [present[rows].sum(axis=0) for rows in (spread == 1, (spread > 1) & ~everywhere, everywhere)]
    )
    parts = [Part("Only here", 1), Part("Shared with some", 0), Part("In all", OTHER)]
    names = [survey.grouping.names[group] for group in groups]
    return StackedBars(f"Taxa by {survey.grouping.title}{remark}", names, parts, lengths)


class AccumulationFigure(ChartFigure):
    """Each curve ends at what was found. To the right of all the curves stand the estimates, with their intervals."""

    name = "Accumulation curves"
    zooms = (True, True)

    def __init__(self, survey: Survey, assemblages: Sequence[Assemblage]) -> None:
        self.assemblages = assemblages[: MOST_COLOURED + 1]
        self._curves = [accumulation(one.frequencies, one.units) for one in self.assemblages]
        self._estimator, self._level = survey.estimator, survey.options.level
        self._units = "Sampling units" if survey.census.of_reads else "Specimens"

    def chart(self, theme: Theme, viewport: Viewport) -> Chart:
        longest = max(1, *(one.units for one in self.assemblages))
        layers: list[Layer] = []
        legend, highest = [], 1.0
        for index, (one, (drawn, taxa)) in enumerate(zip(self.assemblages, self._curves, strict=True)):
            colour, describe = theme.species(index), partial(self._describe, one)
            layers.append(Curve(x=drawn.astype(float), y=taxa, colour=colour, width=1.8))
            layers.append(Points(x=_at(one.units), y=taxa[-1:], fill=colour, describe=describe))
            legend.append(legend_key(colour, printable(one.name), theme))
            if estimate := one.estimate:
                x = _at(longest * (1 + _ESTIMATE_ROOM * (index + 1)))
                layers.append(Intervals(x=x, low=_at(estimate.low), high=_at(estimate.high), colour=colour, width=1.4))
                layers.append(Points(x=x, y=_at(estimate.taxa), fill=theme.background, edge=colour, describe=describe))
            highest = max(highest, estimate.high if estimate else taxa[-1])
        return Chart(
            x=Axis(title=self._units, high=longest * (1 + _ESTIMATE_ROOM * (len(self.assemblages) + 1))),
            y=Axis(title=f"Taxa, by {self._level}", short_title="Taxa", high=HEADROOM * highest),
            panels=[Panel(layers=layers)],
            legend=legend,
            remark=[TextSpan(f"Rings on the right: {self._estimator}, with 95% intervals", theme.muted, scale=SMALL)],
        )

    def _describe(self, one: Assemblage, _point: int) -> Target:
        text = f"<b>{escape(one.name)}</b><br>Taxa found: {len(one.frequencies):,}"
        if estimate := one.estimate:
            text += f"<br>{self._estimator}: {estimate.taxa:,.1f} ({estimate.low:,.1f} to {estimate.high:,.1f})"
        return Target(text)


def _at(value: float) -> Floats:
    return np.array([float(value)])


def accumulation_figure(survey: Survey) -> AccumulationFigure | None:
    """The whole survey, and its groups too if they are few."""
    whole, groups = survey.assemblages[0], [one for one in survey.assemblages if one.group is not None]
    if not len(whole.frequencies):
        return None
    return AccumulationFigure(survey, [whole, *groups] if 1 < len(groups) <= MOST_COLOURED else [whole])


def survey_figure(survey: Survey, table: str) -> Figure:
    """The figure that goes with one of the survey's tables."""
    makers: dict[str, Callable[[Survey], Figure | None]] = {
        "taxa": composition_figure,
        "overview": overview_figure,
        "richness": accumulation_figure,
        "accumulation": accumulation_figure,
        "shared": sharing_figure,
    }
    if table not in makers:
        raise InputError(f"The table '{table}' has no figure. Those that have are: {', '.join(makers)}.")
    if (figure := makers[table](survey)) is None:
        raise InputError(f"There is nothing to draw for '{table}': the survey has too few groups or taxa.")
    return figure
