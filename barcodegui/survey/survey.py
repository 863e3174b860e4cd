"""A project's samples counted by taxon and by group."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barcodegui.core.arrays import Bools, Ints
from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.library.samples import SampleRole
from barcodegui.library.site_links import sites_of
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project
from barcodegui.project.review import Review
from barcodegui.project.survey_options import BY_CLUSTER, SurveyOptions
from barcodegui.survey.blanks import Blanks, blanks_of
from barcodegui.survey.census import Census, take_census
from barcodegui.survey.grouping import Grouping, group_units, likeliest_heading
from barcodegui.survey.overview import Overview
from barcodegui.survey.richness import Estimate, chao
from barcodegui.survey.taxa import RowKind, TaxonRow, taxon_rows
from barcodegui.taxonomy.identification import Label
from barcodegui.taxonomy.ranks import Rank

MANY_CLUSTERS = 200  # which make a survey even without sites; two plates have fewer
MOST_CELLS = 50_000_000
ALL = "All"
IN_BLANKS = "†"  # marks a row that a negative control has too


@dataclass(frozen=True, eq=False, kw_only=True)
class Assemblage:
    """The taxa of one group, or of the whole survey."""

    name: str
    group: int | None  # none for the whole
    total: int  # specimens or reads, those of unresolved rows included
    units: int  # the specimens that are in a taxon, or the sites of an ASV table
    frequencies: Ints  # for each taxon that was found, the number of units that have it
    unique: int | None = None  # the taxa that no other group has

    @cached_property
    def estimate(self) -> Estimate | None:
        return chao(self.frequencies, self.units)


@dataclass(frozen=True, eq=False, kw_only=True)
class Survey:
    census: Census
    options: SurveyOptions
    grouping: Grouping
    rows: Sequence[TaxonRow]  # also those that only controls hold
    row_of: Ints  # for each of the census' samples
    species: Sequence[TaxonRow]  # the rows at the rank of species, which the overview counts
    species_of: Ints
    levels: tuple[str, ...]  # the ranks at which some sample is named, lowest first, after "cluster"
    actions: Sequence[Action]  # what the user has done with each of the samples
    awaiting_review: int  # samples
    blanks: Blanks

    @cached_property
    def counted(self) -> Bools:
        """Which entries of the census are not those of controls."""
        return ~self.census.is_control[self.census.unit]

    @cached_property
    def totals(self) -> Ints:
        """Of each row."""
        return self.sum_by(self.row_of[self.census.sample], len(self.rows), self.counted)

    @cached_property
    def found(self) -> Ints:
        """The indices of the rows that have something outside the controls."""
        return np.flatnonzero(self.totals)

    @cached_property
    def marked(self) -> Ints:
        """The indices of the rows that were found, and that a negative control has too."""
        return self.found[self.blanks.amounts[self.found] > 0]

    @cached_property
    def suspect(self) -> Ints:
        """The part of each row's total that contamination could account for."""
        return self.sum_by(self.row_of[self.census.sample], len(self.rows), self.counted & self.blanks.suspect)

    @cached_property
    def suspect_taxa(self) -> Ints:
        """For each group and then for the whole, the number of its taxa that rest only on what is suspect."""
        in_groups = self.present & (self._by_group(self.blanks.suspect) == self.counts)
        in_all = self.is_taxon & (self.totals > 0) & (self.suspect == self.totals)
        return np.append(in_groups.sum(axis=0), in_all.sum())

    def shown_name(self, row: int) -> str:
        """A row's name for people to read, marked if a negative control has it."""
        name = self.rows[row].name
        if not self.blanks.amounts[row]:
            return name
        return Label.naming(f"{name} {IN_BLANKS}", name.taxa if isinstance(name, Label) else ())

    def caution(self, row: int) -> str:
        """What the mark means for this row, if it has one."""
        held, suspect, total = int(self.blanks.amounts[row]), int(self.suspect[row]), int(self.totals[row])
        if not held:
            return ""
        where = f"Reads in the blanks: {held:,}." if self.census.of_reads else f"Blanks that hold it: {held:,}."
        return f"{where} {self.census.measure.capitalize()} that may be contamination: {suspect:,} of {total:,}."

    @cached_property
    def counts(self) -> Ints:
        """By row and group."""
        return self._by_group(self.counted)

    def _by_group(self, kept: Bools) -> Ints:
        width, groups = len(self.grouping.names), self.grouping.group[self.census.unit]
        cells = self.row_of[self.census.sample] * width + groups
        return self.sum_by(cells, len(self.rows) * width, kept & (groups >= 0)).reshape(len(self.rows), width)

    @cached_property
    def is_taxon(self) -> Bools:
        return np.array([row.kind is not RowKind.UNRESOLVED for row in self.rows], bool)

    @cached_property
    def present(self) -> Bools:
        """By row and group, whether a taxon was found there. Unresolved rows never are."""
        return (self.counts > 0) & self.is_taxon[:, None]

    @cached_property
    def is_unique(self) -> Bools:
        """Which rows are taxa that just one group has."""
        return np.asarray(self.present.sum(axis=1) == 1)

    @cached_property
    def overview(self) -> Overview:
        totals = self.sum_by(self.species_of[self.census.sample], len(self.species), self.counted)
        return Overview.of(self.species, self.species_of, totals)

    @cached_property
    def shared(self) -> Ints:
        """For each two groups, the number of taxa that both have."""
        present = self.present.astype(np.float32)
        return (present.T @ present).astype(np.int64)

    @cached_property
    def assemblages(self) -> list[Assemblage]:
        """The whole, and then each group. Reads count only as presence, since a single read means nothing."""
        census, groups, height = self.census, self.grouping.group, len(self.rows)
        rows = self.row_of[census.sample]
        kept = self.counted & self.is_taxon[rows]
        units, rows = np.divmod(np.unique(census.unit[kept] * height + rows[kept]), max(1, height))
        sampled = np.flatnonzero(~census.is_control) if census.of_reads else units
        total, in_groups = int(self.totals.sum()), self.present.sum(axis=1)
        found = [Assemblage(name=ALL, group=None, total=total, units=len(sampled), frequencies=_frequencies(rows))]
        names = self.grouping.names
        if census.of_reads and 1 < len(names) < len(sampled):
            # Replicates are no independent samples, so the whole is also estimated with each group as one.
            name, frequencies = f"{ALL}, each group as one unit", in_groups[in_groups > 0]
            found.append(Assemblage(name=name, group=None, total=total, units=len(names), frequencies=frequencies))
        totals, unique = self.counts.sum(axis=0), self.present[self.is_unique].sum(axis=0)
        sizes, group_of = np.bincount(groups[sampled] + 1, minlength=len(names) + 1)[1:], groups[units]
        return found + [
            Assemblage(
                name=name,
                group=group,
                total=int(totals[group]),
                units=int(sizes[group]),
                frequencies=_frequencies(rows[group_of == group]),
                unique=int(unique[group]),
            )
            for group, name in enumerate(names)
        ]

    @property
    def estimator(self) -> str:
        return "Chao2" if self.census.of_reads else "Chao1"

    @property
    def summary(self) -> str:
        """What was found, in two or three sentences."""
        census, whole, totals = self.census, self.assemblages[0], self.totals
        kinds = [self.rows[row].kind for row in self.found.tolist()]
        text = f"{census.measure.capitalize()}: {whole.total:,}. "
        text += f"Taxa by {self.options.level}: {len(whole.frequencies):,}"
        if self.options.rank and (clusters := kinds.count(RowKind.CLUSTER)):
            text += f", of which {clusters:,} known only as clusters"
        if estimate := whole.estimate:
            text += f"; {self.estimator} estimates {estimate.taxa:,.0f} ({estimate.low:,.0f} to {estimate.high:,.0f})"
        if suspect := int(self.suspect_taxa[-1]):
            text += f". Taxa that may be only contamination, as a blank has them: {suspect:,}"
        if unresolved := int(totals[~self.is_taxon].sum()):
            text += f". Unresolved {census.measure}, which are listed but add no taxon: {unresolved:,}"
        return f"{text}."

    @property
    def notes(self) -> list[str]:
        """What is left out, and what the reader should be wary of."""
        census, notes = self.census, list(self.grouping.notes)
        if census.controls:
            reads = int(census.amount[~self.counted].sum())
            notes.append(f"{Notice(f'Left out as controls, with {reads:,} reads', tuple(census.controls))}.")
        if names := tuple(self.rows[row].name for row in self.marked.tolist()):
            notes.append(f"{Notice(f'Also in a blank ({IN_BLANKS}), and counted until you reject them', names)}.")
        is_positive = census.has_role(SampleRole.POSITIVE_CONTROL)[census.unit]
        in_positives = self.sum_by(self.row_of[census.sample], len(self.rows), is_positive)
        leaked = self.found[in_positives[self.found] > self.totals[self.found]]
        if names := tuple(self.rows[row].name for row in leaked.tolist()):
            notes.append(f"{Notice('Mostly in the positive controls, and perhaps spread from them', names)}.")
        if left_out := [f"{reason} ({number:,})" for reason, number in census.left_out.items() if number]:
            notes.append(f"Not counted: {', '.join(left_out)}.")
        if self.awaiting_review:
            notes.append(f"{'Variants' if census.of_reads else 'Samples'} left to review: {self.awaiting_review:,}.")
        return notes

    def sum_by(self, bins: Ints, size: int, kept: Bools) -> Ints:
        """The amounts of the kept entries of the census, added up by each one's bin."""
        sums = np.zeros(size, np.int64)
        np.add.at(sums, bins[kept], self.census.amount[kept])
        return sums

    def samples_in(self, chosen: Bools, groups: Collection[int] | None = None) -> list[str]:
        """The keys of those of the `chosen` samples that were found in these groups, or anywhere but in controls."""
        census = self.census
        kept = self.counted & chosen[census.sample]
        if groups is not None:
            kept &= np.isin(self.grouping.group[census.unit], list(groups))
        return [census.keys[sample] for sample in np.unique(census.sample[kept]).tolist()]


