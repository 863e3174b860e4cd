"""A survey as tables."""

from collections.abc import Callable, Sequence

import numpy as np

from barcodegui.core.errors import InputError
from barcodegui.core.table import Cell, Table
from barcodegui.project.decisions import Action
from barcodegui.project.survey_options import SURVEY_TABLES
from barcodegui.survey.richness import accumulation
from barcodegui.survey.survey import Survey
from barcodegui.survey.taxa import RowKind
from barcodegui.taxonomy.ranks import MAIN_RANKS, Rank

NOT_A_CONTROL = "sample"


def taxa_table(survey: Survey) -> Table:
    """A row for each taxon, and after the columns that describe it, one for each group."""
    found = survey.found.tolist()
    rows = [survey.rows[index] for index in found]
    ranks = [rank for rank in MAIN_RANKS if rank is not Rank.SPECIES and any(rank in row.lineage for row in rows)]
    columns: dict[str, Sequence[Cell]] = {
        "name": [row.name for row in rows],
        "kind": [row.kind.value for row in rows],
        "identified_to": [str(row.identified_to) for row in rows],
        **{rank.value: [row.lineage.get(rank, "") for row in rows] for rank in ranks},
    }
    if any(row.cluster for row in rows):
        columns["cluster"] = [row.cluster for row in rows]
    samples = survey.census.sample
    for action in (Action.ACCEPTED, Action.RENAMED):
        if (is_theirs := np.array([done is action for done in survey.actions], bool)).any():
            amounts = survey.sum_by(survey.row_of[samples], len(survey.rows), survey.counted & is_theirs[samples])
            columns[f"{action}_by_user"] = amounts[found].tolist()
    if survey.census.controls or len(survey.marked):
        columns["in_blanks"] = survey.blanks.amounts[found].tolist()
        columns["suspect"] = survey.suspect[found].tolist()
    columns["total"] = survey.totals[found].tolist()
    described = zip(*columns.values(), strict=True)
    lines = [(*cells, *survey.counts[index].tolist()) for index, cells in zip(found, described, strict=True)]
    title = f"Taxa by {survey.grouping.title}" if survey.grouping.by else "Taxa"
    return Table(title, _with_groups(survey, list(columns)), lines)


def overview_table(survey: Survey) -> Table:
    overview = survey.overview
    named, clusters = overview.taxa[RowKind.NAMED].tolist(), overview.taxa[RowKind.CLUSTER].tolist()
    totals = overview.totals.tolist()
    whole = sum(totals)
    rows: list[tuple[Cell, ...]] = [
        (*(name or "(not known)" for name in line), total, total / whole, species + unnamed, species, unnamed)
        for line, total, species, unnamed in zip(overview.lines, totals, named, clusters, strict=True)
    ]
    counts = survey.census.measure, "share", "taxa", "named_species", "unnamed_clusters"
    return Table("Overview", (*(rank.value for rank in overview.ranks), *counts), rows)


def richness_table(survey: Survey) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for one in survey.assemblages:
        once, twice = (int((one.frequencies == times).sum()) for times in (1, 2))
        estimate = (one.estimate.taxa, one.estimate.low, one.estimate.high) if one.estimate else (None, None, None)
        rows.append((one.name, one.total, one.units, len(one.frequencies), one.unique, once, twice, *estimate))
    if survey.census.of_reads:
        counts = "reads", "units", "taxa", "unique", "in_one_unit", "in_two_units"
    else:
        counts = "specimens", "in_taxa", "taxa", "unique", "singletons", "doubletons"
    columns = ("group", *counts, survey.estimator.lower(), "low", "high")
    if survey.suspect_taxa.any():
        suspect = [int(survey.suspect_taxa[-1 if one.group is None else one.group]) for one in survey.assemblages]
        return Table("Richness", (*columns, "suspect"), [(*row, n) for row, n in zip(rows, suspect, strict=True)])
    return Table("Richness", columns, rows)


def accumulation_table(survey: Survey) -> Table:
    rows: list[tuple[Cell, ...]] = []
    for one in survey.assemblages:
        drawn, taxa = accumulation(one.frequencies, one.units)
        rows += [(one.name, *point) for point in zip(drawn[1:].tolist(), taxa[1:].tolist(), strict=True)]
    return Table("Accumulation", ("group", "units" if survey.census.of_reads else "specimens", "expected_taxa"), rows)


def shared_table(survey: Survey) -> Table:
    """The taxa that each two groups share. The diagonal has each group's own."""
    groups = [one for one in survey.assemblages if one.group is not None]
    rows = [(one.name, one.unique, *survey.shared[one.group].tolist()) for one in groups]
    return Table("Shared taxa", _with_groups(survey, ["group", "unique"]), rows)


def sites_table(survey: Survey) -> Table:
    """Each site of the ASV tables, and what it is taken for."""
    census, names = survey.census, survey.grouping.names
    sites = census.units if census.of_reads else ()
    reads = survey.sum_by(census.unit, len(census.units), np.ones(len(census.unit), bool)).tolist()
    variants, groups = np.bincount(census.unit, minlength=len(sites)).tolist(), survey.grouping.group.tolist()
    rows: list[tuple[Cell, ...]] = [
        (site, str(census.controls.get(site, NOT_A_CONTROL)), names[group] if group >= 0 else "", amount, number)
        for site, group, amount, number in zip(sites, groups, reads, variants, strict=False)
    ]
    return Table("Sites", ("sample", "role", "group", "reads", "variants"), rows)


def controls_table(survey: Survey) -> Table:
    """What each control of the ASV tables holds, beside what the real samples have of the same."""
    census, rows_of = survey.census, survey.row_of[survey.census.sample]
    rows: list[tuple[Cell, ...]] = []
    for unit in np.flatnonzero(census.is_control).tolist():
        site, held = census.units[unit], survey.sum_by(rows_of, len(survey.rows), census.unit == unit)
        role = census.controls[site].value
        largest_first = np.argsort(-held, kind="stable")[: np.count_nonzero(held)].tolist()
        found = [(site, role, survey.rows[row].name, int(held[row]), int(survey.totals[row])) for row in largest_first]
        rows += found
        if not found:
            rows.append((site, role, "", 0, None))
    return Table("In the controls", ("control", "role", "name", "reads", "reads_in_samples"), rows)


def about_table(survey: Survey) -> Table:
    return Table("About the survey", ("note",), [(note,) for note in (survey.summary, *survey.notes)])


_MAKERS: tuple[Callable[[Survey], Table], ...] = (
    taxa_table,
    overview_table,
    richness_table,
    accumulation_table,
    shared_table,
    sites_table,
    controls_table,
)


def survey_table(survey: Survey, name: str) -> Table:
    """One of `SURVEY_TABLES`."""
    if name not in SURVEY_TABLES:
        raise InputError(f"A survey has no table '{name}'. Its tables are: {', '.join(SURVEY_TABLES)}.")
    return _MAKERS[SURVEY_TABLES.index(name)](survey)


def survey_tables(survey: Survey) -> list[Table]:
    """All that have rows, for a workbook."""
    return [table for table in (make(survey) for make in (*_MAKERS, about_table)) if table.rows]


def _with_groups(survey: Survey, columns: list[str]) -> tuple[str, ...]:
    """A group that is called like another column is given the prefix "group_"."""
    taken = dict.fromkeys(columns)
    for name in survey.grouping.names:
        while name in taken:
            name = f"group_{name}"
        taken[name] = None
    return tuple(taken)
