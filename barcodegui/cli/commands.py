"""What each command does: call the API, then print or save. One may return a large result, to be spared its freeing."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from barcodegui.api import functions
from barcodegui.api.arguments import TABLE_ENDINGS
from barcodegui.cli.console import Console
from barcodegui.cli.outputs import STANDARD_OUTPUT, check_outputs, write_each
from barcodegui.cli.report_options import stated_details, with_report_options
from barcodegui.cli.survey_options import with_survey_options
from barcodegui.core import cache
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.core.parameters import Settings
from barcodegui.core.table import Cell, Table
from barcodegui.io.tables.write import table_text
from barcodegui.library import example
from barcodegui.library.specimens import Reference
from barcodegui.methods.registry import AUSTERLITZ_METHODS, DEFAULT_METHOD, METHOD_NAMES, method_class
from barcodegui.project.storage.location import EXTENSION
from barcodegui.report.export import make_room_for

if TYPE_CHECKING:
    from barcodegui.api.result import Result


@cache.writing_behind()
def run_assign(options: Namespace, console: Console) -> Result:
    job, outputs = _job(options, console), check_outputs(options, None, stated_details(options))
    queries, sheets = _sample_files(options, "the samples with -q"), options.sheets
    if not options.query:
        sheets = sheets or [example.SHEET]
    reference = _library(options, job.part(0, 0.2), console)
    result = functions.assign(
        reference,
        queries,
        options.method,
        dict(options.settings),
        sheet=sheets,
        contaminants=options.contaminants,
        encoding=options.encoding,
        checklist=options.checklist,
        job=job.part(0.2, 0.9),
        scheduler=options.scheduler,
        previous=options.previous,
    )
    console.say(*result.notices[len(reference.notices) :], *result.notes, *_on_clusters(result), f"{result.summary}.")
    _deliver_result(with_report_options(result, options), outputs, job.part(0.9, 1), console, options.overwrite)
    return result


def run_cluster(options: Namespace, console: Console) -> Result:
    job, outputs = _job(options, console), check_outputs(options, (*TABLE_ENDINGS, ".spart", EXTENSION))
    files = _sample_files(options, "the samples")
    result = functions.cluster(files, previous=options.previous, encoding=options.encoding, job=job.part(0, 0.9))
    console.say(*result.notices, *_on_clusters(result))
    _deliver_result(result, outputs, job.part(0.9, 1), console, options.overwrite)
    return result


def run_compare(options: Namespace, console: Console) -> None:
    job, outputs = _job(options, console), check_outputs(options, TABLE_ENDINGS)
    comparison = functions.compare(
        _library(options, job.part(0, 0.05), console),
        options.methods or AUSTERLITZ_METHODS,
        dict(options.settings),
        job=job.part(0.05, 1),
        scheduler=options.scheduler,
        on_trial=lambda so_far: console.say(f"{so_far.latest.method.name}: {so_far.latest.success:.2f}%"),
    )
    console.say(comparison.advice)
    deliver_table(comparison.table(), outputs, console, comparison.all_tables)


def run_audit(options: Namespace, console: Console) -> None:
    job, outputs = _job(options, console), check_outputs(options, TABLE_ENDINGS)
    found = functions.audit(_library(options, job.part(0, 0.2), console), job=job.part(0.2, 1))
    console.say(*found.notes)
    deliver_table(found.table(), outputs, console)


def run_read(options: Namespace, console: Console) -> None:
    job, outputs = _job(options, console), check_outputs(options, TABLE_ENDINGS)
    files = _files(options.reference, example.LIBRARY, options, "a file")
    reading = functions.read(
        files, taxonomy=options.taxonomy, synonyms=options.synonyms, encoding=options.encoding, job=job
    )
    species = {record.taxon.species for record in reading.records} - {""}
    console.say(*reading.notices, f"{reading.name}: {len(reading.records):,} records, {len(species):,} species.")
    deliver_table(reading.table(), outputs, console)


def run_tree(options: Namespace, console: Console) -> None:
    from barcodegui.api import trees
    from barcodegui.evidence.decoration import USUAL_LABEL

    job, outputs = _job(options, console), check_outputs(options, trees.ENDINGS)
    facing = trees.read_tree(options.facing) if options.facing else None
    built = trees.tree(
        _files(options.reference, example.LIBRARY, options, "a file"),
        options.method,
        dict(options.settings),
        locus=options.locus,
        species=options.species,
        rank=options.rank,
        taxonomy=options.taxonomy,
        synonyms=options.synonyms,
        diploid=options.diploid,
        encoding=options.encoding,
        job=job,
    )
    console.say(*built.notices, *(f"{table.title}\n{table_text(table)}" for table in built.tables))

    if facing:
        console.say(str(trees.compare_trees(built, facing)))

    def write(output: Path) -> None:
        if output == STANDARD_OUTPUT:
            console.print(built.newick(options.plain_labels) + "\n")
        else:
            notices = built.save(
                output,
                circular=options.circular,
                plain=options.plain_labels,
                label=options.label or USUAL_LABEL,
                colour_by="" if options.colour_by == "none" else options.colour_by,
                strips=options.strip,
                width=options.width,
                text_size=options.text_size,
                caption=not options.no_caption,
                facing=facing,
            )
            console.say(*notices)

    write_each(outputs, write, console)


def run_simulate(options: Namespace, console: Console) -> None:
    from barcodegui.simulation.published import PRESETS

    job, outputs = _job(options, console), check_outputs(options, TABLE_ENDINGS)
    model, methods, settings, by_excess = options.model, options.methods, dict(options.settings), False
    if options.preset:
        if not (preset := PRESETS.get(options.preset)):
            raise InputError(f"There is no preset '{options.preset}'. The presets are: {', '.join(PRESETS)}.")
        if model not in (None, preset.model):
            raise InputError(f"The preset {options.preset} is of the model {preset.model}, not {model}.")
        model, methods, by_excess = preset.model, methods or preset.methods, preset.by_excess
        settings = {**preset.values, **preset.settings_for(methods), **settings}
    if not model:
        raise InputError("Choose a design with --model, or a published table with --preset.")
    results = functions.simulate(
        model, methods or [DEFAULT_METHOD], settings, options.replicates, job=job, scheduler=options.scheduler
    )
    deliver_table(results.excess_table() if by_excess else results.table(), outputs, console, results.all_tables)


def run_report(options: Namespace, console: Console) -> None:
    job, outputs = _job(options, console), check_outputs(options, TABLE_ENDINGS if options.check else None)
    result = with_report_options(functions.open_project(options.project, job=job.part(0, 0.2)), options)
    result = with_survey_options(result, options)
    if options.check:
        deliver_table(result.check_submission(options.check, job.part(0.2, 1)), outputs, console)
    else:
        _deliver_result(result, outputs, job.part(0.2, 1), console, options.overwrite)


def run_survey(options: Namespace, console: Console) -> None:
    from barcodegui.api.surveys import FIGURE_ENDINGS
    from barcodegui.project.plates import mix_up_note
    from barcodegui.report.project_tables import outdated_note

    job, outputs = Job(progress=console.progress), check_outputs(options, (*TABLE_ENDINGS, *FIGURE_ENDINGS))
    result = with_survey_options(functions.open_project(options.project, job=job.part(0, 0.4)), options)
    survey, project = result.survey(job.part(0.4, 0.8)), result.project
    warnings = filter(None, (outdated_note(project), mix_up_note(project)))
    console.say(*project.sheet_notices, *warnings, *survey.notes, survey.summary)

    def write(output: Path) -> None:
        if output == STANDARD_OUTPUT:
            console.print(table_text(survey.table(options.table)))
        else:
            survey.save(output, options.table, job.part(0.8, 1))

    write_each(outputs, write, console)


def run_diagnose(options: Namespace, console: Console) -> None:
    result = functions.open_project(options.project)
    console.print(result.diagnosis(options.cluster.upper(), options.genus, options.positions_on).text + "\n")


def run_methods(options: Namespace, console: Console) -> None:
    from barcodegui.api.trees import TreeSettings
    from barcodegui.identify.verdict import Policy
    from barcodegui.report.submissions.settings import SubmissionSettings
    from barcodegui.simulation.registry import SCENARIOS

    outputs = check_outputs(options, TABLE_ENDINGS)
    owners: dict[str, type[Settings]] = {name: method_class(name) for name in METHOD_NAMES}
    owners |= {"assign": Policy, "tree": TreeSettings, "submission": SubmissionSettings, **SCENARIOS}
    rows: list[tuple[Cell, ...]] = []
    for name, settings in owners.items():
        for key, one in settings.parameters().items():
            if isinstance(one.default, bool):
                allowed = "yes, no"
            elif isinstance(one.default, str):
                allowed = "a file" if one.file_text else ", ".join(one.choices)
            else:
                allowed = f"{one.low:g} to {one.high:g} {one.unit}".strip()
            rows.append((name, key, one.default, allowed, one.help))
    deliver_table(Table("Settings", ("for", "setting", "default", "allowed", "meaning"), rows), outputs, console)


def _on_clusters(result: Result) -> list[str]:
    clustering = result.clustering
    return [*(f"{change}." for change in clustering.changes), clustering.summary] if clustering else []


def _job(options: Namespace, console: Console) -> Job:
    return Job(options.seed, options.threads, console.progress)


def _files(given: list[tuple[str, Path]], instead: Path, options: Namespace, what: str) -> list[tuple[str, Path]]:
    if not given and not options.example:
        raise InputError(f"Give {what}, or try --example.")
    return given or [("", instead)]


def _sample_files(options: Namespace, what: str) -> list[tuple[str, Path]]:
    files = _files(options.query, example.SAMPLES, options, what)
    return files if options.query else [*files, ("", example.SECOND_PLATE)]


def _library(options: Namespace, job: Job, console: Console) -> Reference:
    reference = functions.load_library(
        _files(options.reference, example.LIBRARY, options, "a library with -r"),
        rank=options.rank,
        taxonomy=options.taxonomy,
        synonyms=options.synonyms,
        diploid=options.diploid,
        encoding=options.encoding,
        job=job,
    )
    console.say(*reference.notices)
    return reference


def deliver_table(
    table: Table, outputs: Sequence[Path], console: Console, sheets: Callable[[], Sequence[Table]] | None = None
) -> None:
    """A workbook gets all the `sheets`, where a command has more than one table."""
    from barcodegui.report.workbook import write_tables

    def write(output: Path) -> None:
        if output == STANDARD_OUTPUT:
            console.print(table_text(table))
        elif sheets and output.suffix.lower() == ".xlsx":
            write_tables(sheets(), output)
        else:
            functions.write_table(table, output)

    write_each(outputs, write, console)


def _deliver_result(result: Result, outputs: Sequence[Path], job: Job, console: Console, overwrite: bool) -> None:
    def write(output: Path) -> None:
        if output.suffix:
            index = outputs.index(output)
            step = job.part(index / len(outputs), (index + 1) / len(outputs))
            make_room_for(result.project, output)
            console.say(result.save(output, step, overwrite=overwrite))
        else:
            deliver_table(result.table(), [output], console)

    write_each(outputs, write, console)
