"""The inputs, the runs and the user's decisions. Every change gives a new `Project`.

The window imports this before its first paint, so nothing here imports numba.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from barcodegui.core.layered import with_changes
from barcodegui.core.notices import Notice, NoticeKind
from barcodegui.core.parameters import Value
from barcodegui.core.table import Table
from barcodegui.library.curation import Amendment, Library
from barcodegui.library.samples import Batch, Sample, SampleRole, Vacancy, details_of
from barcodegui.methods.registry import DEFAULT_METHOD, make_method
from barcodegui.project.decisions import UNDECIDED, Decision, FinalName
from barcodegui.project.report_options import ReportOptions
from barcodegui.project.survey_options import SurveyOptions

if TYPE_CHECKING:
    from barcodegui.evidence.kept_tree import KeptTree
    from barcodegui.identify.calls import Call, Run
    from barcodegui.identify.clusters.clustering import Clustering
    from barcodegui.identify.plate_findings import PlateFinding
    from barcodegui.identify.verdict import Policy
    from barcodegui.io.records import Origin, Record
    from barcodegui.io.sample_sheet import SampleSheet
    from barcodegui.library.contaminants import Contaminants
    from barcodegui.library.specimens import Reference, Samples
    from barcodegui.methods.base import Method
    from barcodegui.project.results import KeptComparison, KeptSimulation
    from barcodegui.taxonomy.checklist import Checklist

KEPT_RUNS = 5


@dataclass(frozen=True)
class Setup:
    """How the next run will be made. Settings that are not listed have their defaults."""

    method: str = DEFAULT_METHOD
    parameters: Mapping[str, Mapping[str, Value]] = field(default_factory=dict)  # by method
    policy: Mapping[str, Value] = field(default_factory=dict)
    seed: int = 1


@dataclass(frozen=True, eq=False)
class Project:
    library: Library | None = None
    records: tuple[Record, ...] = ()  # the samples as read, with their chromatograms
    samples: Samples | None = None  # the same, placed on the library's columns
    batches: tuple[Batch, ...] = ()
    details: Mapping[str, Sample] = field(default_factory=dict)  # by key
    sheets: tuple[SampleSheet, ...] = ()
    vacancies: tuple[Vacancy, ...] = ()  # their rows that match no sample
    mended: tuple[PlateFinding, ...] = ()  # the mix-ups that the user has had put right
    contaminants: Contaminants | None = field(default=None, kw_only=True)  # checked first, as samples are placed
    setup: Setup = field(default_factory=Setup)
    runs: tuple[Run, ...] = ()  # oldest first
    decisions: Mapping[str, Decision] = field(default_factory=dict)  # by the sample's key
    clustering: Clustering | None = None  # of the samples that there were at the latest run, or since without a library
    report: ReportOptions = field(default_factory=ReportOptions)
    submission: Mapping[str, Value] = field(default_factory=dict)  # the values of `SubmissionSettings` that were given
    survey: SurveyOptions = field(default_factory=SurveyOptions, kw_only=True)
    site_roles: Mapping[str, SampleRole] = field(default_factory=dict, kw_only=True)  # set by hand, in ASV tables
    checklist: Checklist | None = None  # the species of the region that the samples are from
    trees: tuple[KeptTree, ...] = ()
    comparison: KeptComparison | None = None  # the latest of Compare methods
    simulation: KeptSimulation | None = None  # the latest of Simulate

    @property
    def assignment(self) -> Run | None:
        """The latest run, whose calls are the project's."""
        return next((run for run in reversed(self.runs) if not run.second_opinion), None)

    @property
    def previous(self) -> Run | None:
        """The run that the latest replaced."""
        latest = self.assignment
        return next((run for run in reversed(self.runs) if not run.second_opinion and run is not latest), None)

    @property
    def others(self) -> tuple[Run, ...]:
        """The last run of each method besides the latest's."""
        latest = self.assignment
        last = {run.method: run for run in self.runs if latest is None or run.method != latest.method}
        return tuple(last.values())

    @property
    def empty(self) -> bool:
        return self.library is None and not (self.records or self.trees or self.simulation)

    @property
    def reference(self) -> Reference | None:
        """The curated library."""
        return self.library.reference if self.library else None

    @property
    def curation(self) -> Mapping[str, Amendment]:
        return self.library.curation if self.library else {}

    @property
    def sample_ids(self) -> tuple[str, ...]:
        """The samples' keys, in input order."""
        if self.samples is not None:
            return self.samples.ids
        return tuple(dict.fromkeys(record.key for record in self.records))

    @property
    def sample_notices(self) -> tuple[Notice, ...]:
        """What was left out, guessed or repaired in reading the samples, and then in placing them."""
        read = (notice for batch in self.batches for notice in batch.notices)
        return (*read, *(() if self.samples is None else self.samples.notices), *self.sheet_notices)

    @property
    def sheet_notices(self) -> tuple[Notice, ...]:
        """What could not be read in the sample sheets, and the samples and rows that match nothing."""
        if not self.sheets:
            return ()
        from barcodegui.library.sheet_links import link_notices
        from barcodegui.library.site_links import site_notices, sites_of

        read = (notice for sheet in self.sheets for notice in sheet.notices)
        if (sites := sites_of(self.records)) and not any(sample.row for sample in self.details.values()):
            return (*read, *site_notices(sites, self.sheets))
        findings = self.assignment.plates if self.assignment else ()
        mixed_up = {finding.plate for finding in findings if finding.fault.is_mix_up}
        return (*read, *link_notices(self.details, self.vacancies, mixed_up))

    @property
    def plate_notices(self) -> tuple[Notice, ...]:
        """The latest run's findings on plates and controls."""
        findings = self.assignment.plates if self.assignment else ()
        return tuple(Notice(finding.text, kind=NoticeKind.PLATE) for finding in findings)

    @property
    def notices(self) -> tuple[Notice, ...]:
        """Those on the library, on the contaminants, and then on the samples."""
        on_library = self.library.source.notices if self.library else ()
        return (
            *on_library,
            *(self.contaminants.notices if self.contaminants else ()),
            *self.sample_notices,
            *self.plate_notices,
        )

    @cached_property
    def mixed_up(self) -> frozenset[str]:
        """The samples whose wells, by the latest run, are not what the sheet says."""
        findings = self.assignment.plates if self.assignment else ()
        return frozenset(key for finding in findings if finding.fault.is_mix_up for key in finding.samples)

    @cached_property
    def unplaced_origins(self) -> dict[str, Origin]:
        """Each sample's file and row, for as long as there is no library to place the samples on."""
        from barcodegui.io.records import joined_origin

        found: dict[str, list[Origin]] = defaultdict(list)
        for record in self.records:
            found[record.key].append(record.origin)
        return {key: joined_origin(origins) for key, origins in found.items()}

    def records_of(self, sample: str) -> list[Record]:
        return [record for record in self.records if record.key == sample]

    def method(self, name: str | None = None) -> Method:
        """The chosen method, or another, with the settings last given to it."""
        name = name or self.setup.method
        return make_method(name, self.setup.parameters.get(name))

    def policy(self) -> Policy:
        from barcodegui.identify.verdict import Policy

        return Policy.from_values(self.setup.policy)

    def decision(self, sample: str) -> Decision:
        return self.decisions.get(sample, UNDECIDED)

    def final_name(self, call: Call) -> FinalName:
        decision = self.decision(call.query)
        return FinalName(decision.named if decision.decided else call.named, decision.decided)

    def changed_inputs(self, run: Run) -> tuple[str, ...]:
        """Which of "library", "rank", "samples" and "checklist" differ from those that a run was made with."""
        reference, samples = self.reference, self.samples
        same = {
            "library": reference is not None and reference.checksum == run.library_checksum,
            "rank": reference is None or reference.rank == run.rank,
            "samples": samples is not None and samples.checksum == run.samples_checksum,
            "checklist": (self.checklist.checksum if self.checklist else "") == run.checklist_checksum,
        }
        return tuple(what for what, holds in same.items() if not holds)

    def outdated(self) -> tuple[str, ...]:
        """What has changed since the latest run: its inputs, "method" or "settings"."""
        run = self.assignment
        if run is None:
            return ()
        inputs = self.changed_inputs(run)
        if run.method != self.setup.method:
            return (*inputs, "method")
        # A setting that only the run's version had, or that only this one has, is no change by the user.
        pairs = (self.method().values(), run.parameters), (self.policy().values(), run.policy)
        same = all(now[key] == then[key] for now, then in pairs for key in now.keys() & then.keys())
        return inputs if same and self.setup.seed == run.seed else (*inputs, "settings")

    def changed_calls(self) -> dict[str, Call]:
        """The previous run's call for each sample whose verdict or identification is now another."""
        if self.assignment is None or self.previous is None:
            return {}
        now = {call.query: (call.verdict, call.identification) for call in self.assignment.calls}
        return {
            call.query: call
            for call in self.previous.calls
            if call.query in now and now[call.query] != (call.verdict, call.identification)
        }

    def changes_table(self, title: str) -> Table:
        """Each of `changed_calls` beside the latest run's call."""
        changed, run = self.changed_calls(), self.assignment
        rows = [
            (call.query, was.identification, was.verdict.value, call.identification, call.verdict.value)
            for call in (run.calls if run else ())
            if (was := changed.get(call.query))
        ]
        return Table(title, ("query", "was", "verdict_was", "identification", "verdict"), rows)

    def opinions(self) -> tuple[Run, ...]:
        """The other methods' runs on the same inputs as the latest."""
        latest = self.assignment
        return tuple(run for run in self.others if latest and _inputs(run) == _inputs(latest))

    def with_library(self, source: Reference, name: str = "", samples: Samples | None = None) -> Project:
        """Another library, with the samples placed on it. Runs and decisions stay; curation does not."""
        return replace(self, library=Library(name, source), samples=samples)

    def with_samples(self, records: Sequence[Record], samples: Samples | None) -> Project:
        """These records, and `samples` as placed from them. Calls and decisions go with samples that are gone.

        Each record is told its sample's key, so that no later change hands it another's decision.
        """
        if samples is not None:
            pairs = zip(records, samples.record_keys or [record.key for record in records], strict=True)
            records = [record if record.sample == key else record.filed(record.batch, key) for record, key in pairs]
        details, in_use = details_of(records, self.details), {record.batch for record in records}
        changed = replace(
            self,
            records=tuple(records),
            samples=None if samples is None else replace(samples, details=details, record_keys=()),
            batches=tuple(batch for batch in self.batches if batch.number in in_use),
            details=details,
        )
        if self.sheets:
            changed = changed.with_sheets(self.sheets)
        gone = set(self.sample_ids) - set(changed.sample_ids)
        return changed.forgetting(gone) if gone else changed

    def with_sheet(self, sheet: SampleSheet) -> Project:
        """Attach a sample sheet. It takes the place of an earlier one of its name."""
        latest = max((batch.number for batch in self.batches), default=0)
        kept = [held for held in self.sheets if held.name != sheet.name]
        return self.with_sheets([*kept, replace(sheet, batch=latest, parts=(), code_page="")])

    def with_sheets(self, sheets: Sequence[SampleSheet]) -> Project:
        """Just these sheets, matched to the samples afresh. Nothing is placed again."""
        from barcodegui.library.sheet_links import described, link_sheets

        links = link_sheets(self.details, self.records, sheets)
        samples = None if self.samples is None else described(self.samples, self.records, links.details)
        changed = replace(self, sheets=tuple(sheets), vacancies=links.vacancies, samples=samples, details=links.details)
        return changed.with_details(())

    def with_details(self, changed: Iterable[Sample]) -> Project:
        """Other labels, plates, wells or roles for some samples, found by their keys. Nothing is placed again."""
        details = {**self.details, **{sample.key: sample for sample in changed if sample.key in self.details}}
        samples = None if self.samples is None else replace(self.samples, details=details, vacancies=self.vacancies)
        return replace(self, details=details, samples=samples)

    def with_checklist(self, checklist: Checklist | None) -> Project:
        return replace(self, checklist=checklist)

    def with_method(self, method: Method) -> Project:
        parameters = {**self.setup.parameters, method.name: method.values()}
        return replace(self, setup=replace(self.setup, method=method.name, parameters=parameters))

    def with_policy(self, policy: Policy, seed: int) -> Project:
        return replace(self, setup=replace(self.setup, policy=policy.values(), seed=seed))

    def with_run(self, run: Run) -> Project:
        """Number the run and add it. Of the older ones, the `KEPT_RUNS` latest stay, and the last of each method."""
        runs = (*self.runs, replace(run, id=max((held.id for held in self.runs), default=0) + 1))
        recent = [held for held in runs if not held.second_opinion][-KEPT_RUNS:]
        kept = {held.id for held in (*recent, *{held.method: held for held in runs}.values())}
        changed = replace(self, runs=tuple(held for held in runs if held.id in kept))
        gone = {call.query for call in run.calls} - set(self.sample_ids)  # removed while it ran
        return changed.forgetting(gone) if gone else changed

    def with_clustering(self, clustering: Clustering) -> Project:
        gone = clustering.code_of.keys() - set(self.sample_ids)  # removed while they were clustered
        return replace(self, clustering=clustering.without(gone) if gone else clustering)

    def with_opinion(self, run: Run) -> Project:
        """Keep another method's run beside the latest."""
        return self.with_run(replace(run, second_opinion=True))

    def with_decisions(self, decisions: Mapping[str, Decision]) -> Project:
        present = set(self.sample_ids)  # A sample may be removed while it is being named.
        changes = {key: made if made.decided or made.note else None for key, made in decisions.items()}
        kept = {key: made for key, made in changes.items() if key in present}
        return replace(self, decisions=with_changes(self.decisions, kept))

    def forgetting(self, gone: Collection[str]) -> Project:
        """Without the calls, clusters and decisions of these samples."""
        runs = (replace(run, calls=tuple(call for call in run.calls if call.query not in gone)) for run in self.runs)
        return replace(
            self,
            runs=tuple(run for run in runs if run.calls),
            clustering=self.clustering.without(gone) if self.clustering and self.records else None,
            decisions={sample: made for sample, made in self.decisions.items() if sample not in gone},
        )


def _inputs(run: Run) -> tuple[str, str, str]:
    return run.library_checksum, run.rank, run.samples_checksum
