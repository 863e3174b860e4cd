"""The one route from files to calls, which the window, the shell and scripts all take.

The steps are `open_library`, `add_batch`, `place`, `run_method` and `cluster`. The window runs each in a worker when
the user asks for it, and `identify` runs them in a row. Without a library, `cluster_alone` follows `add_batch`.
"""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from functools import partial

from barcodegui.core.background import Background
from barcodegui.core.errors import InputError
from barcodegui.core.executor import Executor
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.identify.assign import assign
from barcodegui.identify.calls import Run
from barcodegui.identify.clusters.clustering import Clustering
from barcodegui.identify.clusters.delimit import cluster_samples, link_ahead
from barcodegui.io.read import ImportResult
from barcodegui.io.records import Record
from barcodegui.io.sample_sheet import read_sample_sheet
from barcodegui.library.build import build_reference
from barcodegui.library.contaminants import Contaminants
from barcodegui.library.curation import Library
from barcodegui.library.example import LIBRARY, NAME, SAMPLES, SECOND_PLATE, SHEET
from barcodegui.library.load import load_library
from barcodegui.library.placement import place_samples
from barcodegui.library.sources import Sources
from barcodegui.library.specimens import Flag, FlagKind, Samples
from barcodegui.project.editing import add_batch
from barcodegui.project.model import Project
from barcodegui.taxonomy.ranks import Rank

CIRCULAR = Flag(
    FlagKind.IN_LIBRARY, "This sample was itself added to the library, so the match is no independent evidence."
)


def open_library(
    sources: Sources,
    job: Job,
    rank: Rank = Rank.SPECIES,
    diploid: Collection[str] = (),
    readings: Sequence[ImportResult] = (),
) -> Library:
    """Read and align a library, or take it from the cache. `readings` are those of `sources`, if they are at hand."""
    if (path := sources.library_file) and not diploid:
        from barcodegui.library.storage.file import open_library_file

        return open_library_file(path, job, rank)
    reference = load_library(sources, job, rank, diploid, readings)
    return Library(reference.name, reference, sources=sources)


def open_contaminants(sources: Sources, job: Job) -> Contaminants:
    """Read the sequences that samples are checked against first. Samples must be placed again to meet them."""
    return Contaminants.of(sources.read(job))


def place(project: Project, job: Job) -> Samples | None:
    """The project's records as samples on its library, for `Project.with_samples`; nothing if it lacks either."""
    if project.library is None or not project.records:
        return None
    return place_samples(project.records, project.library.source, job, project.decisions.keys(), project.contaminants)


def run_method(
    project: Project,
    job: Job,
    name: str | None = None,
    executor: Executor | None = None,
    on_checked: Callable[[Sequence[tuple[Flag, ...]]], None] | None = None,
) -> Run:
    """Assign the samples by the project's method, or by another."""
    if project.reference is None or project.samples is None:
        raise InputError("Open a library and some samples first.")
    method, policy = project.method(name), project.policy()
    run = assign(project.reference, project.samples, method, job, policy, executor, project.checklist, on_checked)
    added = {one for one in (project.library.added if project.library else ()) if one in project.reference.positions}
    if not added:
        return run
    calls = (replace(call, flags=(*call.flags, CIRCULAR)) if call.query in added else call for call in run.calls)
    return replace(run, calls=tuple(calls))


def cluster(project: Project, job: Job) -> Clustering:
    """Cluster the placed samples, in the light of the latest run. Earlier codes and the user's edits are kept."""
    if project.samples is None:
        raise InputError("There are no samples to cluster.")
    sequences = _code_sequences(project.records)
    calls = project.assignment.calls if project.assignment else ()
    return cluster_samples(project.samples, sequences, job, project.reference, calls, project.clustering)


def _code_sequences(records: Sequence[Record]) -> dict[str, str]:
    """One sequence for each sample, from its earliest batch, in whatever order its loci or alleles were given."""
    chosen: dict[str, Record] = {}
    for record in records:
        held = chosen.setdefault(record.key, record)
        if held is not record and (record.batch, record.sequence) < (held.batch, held.sequence):
            chosen[record.key] = record
    return {key: record.sequence for key, record in chosen.items()}


