"""The writers behind `export`, other than the reports. What one returns is a remark for the user."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path

from barcodegui.core.atomic import replacing
from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.table import Table
from barcodegui.evidence.run_tree import tree_options
from barcodegui.io.formats.newick import NEWICK, NEXUS, NHX, tree_text
from barcodegui.io.tables.write import table_text, write_delimited
from barcodegui.phylo.build import build_rooted_tree
from barcodegui.project.model import Project
from barcodegui.project.plates import bench_tables, redo_table
from barcodegui.project.settings import method_like
from barcodegui.report.cluster_tables import (
    changes_table,
    clustering_of,
    clusters_table,
    project_candidates,
    with_candidates,
)
from barcodegui.report.darwin_core import darwin_core_table
from barcodegui.report.matrix import matrix_lines
from barcodegui.report.project_tables import (
    EXCLUDED,
    curation_table,
    latest_run,
    project_calls_table,
    run_table,
)
from barcodegui.report.run_sequences import run_sequences
from barcodegui.report.sample_table import membership_table, samples_table
from barcodegui.report.sequence_files import library_fasta, library_table, samples_fasta
from barcodegui.report.spart import candidates_spart, clusters_spart
from barcodegui.report.species_list import species_list
from barcodegui.report.workbook import write_tables
from barcodegui.survey.survey import is_survey, survey_of
from barcodegui.survey.tables import survey_tables, taxa_table

MOST_BY_LIKELIHOOD = 1000
MOST_SURVEY_CELLS = 500_000
MOST_IN_MATRIX = 15_000  # sequences, which make a file of 2 GB


def write_clusters(project: Project, path: Path, job: Job) -> None:
    write_delimited(clusters_table(project, clustering_of(project, job.part(0, 0.3)), job.part(0.3, 1)), path)


def write_partitions(project: Project, path: Path, job: Job) -> None:
    write_delimited(membership_table(project, clustering_of(project, job)), path)


def write_clusters_spart(project: Project, path: Path, job: Job) -> None:
    clustering = clustering_of(project, job)
    if not clustering.members:
        raise InputError(f"{path} was not written, as no sample is in a cluster.")
    _write_text([clusters_spart(project, clustering)], path)


def write_survey_table(project: Project, path: Path, job: Job) -> str:
    survey = survey_of(project, job)
    write_delimited(taxa_table(survey), path)
    return " ".join(survey.notes)


def write_survey_workbook(project: Project, path: Path, job: Job) -> None:
    write_tables(survey_tables(survey_of(project, job.part(0, 0.2))), path, job.part(0.2, 1))


def _survey_sheets(project: Project, job: Job) -> list[Table]:
    """For the project's workbook. A table that would make it slow to write and to open is left to the survey's own."""
    if not is_survey(project, job.inner()):
        return []
    try:
        tables = survey_tables(survey_of(project, job))
    except LimitError as error:
        return [Table("About the survey", ("note",), [(str(error),)])]
    remark = [("This table is too large for this workbook. Export it as .survey.xlsx or .survey.tsv.",)]
    return [
        table if len(table.rows) * len(table.columns) <= MOST_SURVEY_CELLS else Table(table.title, ("note",), remark)
        for table in tables
    ]


def write_redo_list(project: Project, path: Path, job: Job) -> str:
    latest_run(project)
    write_delimited(table := redo_table(project), path)
    return f"Wells to redo: {len(table.rows):,}."


def write_darwin_core(project: Project, path: Path, job: Job) -> None:
    table = darwin_core_table(project)
    _write_text([table_text(table, "," if path.suffix.lower() == ".csv" else "\t")], path)  # no byte order mark


def write_workbook(project: Project, path: Path, job: Job) -> None:
    clustered = []
    if project.clustering:
        clustered = [clusters_table(project, project.clustering, job.part(0, 0.2)), changes_table(project.clustering)]
        clustered += _survey_sheets(project, job.part(0.2, 0.2))
        if project.assignment is None:
            write_tables(
                [samples_table(project), *(table for table in clustered if table.rows)], path, job.part(0.2, 1)
            )
            return
    candidates = project_candidates(project, job.part(0.2, 0.6))
    calls = with_candidates(project_calls_table(project), candidates)
    extras = [
        *bench_tables(project),
        candidates.table(),
        *clustered,
        curation_table(project),
        *latest_run(project).tables,
    ]
    tables = [calls, species_list(project), *(table for table in extras if table.rows), run_table(project)]
    write_tables(tables, path, job.part(0.6, 1))


def write_spart(project: Project, path: Path, job: Job) -> str:
    if project.clustering and project.assignment is None:
        write_clusters_spart(project, path, job)
        return ""
    candidates = project_candidates(project, job)
    if not candidates.species:
        raise InputError(f"{path} was not written. {candidates.note}")
    _write_text([candidates_spart(project, candidates)], path)
    return candidates.note


def write_fasta(project: Project, path: Path, job: Job) -> str:
    _write_text([samples_fasta(project)], path)
    empty = sum(not record.length for record in project.records)
    return f"Records with no sequence were left out: {empty:,}." if empty else ""


def write_distances(project: Project, path: Path, job: Job) -> str:
    try:
        shown = run_sequences(project, job.part(0, 0.1, "Writing the distances"), MOST_IN_MATRIX)
    except LimitError as error:
        raise LimitError(f"{path} was not written. {error}") from None
    _write_text(matrix_lines(shown, "," if path.suffix.lower() == ".csv" else "\t", job.part(0.1, 1)), path)
    return shown.remark


def _write_tree(project: Project, path: Path, job: Job, form: str, plain: bool = False) -> str:
    shown = run_sequences(project, job.part(0, 0.1, "Building the tree"))
    run = latest_run(project)
    options = tree_options(method_like(run))
    if len(shown.alignment) > MOST_BY_LIKELIHOOD:
        options = replace(options, method="nj")
    labels = [shown.specimens.get(title, ()) for title in shown.alignment.ids]
    built = build_rooted_tree(shown.alignment, labels, options, shown.diploid, job.part(0.1, 1))
    _write_text([tree_text(built.tree, form, plain, [shown.features[tip] for tip in built.tree.names])], path)
    said = f"It is a {'maximum-likelihood' if options.method == 'ml' else 'neighbour-joining'} tree, rooted "
    said += "on the outgroup" if built.outgroup_tips else "at its midpoint"
    if options.bootstrap:
        said += f", with support from {options.bootstrap:,} bootstraps"
    return " ".join([f"{said}.", shown.remark, *map(str, built.notices)])


write_newick = partial(_write_tree, form=NEWICK)
write_plain_newick = partial(_write_tree, form=NEWICK, plain=True)
write_nexus = partial(_write_tree, form=NEXUS)
write_nhx = partial(_write_tree, form=NHX)


def write_library_fasta(project: Project, path: Path, job: Job, aligned: bool = False) -> str:
    _write_text([library_fasta(project, aligned, job)], path)
    return _curation_remark(project)


write_aligned_library = partial(write_library_fasta, aligned=True)


def write_library_table(project: Project, path: Path, job: Job) -> str:
    write_delimited(library_table(project, job), path)
    return _curation_remark(project)


def write_library_workbook(project: Project, path: Path, job: Job) -> str:
    # A sheet that listed the renamed records too would be taken for their names when the file is opened again.
    excluded = [(*row[:3], row[4]) for row in curation_table(project).rows if row[1] == EXCLUDED]
    extras = [Table("Excluded", ("id", "change", "species", "note"), excluded)] if excluded else []
    write_tables([library_table(project, job), *extras], path, job)
    return _curation_remark(project)


def _curation_remark(project: Project) -> str:
    excluded = sum(change.excluded for change in project.curation.values())
    return f"Renamed: {len(project.curation) - excluded:,}. Left out: {excluded:,}." if project.curation else ""


def _write_text(pieces: Iterable[str], path: Path) -> None:
    with replacing(path) as scratch, scratch.open("w", encoding="utf-8", newline="") as file:
        file.writelines(pieces)
