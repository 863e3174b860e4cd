"""The survey: its taxa by site, their richness, and what the controls of read counts hold."""

from collections.abc import Iterator, Sequence

import numpy as np

from barcodegui.core.errors import LimitError
from barcodegui.core.job import Job
from barcodegui.core.table import Cell
from barcodegui.figures.renderer import FontSet, TextSpan
from barcodegui.figures.survey import accumulation_figure, composition_figure
from barcodegui.report.documents.blocks import (
    FIGURE_TYPE,
    WIDTH,
    Block,
    Column,
    FigureBlock,
    Grid,
    Heading,
    Number,
    Paragraph,
    Row,
    muted,
    plain,
    taxon,
)
from barcodegui.report.documents.phrases import cut_short, warning, whole
from barcodegui.report.documents.scope import Scope
from barcodegui.survey.census import take_census
from barcodegui.survey.survey import Survey, is_survey, survey_of
from barcodegui.survey.tables import controls_table

BRIEF_ROWS = 12  # of a table or of bars, in a short report
MOST_BARS = 40  # which fit on a page
MOST_COLUMNS, LONGEST_HEADING = 8, 24
CHART_HEIGHT = 230
WHOLE_TABLE = "The survey's workbook has the whole table."


def survey_section(scope: Scope, job: Job) -> Iterator[Block]:
    project = scope.project
    if not is_survey(project, job.part(0, 0.2)):
        return
    census = take_census(project, job.part(0.2, 0.4), {call.query for call in scope.calls})
    try:
        survey = survey_of(project, job.part(0.4, 1), census)
    except LimitError as error:
        yield Paragraph(plain(str(error)))
        return
    if not len(survey.found):
        return
    yield Paragraph([*plain(f"{survey.summary} "), *muted(" ".join(survey.notes))])
    most = BRIEF_ROWS if scope.brief else None
    yield from _richness(survey, most)
    if not scope.brief:
        yield from _figures(survey)
    if survey.grouping.by:
        yield from _taxa(survey, most)
    yield from _controls(survey, most)


def _richness(survey: Survey, most: int | None) -> Iterator[Block]:
    titles = (survey.census.measure.capitalize(), "Taxa", "Only here", survey.estimator, "95% interval")
    columns = [Column(survey.grouping.title or "Group", 34), *(Column(title, 13, True) for title in titles)]
    rows = []
    for one in survey.assemblages[:most]:
        cells = [plain(one.name), whole(one.total), whole(len(one.frequencies)), _count(one.unique)]
        if estimate := one.estimate:
            interval = Number(f"{estimate.low:,.0f} to {estimate.high:,.0f}", estimate.low)
            rows.append(Row([*cells, whole(round(estimate.taxa)), interval]))
        else:
            rows.append(Row([*cells, _count(None), _count(None)]))
    yield Grid(columns, rows)
    yield from _left_out(len(rows), len(survey.assemblages))


def _figures(survey: Survey) -> Iterator[Block]:
    if curves := accumulation_figure(survey):
        caption = "The mean number of taxa in a random part of the survey. A curve that still rises has more to find."
        yield FigureBlock([(WIDTH, [(curves, CHART_HEIGHT)])], caption)
    if bars := composition_figure(survey, MOST_BARS):
        height = bars.size(FontSet(size=FIGURE_TYPE), WIDTH, 0)[1]
        yield FigureBlock([(WIDTH, [(bars, height)])], "The commonest taxa in each group.")


def _taxa(survey: Survey, most: int | None) -> Iterator[Block]:
    """A page has room for a few groups. With more, each taxon has the number of groups that it was found in."""
    names, found = survey.grouping.names, survey.found
    if most and len(found) > most:
        found = np.sort(found[np.argsort(-survey.totals[found], kind="stable")[:most]])
    if len(names) <= MOST_COLUMNS:
        titles, counts = [cut_short(name, LONGEST_HEADING) for name in names], survey.counts
    else:
        titles, counts = [f"Groups, of {len(names):,}"], (survey.counts > 0).sum(axis=1, keepdims=True)
    commonest = "The commonest taxa" if len(found) < len(survey.found) else "Taxa"
    yield Heading(plain(f"{commonest} by {survey.grouping.title}"), level=3)
    columns = [Column("Name", 34), *(Column(title, 12, True) for title in ("Total", *titles))]
    rows = (
        Row(
            [taxon(survey.shown_name(row)), whole(int(survey.totals[row])), *map(_count, counts[row].tolist())],
            remark=warning(caution) if (caution := survey.caution(row)) else (),
        )
        for row in found.tolist()
    )
    yield Grid(columns, rows)
    if len(found) < len(survey.found) or len(names) > MOST_COLUMNS:
        yield Paragraph(muted(WHOLE_TABLE), FIGURE_TYPE)


def _controls(survey: Survey, most: int | None) -> Iterator[Block]:
    held = sorted(controls_table(survey).rows, key=lambda row: (row[1], -int(row[3] or 0)))
    if not held:
        return
    yield Heading(plain("What the controls hold"), level=3)
    columns = [Column("Control", 22), Column("Role", 16), Column("Name", 34), Column("Reads", 11, True)]
    rows = [
        Row([plain(str(site)), plain(str(role)), _name(name), _count(reads), _count(elsewhere)])
        for site, role, name, reads, elsewhere in held[:most]
    ]
    yield Grid([*columns, Column("In samples", 14, True)], rows)
    yield from _left_out(len(rows), len(held))


def _name(name: Cell) -> Sequence[TextSpan]:
    return taxon(name) if name and isinstance(name, str) else muted("no reads")


def _count(number: Cell) -> Number:
    return whole(number, zero="–") if isinstance(number, int) else Number("", None)


def _left_out(shown: int, rows: int) -> Iterator[Block]:
    if shown < rows:
        yield Paragraph(muted(f"These are {shown:,} of {rows:,} rows. {WHOLE_TABLE}"), FIGURE_TYPE)