def place_alone(project: Project, job: Job) -> tuple[Samples | None, Clustering | None]:
    """The samples of a project with no library, on their own alignment, and their clusters, if any is usable."""
    unnamed = [Record(str(index), record.sequence, locus=record.locus) for index, record in enumerate(project.records)]
    try:
        own = build_reference(unnamed, job.part(0, 0.4))
    except InputError:
        return None, None
    samples = place_samples(project.records, own, job.part(0.4, 0.6), project.decisions.keys(), project.contaminants)
    return samples, cluster(project.with_samples(project.records, samples), job.part(0.6, 1)).described()


def cluster_alone(project: Project, job: Job) -> Project:
    """Align and cluster the samples of a project that has no library."""
    samples, clustering = place_alone(project, job)
    if clustering is None:
        raise InputError("No sample has enough bases to be clustered.")
    return project.with_samples(project.records, samples).with_clustering(clustering)


def identify(project: Project, readings: Sequence[ImportResult], job: Job, executor: Executor | None = None) -> Project:
    """Add these samples to a project that has its library and settings, and assign all of its samples."""
    project, _ = add_batch(project, readings)
    project = project.with_samples(project.records, place(project, job.part(0, 0.125)))
    return _assigned_and_clustered(project, job, executor)


def _assigned_and_clustered(project: Project, job: Job, executor: Executor | None = None) -> Project:
    """The samples are linked on a core that the verdicts leave idle."""

    with Background(job) as background:
        linking = []

        def link(flags: Sequence[tuple[Flag, ...]]) -> None:
            if project.samples is not None:
                linking.append(background.start(partial(link_ahead, project.samples, flags, project.reference)))

        run = run_method(project, job.part(0.125, 0.9), executor=executor, on_checked=link)
        for finish in linking:
            finish(job.part(0.9, 0.98, "Clustering the samples"))
    assigned = project.with_run(run)
    return assigned.with_clustering(cluster(assigned, job.part(0.98, 1)))


def revised(project: Project, change: Callable[[Project], Project], job: Job) -> Project:
    """The project after a change to its sheets, roles or plates. Calls that were up to date are made again."""
    changed = change(project)
    if changed.library is None and changed.clustering:
        samples, clustering = place_alone(changed, job)
        changed = replace(changed, records=project.records).with_samples(changed.records, samples)
        return changed.with_clustering(clustering) if clustering else changed
    if changed.records is not project.records:
        records = changed.records
        changed = replace(changed, records=project.records).with_samples(records, place(changed, job.part(0, 0.125)))
    if project.assignment is None or project.outdated() or (changed.assignment and not changed.outdated()):
        return changed
    return _assigned_and_clustered(changed, job)


def example_project(job: Job) -> Project:
    """The first plate alone, which is all that a newcomer needs to see."""
    library = replace(open_library(Sources.of([LIBRARY]), job.part(0, 0.3)), name=NAME)
    return identify(Project(library), Sources.of([SAMPLES]).read(job.part(0.3, 0.4)), job.part(0.4, 1))


def with_second_example_plate(project: Project) -> Project:
    """With the sheet of both plates, and the second plate, which is turned. It is a change for `revised`."""
    return add_batch(project.with_sheet(read_sample_sheet(SHEET)), Sources.of([SECOND_PLATE]).read(Job()))[0]


def calls_that_would_change(project: Project, library: Library, job: Job) -> Table:
    """The samples whose verdict or identification would be another with this library. The project is not changed."""
    before = project if project.assignment and not project.outdated() else project.with_run(run_method(project, job))
    after = replace(before, library=library)
    after = after.with_samples(after.records, place(after, job.part(0, 0.125)))
    after = after.with_run(run_method(after, job.part(0.125, 1)))
    return after.changes_table("Calls that would change")
