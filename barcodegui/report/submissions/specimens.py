"""The samples that may be submitted anywhere, each with its name, its sequences and what the sheet says of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from barcodegui.core.job import Job
from barcodegui.identify.calls import Call, Verdict
from barcodegui.io.column_roles import heading_key
from barcodegui.io.dates import DateError, Day, read_date
from barcodegui.io.layout import Role
from barcodegui.io.loci import locus_name
from barcodegui.library.build import UNNAMED_LOCUS
from barcodegui.library.specimens import FlagKind
from barcodegui.project.decisions import Action
from barcodegui.project.model import Project
from barcodegui.project.season import controls, sample_columns, specimen_ids, superseded
from barcodegui.report.project_tables import latest_run, outdated_note
from barcodegui.report.sample_sequences import sample_sequences
from barcodegui.report.specimen_facts import SpecimenFacts, specimen_facts
from barcodegui.report.standing import FOREIGN_READS
from barcodegui.report.submissions.findings import MISSING, WHOLE, Finding, Outcome
from barcodegui.report.submissions.groups import Group, group_of
from barcodegui.report.submissions.settings import CENTURIES, DAY_FIRST, SubmissionSettings
from barcodegui.report.wording import severe_flags
from barcodegui.sanger.trace import Trace
from barcodegui.taxonomy.identification import Identification
from barcodegui.taxonomy.ranks import Rank

# Other columns of a sample sheet that a submission takes, by their headings without case, spaces or punctuation.
COLUMNS = {
    "province": "stateprovince province state",
    "habitat": "habitat",
    "sex": "sex",
    "life_stage": "lifestage stage devstage",
    "protocol": "samplingprotocol collectionmethod samplingmethod",
    "forward_primer": "forwardprimer fwdprimer fwdprimername pcrprimernameforward",
    "reverse_primer": "reverseprimer revprimer revprimername pcrprimernamereverse",
}


@dataclass(frozen=True)
class Barcode:
    library_locus: str
    locus: str  # the same, or what the user calls a locus that the library leaves unnamed; empty if nobody says
    bases: str  # trimmed, and on the library's strand


@dataclass(frozen=True, kw_only=True)
class Specimen:
    call: Call
    id: str  # unique in the submission
    named: Identification
    lineage: Mapping[Rank, str]  # what is certain
    facts: SpecimenFacts
    columns: SpecimenFacts  # by `heading_key`
    barcodes: Sequence[Barcode]
    traces: Sequence[tuple[str, Trace]]  # each with its locus, if that is known
    settings: SubmissionSettings

    @property
    def key(self) -> str:
        return self.call.query

    @cached_property
    def group(self) -> Group:
        return group_of(self.lineage)

    def column(self, name: str) -> str:
        """One of `COLUMNS`."""
        return next(filter(None, map(self.columns.get, COLUMNS[name].split())), "")

    @property
    def primers(self) -> tuple[str, str]:
        forward, reverse = self.column("forward_primer"), self.column("reverse_primer")
        return forward or self.settings.forward_primer, reverse or self.settings.reverse_primer

    @property
    def institution(self) -> str:
        return self.facts.get(Role.INSTITUTION) or self.settings.institution

    @property
    def stated_place(self) -> str:
        return self.facts.get(Role.COUNTRY) or self.settings.country

    @property
    def country(self) -> str:
        return self.stated_place.partition(":")[0].strip()

    @property
    def locality(self) -> str:
        """With whatever follows the country where a sheet is in GenBank's style, as in "Finland: Helsinki"."""
        parts = (self.stated_place.partition(":")[2].strip(), self.facts.get(Role.LOCALITY))
        return ", ".join(dict.fromkeys(filter(None, parts)))

    @property
    def stated_date(self) -> str:
        return self.facts.get(Role.DATE) or self.settings.date

    @cached_property
    def _date(self) -> tuple[tuple[Day, ...], str]:
        if not self.stated_date:
            return (), MISSING
        return _days_or_problem(self.stated_date, DAY_FIRST[self.settings.date_order], CENTURIES[self.settings.century])

    @property
    def days(self) -> tuple[Day, ...]:
        """When it was collected: one day, the ends of a range, or nothing if that is not certain."""
        return self._date[0]

    def date_findings(self, field: str, outcome: Outcome) -> list[Finding]:
        return [Finding(self.key, field, self._date[1], outcome)] if self._date[1] else []

    def notes(self) -> Iterator[Finding]:
        """What any submission should tell of the sample's place and date."""
        for role, given in ((Role.COUNTRY, self.settings.country), (Role.DATE, self.settings.date)):
            if given and not self.facts.get(role):
                yield Finding(self.key, role.capitalize(), f"The sheet gives none, so “{given}” is used.", Outcome.NOTE)
        stated = [self.facts.get(role) for role in (Role.LATITUDE, Role.LONGITUDE, Role.COORDINATES)]
        if any(stated) and self.facts.point is None:
            problem = f"“{' '.join(filter(None, stated))}” is not understood, and is not written."
            yield Finding(self.key, "Coordinates", problem, Outcome.NOTE)

    def locus_findings(self, field: str, outcome: Outcome) -> list[Finding]:
        problem = "The library's files do not name it. Set the locus."
        return [] if all(barcode.locus for barcode in self.barcodes) else [Finding(self.key, field, problem, outcome)]


