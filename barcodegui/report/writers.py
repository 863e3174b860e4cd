"""The writers behind `export`, other than the reports. What one returns is a remark for the user."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import numpy as np

from barcodegui.analysis.audit_survey import on_columns
from barcodegui.core.atomic import replacing
from barcodegui.core.calls import Call
from barcodegui.core.distance import SATURATED, distance_matrix
from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.specimens import Locus, Reference, Samples
from barcodegui.core.table import Table
from barcodegui.io.tables_out import table_text, write_delimited
from barcodegui.methods.neighbours import metric_of
from barcodegui.methods.registry import make_method
from barcodegui.project.model import Project
from barcodegui.report import exchange
from barcodegui.report.project_tables import (
    curation_table,
    latest_run,
    project_calls_table,
    project_candidates,
    run_table,
    species_list,
    status_of,
)
from barcodegui.report.workbook import write_tables

WHOLE_LIBRARY = 2500  # specimens; from a larger one, a matrix or tree takes only those nearest the samples
WHOLE_UNALIGNED = 500
MOST_IN_MATRIX = 12_000


def write_calls(project: Project, path: Path, job: Job) -> None:
    write_delimited(project_calls_table(project), path)


def write_darwin_core(project: Project, path: Path, job: Job) -> None:
    table = exchange.darwin_core_table(project)
    _write_text([table_text(table, "," if path.suffix.lower() == ".csv" else "\t")], path)  # no byte order mark


def write_workbook(project: Project, path: Path, job: Job) -> None:
    calls = project_calls_table(project)
    extras = [
        project_candidates(project, job.part(0, 0.6)).table(),
        curation_table(project),
        *latest_run(project).tables,
    ]
    tables = [calls, species_list(project), *(table for table in extras if table.rows), run_table(project)]
    write_tables(tables, path, job.part(0.6, 1))


def write_spart(project: Project, path: Path, job: Job) -> str:
    candidates = project_candidates(project, job)
    if not candidates.species:
        raise InputError(f"{path} was not written. {candidates.note}")
    _write_text([exchange.spart_text(project, candidates)], path)
    return candidates.note


def write_fasta(project: Project, path: Path, job: Job) -> str:
    _write_text([exchange.samples_fasta(project)], path)
    empty = sum(not record.length for record in project.records)
    return f"Records with no sequence were left out: {empty:,}." if empty else ""


def write_distances(project: Project, path: Path, job: Job) -> str:
    """A square matrix, samples first. A pair that shares too few sites is left blank."""
    reference, samples, locus, remark = _scope(project)
    library, calls = reference.locus(locus.name), _marked_calls(project)
    assert library is not None
    ids = [samples.ids[owner] for owner in locus.owners.tolist()]
    labels = [(sample, calls[sample].identification if sample in calls else "") for sample in ids]
    labels += [(reference.ids[owner], str(reference.taxa[owner])) for owner in library.owners.tolist()]
    if len(labels) > MOST_IN_MATRIX:
        raise LimitError(f"A matrix is written for at most {MOST_IN_MATRIX:,} sequences, not {len(labels):,}.")
    width, run = max(locus.alignment.sites, library.alignment.sites), latest_run(project)
    rows = [np.pad(part.alignment.codes, ((0, 0), (0, width - part.alignment.sites))) for part in (locus, library)]
    metric = metric_of(make_method(run.method, run.parameters))
    codes = on_columns(np.vstack(rows), locus.aligned, job)
    matrix = distance_matrix(codes, metric, job.part(0, 0.2, "Writing the distances"), locus.diploid)
    separator = "," if path.suffix.lower() == ".csv" else "\t"
    titles = ["|".join(filter(None, label)) for label in labels]
    heads = table_text(Table("", (metric.distance,), [(title,) for title in titles]), separator).split("\n")[:-1]

    def lines() -> Iterable[str]:
        yield separator.join(heads) + "\n"
        for number, row in enumerate(matrix):
            job.report(0.2 + 0.8 * number / len(matrix))
            values, places = np.unique(row, return_inverse=True)  # far fewer to format than there are cells
            cells = [
                f"{value:.6f}" if value < SATURATED else "Inf" if value == value else "" for value in values.tolist()
            ]
            yield separator.join([heads[number + 1], *map(cells.__getitem__, places.tolist())]) + "\n"

    _write_text(lines(), path)
    return remark


def write_newick(project: Project, path: Path, job: Job) -> str:
    return _write_tree(project, path, job, "newick")


def write_plain_newick(project: Project, path: Path, job: Job) -> str:
    return _write_tree(project, path, job, "newick", plain=True)


def write_nexus(project: Project, path: Path, job: Job) -> str:
    return _write_tree(project, path, job, "nexus")


def write_nhx(project: Project, path: Path, job: Job) -> str:
    return _write_tree(project, path, job, "nhx")


def write_library_fasta(project: Project, path: Path, job: Job) -> None:
    _write_text([exchange.library_fasta(_library(project))], path)


def write_library_table(project: Project, path: Path, job: Job) -> None:
    write_delimited(exchange.library_table(project, _library(project)), path)


def write_library_workbook(project: Project, path: Path, job: Job) -> None:
    write_tables([exchange.library_table(project, _library(project)), curation_table(project)], path, job)


def _write_tree(project: Project, path: Path, job: Job, form: str, plain: bool = False) -> str:
    raise NotImplementedError


def _library(project: Project) -> Reference:
    if project.reference is None:
        raise InputError("There is no library to export.")
    return project.reference


def _marked_calls(project: Project) -> dict[str, Call]:
    """Each call, with its final name and who stands behind it in place of its identification."""
    return {
        call.query: replace(call, identification=f"{project.final_name(call).name}|{status_of(project, call)}")
        for call in latest_run(project).calls
    }


def _scope(project: Project) -> tuple[Reference, Samples, Locus, str]:
    """The library and the locus that a matrix or a tree shows, and a sentence that says so."""
    calls, reference, samples = latest_run(project).calls, _library(project), project.samples
    if samples is None or not any(len(locus.owners) for locus in samples.loci):
        raise InputError("No sample has a usable sequence.")
    locus = max(samples.loci, key=lambda locus: len(np.unique(locus.owners)))
    library, scope = reference.locus(locus.name), "the whole library"
    assert library is not None
    if len(reference) > (WHOLE_LIBRARY if locus.aligned else WHOLE_UNALIGNED):
        near = {call.nearest for call in calls} | {rival.nearest for call in calls for rival in call.candidates[:3]}
        kept = np.array(sorted(reference.positions[specimen] for specimen in near & reference.positions.keys()), int)
        reference, scope = reference.take(kept), f"the {len(kept):,} library specimens nearest to them"
    at = f" at {locus.name}" if len(samples.loci) > 1 else ""
    return reference, samples, locus, f"It holds the {len(np.unique(locus.owners)):,} usable samples{at} and {scope}."


def _write_text(pieces: Iterable[str], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
