"""Naming samples: the probabilities, the method's votes, the checks, and the verdicts."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from itertools import chain

import numpy as np

from barcodegui.core.background import Background
from barcodegui.core.errors import InputError
from barcodegui.core.executor import Executor
from barcodegui.core.job import Job
from barcodegui.core.version import VERSION
from barcodegui.identify import checks
from barcodegui.identify.calls import Call, Run
from barcodegui.identify.checks import Checked, Raised
from barcodegui.identify.false_reads import flag_false_reads
from barcodegui.identify.judging import RunJudge
from barcodegui.identify.listed import Listed
from barcodegui.identify.plate_checks import mix_up_flags, plate_findings
from barcodegui.identify.probability.calibration import reliability
from barcodegui.identify.probability.cases import search_samples, shared_loci
from barcodegui.identify.probability.weighing import learn_from_library, weigh_samples
from barcodegui.identify.repeats import disagreeing_repeats
from barcodegui.identify.stored_constants import deciding_constants
from barcodegui.identify.verdict import Policy
from barcodegui.library.neighbours import metric_of
from barcodegui.library.specimens import Flag, Reference, Samples
from barcodegui.methods.base import Method
from barcodegui.methods.engine import MethodResult, classify_samples
from barcodegui.taxonomy.checklist import Checklist

DEFAULT_POLICY = Policy()
CLUSTER_BATCH = 2000
SERIES_NOTE = (
    "Samples of missing species were more often like one another than those of known species, and that counted as "
    "evidence."
)

# Each check yields the index of a sample with a flag for it. These run before the verdicts, so a flag of theirs
# with `Effect.DOUBT` keeps a sample from being confident.
CHECKS_OF_READS: tuple[Callable[[Checked], Raised], ...] = (
    checks.far_from_everything,
    checks.odd_references,
    checks.mixtures,
    checks.controls_with_sequence,
)
# These see the calls, and can only ask for review.
CHECKS_OF_CALLS: tuple[Callable[[Checked, Sequence[Call]], Raised], ...] = (
    checks.field_names,
    checks.out_of_range,
    checks.shared_with_controls,
)


def assign(
    reference: Reference,
    samples: Samples,
    method: Method,
    job: Job,
    policy: Policy = DEFAULT_POLICY,
    executor: Executor | None = None,
    checklist: Checklist | None = None,
    on_checked: Callable[[Sequence[tuple[Flag, ...]]], None] | None = None,
) -> Run:
    """One call per sample, in their order. With an executor, the method runs on batches of them there.

    `on_checked` gets each sample's flags once the reads are checked, when the work that is left uses one core.
    """
    if not reference.species:
        raise InputError(f"No record of the library is named to {reference.rank}, so it cannot name a sample.")
    metric, listed = metric_of(method), Listed.of(checklist, reference) if checklist else None
    with Background(job) as background:  # The samples are searched while Python learns from the library.
        loci = shared_loci(reference, samples)
        searched = background.start(partial(search_samples, reference, loci, metric))
        false_reads = background.start(lambda step: list(flag_false_reads(reference, samples, metric, step)))
        learn_from_library(reference, loci, metric, job.part(0, 0.15, "Learning from the library"))
        searched(job.part(0.15, 0.3, "Searching the library"))
        step, on_checklist = job.part(0.3, 0.4, "Weighing the evidence"), listed.species if listed else None
        weighed = weigh_samples(reference, samples, metric, step, policy.missing_share, on_checklist)
        step = job.part(0.4, 0.85, f"Assigning by {method.title.lower()}")
        if executor:
            opinions = _in_batches(reference, samples, method, executor, step)
        else:
            opinions = classify_samples(reference, samples, method, step)
        checked = Checked(reference, samples, weighed, metric, job.silent())
        judge = RunJudge(checked, opinions, policy, listed)
        flags = _flags_of_reads(checked, false_reads(job.part(0.85, 0.9, "Checking the reads")))
    step = job.part(0.9, 1, "Making the calls")
    if on_checked:
        on_checked(flags)
    calls = judge.calls(dict(enumerate(flags)), step)

    def doubt(raised: Mapping[int, Flag]) -> None:
        flagged = {index: (*calls[index].flags, flag) for index, flag in raised.items()}
        for index, call in zip(flagged, judge.calls(flagged, step.silent()), strict=True):
            calls[index] = call

    plates = plate_findings(reference, samples, calls, step)
    mixed_up = mix_up_flags(samples, plates)
    doubt(mixed_up)
    for index, flag in [raised for check in CHECKS_OF_CALLS for raised in check(checked, calls)]:
        if index not in mixed_up:  # The plate's one flag takes the place of a warning for each well.
            calls[index] = replace(calls[index], flags=(*calls[index].flags, flag))
    doubt(dict(disagreeing_repeats(samples, calls)))
    notes = [*opinions.notes, weighed.missing[0].sentence]
    if any(weighed.cases.kinds):
        notes.append("Where a sample's place of collection was known, it counted as evidence.")
    if weighed.series_counted:
        notes.append(SERIES_NOTE)
    if checklist and listed:
        notes.append(listed.note(checklist))
    return Run(
        calls=tuple(calls),
        method=method.name,
        parameters=method.values(),
        policy=policy.values(),
        rank=reference.rank.value,
        seed=job.seed,
        library_checksum=reference.checksum,
        samples_checksum=samples.checksum,
        version=VERSION,
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        notes=tuple(notes),
        tables=opinions.tables,
        reliability=reliability(reference, step.inner(), metric),
        missing=weighed.missing,
        plates=tuple(plates),
        constants=deciding_constants(),
        checklist=checklist.name if checklist else "",
        checklist_checksum=checklist.checksum if checklist else "",
    )


def _flags_of_reads(run: Checked, false_reads: Iterable[tuple[int, Flag]]) -> list[tuple[Flag, ...]]:
    """For each sample: the flags that it got as it was placed, as a chimera or pseudogene, and from the checks."""
    flags = [run.samples.flags.get(sample, ()) for sample in run.samples.ids]
    for index, flag in chain(false_reads, *(check(run) for check in CHECKS_OF_READS)):
        flags[index] += (flag,)
    return flags


def _in_batches(reference: Reference, samples: Samples, method: Method, executor: Executor, job: Job) -> MethodResult:
    batches = np.array_split(np.arange(len(samples)), -(-len(samples) // CLUSTER_BATCH) or 1)
    done = dict(executor.map_unordered(partial(_classify, reference, method), list(map(samples.take, batches)), job))
    parts = [done[index] for index in range(len(batches))]
    votes = [vote for part in parts for vote in part.votes]
    by_locus = [loci for part in parts for loci in part.by_locus]
    notes = tuple(dict.fromkeys(note for part in parts for note in part.notes))
    return MethodResult(np.arange(len(samples)), votes, by_locus, notes, parts[0].tables)


def _classify(reference: Reference, method: Method, samples: Samples, job: Job) -> MethodResult:
    return classify_samples(reference, samples, method, job)