def _frequencies(rows: Ints) -> Ints:
    return np.unique(rows, return_counts=True)[1]


def is_survey(project: Project, job: Job) -> bool:
    """Whether the data call for survey tables: read counts, many clusters, or a column to group the samples by."""
    if not (project.assignment or project.clustering):
        return False
    if sites_of(project.records) or (project.clustering and len(project.clustering.members) >= MANY_CLUSTERS):
        return True
    census = take_census(project, job)
    return bool(likeliest_heading(census)) or any(heading in census.columns for heading in project.survey.by)


def survey_of(project: Project, job: Job, census: Census | None = None) -> Survey:
    """As the project's options say. `census` is the project's, if it is at hand, or one of some of its samples."""
    if not (project.assignment or project.clustering):
        raise InputError("The samples have been neither assigned nor clustered, so there is nothing to count.")
    job.report(0, "Counting the taxa")
    census = census or take_census(project, job.part(0, 0.3))
    options, review, keys = project.survey, Review.of(project), census.keys
    grouping = group_units(census, options)
    rows, row_of = species, species_of = taxon_rows(review, keys, Rank.SPECIES, job.part(0.4, 0.7))
    if options.rank is not Rank.SPECIES:
        rows, row_of = taxon_rows(review, keys, options.rank, job.part(0.7, 1))
    if len(rows) * len(grouping.names) > MOST_CELLS:
        raise LimitError(
            f"{len(rows):,} taxa in {len(grouping.names):,} groups are past the limit of {MOST_CELLS:,} cells. "
            "Choose a higher rank or another column."
        )
    names = {named.label: named for named in map(review.named, keys)}
    held = {rank for named in names.values() for rank in named.certain}
    held |= {Rank.SPECIES, *filter(None, [options.rank])}
    clustered = [BY_CLUSTER] if project.clustering or options.rank is None else []
    return Survey(
        census=census,
        options=options,
        grouping=grouping,
        rows=rows,
        row_of=row_of,
        species=species,
        species_of=species_of,
        levels=(*clustered, *(rank.value for rank in reversed(Rank) if rank in held)),
        actions=[project.decision(key).action for key in keys],
        awaiting_review=len(review.waiting.intersection(keys)),
        blanks=blanks_of(review, census, row_of, len(rows)),
    )