@lru_cache(maxsize=4096)
def _days_or_problem(date: str, day_first: bool | None, century: int | None) -> tuple[tuple[Day, ...], str]:
    try:
        return read_date(date, day_first, century), ""
    except DateError as error:
        return (), f"“{date}” {error}."


def eligible_specimens(
    project: Project, settings: SubmissionSettings, job: Job
) -> tuple[list[Specimen], list[Finding]]:
    """Of the project's chosen samples, those that may be submitted, and why the others may not."""
    if note := outdated_note(project):
        return [], [Finding(WHOLE, "Calls", f"{note} Assign again first.", Outcome.BLOCKS)]
    chosen, marked, repeats = set(project.report.samples), controls(project), superseded(project)
    mixed_up = project.mixed_up
    calls, findings = [], []
    if chosen:
        findings.append(Finding(WHOLE, "Samples", f"Only the {len(chosen):,} chosen ones were checked.", Outcome.NOTE))
    for call in latest_run(project).calls:
        if chosen and call.query not in chosen:
            continue
        if call.query in marked:
            findings.append(Finding(call.query, "Sample", f"It is a {marked[call.query]}.", Outcome.NOT_ELIGIBLE))
        elif call.query in repeats:
            findings.append(Finding(call.query, "Sample", "Its specimen has a better sequence.", Outcome.NOT_ELIGIBLE))
        elif call.query in mixed_up:  # The read may be another specimen's, whatever has been decided.
            findings.append(Finding(call.query, "Sample", "Its plate does not fit its sheet. Mend the plate first."))
        elif obstacle := _obstacle(project, call):
            findings.append(obstacle)
        else:
            calls.append(call)
    return list(_specimens(project, calls, settings, job)), findings


def _obstacle(project: Project, call: Call) -> Finding | None:
    decision = project.decision(call.query)
    if foreign := sorted({flag.kind for flag in call.flags} & FOREIGN_READS):
        return Finding(call.query, "Sequence", f"It is flagged: {', '.join(foreign)}.", Outcome.NOT_ELIGIBLE)
    if call.verdict is Verdict.UNUSABLE:
        return Finding(call.query, "Sequence", "It is unusable.", Outcome.NOT_ELIGIBLE)
    if decision.action is Action.REJECTED:
        return Finding(call.query, "Name", "You have rejected it.", Outcome.NOT_ELIGIBLE)
    if not decision.decided and (severe := severe_flags(call)):
        return Finding(call.query, "Name", f"It is flagged: {severe}. Decide on it first.")
    return None


def _specimens(project: Project, calls: Sequence[Call], settings: SubmissionSettings, job: Job) -> Iterator[Specimen]:
    def stated(locus: str) -> str:
        return locus_name(settings.locus) if locus == UNNAMED_LOCUS else locus

    barcodes: dict[str, list[Barcode]] = defaultdict(list)
    for sample, locus, bases in sample_sequences(project, [call.query for call in calls], unplaced=False):
        job.check()
        barcodes[sample].append(Barcode(locus, stated(locus), bases.strip("N")))
    traces: dict[str, list[tuple[str, Trace]]] = defaultdict(list)
    for record in project.records:
        loci = {barcode.locus for barcode in barcodes.get(record.key, ())}
        traces[record.key] += [
            (record.locus or ("".join(loci) if len(loci) == 1 else ""), one) for one in record.traces
        ]
    ids = specimen_ids(project)
    uses = Counter(ids[call.query] for call in calls)
    for number, call in enumerate(calls):
        job.report(number / len(calls))
        key, named = call.query, project.final_name(call).named
        columns = {heading_key(heading): cell for heading, cell in sample_columns(project, key).items()}
        yield Specimen(
            call=call,
            id=ids[key] if uses[ids[key]] == 1 else key,
            named=named,
            lineage=_lineage(project, call, named),
            facts=specimen_facts(project, key),
            columns=SpecimenFacts(columns),
            barcodes=barcodes[key],
            traces=traces[key],
            settings=settings,
        )


def _lineage(project: Project, call: Call, named: Identification) -> dict[Rank, str]:
    """The library's, and above its top the sheet's, unless the barcode speaks against the field name."""
    certain, samples = named.certain, project.samples
    if not certain or samples is None or any(flag.kind is FlagKind.FIELD for flag in call.flags):
        return certain
    top, field = min(rank.depth for rank in certain), samples.taxa[samples.positions[call.query]]
    if any(certain.get(rank, name) != name for rank, name in field.path if rank.depth <= Rank.GENUS.depth):
        return certain
    return {rank: name for rank, name in field.lineage if rank.depth < top} | certain
