"""What each command does: call the API, then print or save."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from barcodegui.analysis import example
from barcodegui.api import functions
from barcodegui.api.result import Result
from barcodegui.cli.console import Console
from barcodegui.cli.display import require_libraries
from barcodegui.core.calls import Verdict
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.core.specimens import Reference
from barcodegui.core.table import Cell, Table
from barcodegui.io.tables_out import table_text
from barcodegui.methods.registry import AUSTERLITZ_METHODS, DEFAULT_METHOD, METHOD_NAMES, method_class
from barcodegui.project.origin import EXTENSION
from barcodegui.report.export import kind_of, write_table

TABLES = (".tsv", ".csv", ".xlsx", ".txt", ".tab", "")
DRAWN = (".pdf", ".html", ".htm", ".svg", ".png")


def run_assign(options: Namespace, console: Console) -> None:
    job = _start(options, console, None)
    queries = _files(options.query, example.SAMPLES, options, "the samples with -q")
    reference = _library(options, job.part(0, 0.2), console)
    result = functions.assign(
        reference, queries, options.method, dict(options.settings), job=job.part(0.2, 0.9), scheduler=options.scheduler
    )
    run, counts = result.project.assignment, Counter(call.verdict for call in result.calls)
    console.say(*result.notices[len(reference.notices) :], *(run.notes if run else ()))
    console.say(", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict) + ".")
    _deliver_result(result, options.output, job.part(0.9, 1), console)


def run_compare(options: Namespace, console: Console) -> None:
    job = _start(options, console, TABLES)
    comparison = functions.compare(
        _library(options, job.part(0, 0.05), console),
        options.methods or AUSTERLITZ_METHODS,
        dict(options.settings),
        job=job.part(0.05, 1),
        scheduler=options.scheduler,
        on_trial=lambda so_far: console.say(f"{so_far.latest.method.name}: {so_far.latest.success:.2f}%"),
    )
    console.say(comparison.advice)
    _deliver(comparison.table(), options.output)


def run_audit(options: Namespace, console: Console) -> None:
    job = _start(options, console, TABLES)
    found = functions.audit(_library(options, job.part(0, 0.2), console), job=job.part(0.2, 1))
    console.say(*found.notes)
    _deliver(found.table(), options.output)


def run_read(options: Namespace, console: Console) -> None:
    job = _start(options, console, TABLES)
    files = _files(options.reference, example.LIBRARY, options, "a file")
    reading = functions.read(files, taxonomy=options.taxonomy, synonyms=options.synonyms, job=job)
    species = {record.taxon.species for record in reading.records} - {""}
    console.say(*reading.notices, f"{reading.name}: {len(reading.records):,} records, {len(species):,} species.")
    _deliver(reading.table(), options.output)


def run_tree(options: Namespace, console: Console) -> None:
    from barcodegui.api import trees

    job = _start(options, console, ("", *trees.ENDINGS))
    built = trees.tree(
        _files(options.reference, example.LIBRARY, options, "a file"), options.method, dict(options.settings),
        locus=options.locus, rank=options.rank, taxonomy=options.taxonomy, synonyms=options.synonyms,
        diploid=options.diploid, job=job,
    )  # fmt: skip
    console.say(*built.notices, *(f"{table.title}\n{table_text(table)}" for table in built.tables))
    if options.output:
        built.save(options.output, circular=options.circular, plain=options.plain_labels)
    else:
        print(built.newick(options.plain_labels))


def run_simulate(options: Namespace, console: Console) -> None:
    from barcodegui.analysis.published import PRESETS

    job = _start(options, console, TABLES)
    model, methods, settings = options.model, options.methods, dict(options.settings)
    if options.preset:
        if not (preset := PRESETS.get(options.preset)):
            raise InputError(f"There is no preset '{options.preset}'. The presets are: {', '.join(PRESETS)}.")
        model, methods, settings = preset.model, methods or preset.methods, {**preset.values, **settings}
    if not model:
        raise InputError("Choose a design with --model, or a published table with --preset.")
    results = functions.simulate(
        model, methods or [DEFAULT_METHOD], settings, options.replicates, job=job, scheduler=options.scheduler
    )
    console.say()
    _deliver(results.table(), options.output)


def run_report(options: Namespace, console: Console) -> None:
    job = _start(options, console, None)
    result = functions.open_project(options.project, job=job.part(0, 0.2))
    _deliver_result(result, options.output, job.part(0.2, 1), console)


def run_methods(_options: Namespace, _console: Console) -> None:
    from barcodegui.analysis.verdict import Policy

    rows: list[tuple[Cell, ...]] = []
    for name, settings in [*((name, method_class(name)) for name in METHOD_NAMES), ("any", Policy)]:
        for key, one in settings.parameters().items():
            numeric = not isinstance(one.default, bool | str)
            allowed = f"{one.low:g} to {one.high:g} {one.unit}".strip() if numeric else ", ".join(one.choices)
            rows.append((name, key, one.default, allowed, one.help))
    _deliver(Table("Settings", ("method", "setting", "default", "allowed", "meaning"), rows), None)


def _start(options: Namespace, console: Console, endings: Collection[str] | None) -> Job:
    """Refuse an output that cannot be written before any work is done. `None` allows all of a project's exports."""
    if output := options.output:
        ending = output.suffix.lower()
        if endings is None and ending not in ("", EXTENSION):
            kind_of(output)
        elif endings is not None and ending not in endings:
            raise InputError(f"{output}: the extension must be one of {', '.join(filter(None, endings))}.")
        if output.is_dir() or not output.parent.is_dir():
            raise InputError(
                f"{output} cannot be written: {'it is a' if output.is_dir() else 'there is no such'} folder."
            )
        given = vars(options)
        inputs = [path for key in ("reference", "query") for _, path in given.get(key, ())]
        inputs += filter(None, map(given.get, ("taxonomy", "synonyms", "project")))
        if output.is_file() and any(path.exists() and path.samefile(output) for path in inputs):
            raise InputError(f"{output} is also an input, and would be overwritten. Choose another name.")
        if ending in DRAWN:
            require_libraries()
    return Job(options.seed, options.threads, console.progress)


def _files(given: list[tuple[str, Path]], instead: Path, options: Namespace, what: str) -> list[tuple[str, Path]]:
    if not given and not options.example:
        raise InputError(f"Give {what}, or try --example.")
    return given or [("", instead)]


def _library(options: Namespace, job: Job, console: Console) -> Reference:
    reference = functions.load_library(
        _files(options.reference, example.LIBRARY, options, "a library with -r"), rank=options.rank,
        taxonomy=options.taxonomy, synonyms=options.synonyms, diploid=options.diploid, job=job,
    )  # fmt: skip
    console.say(*reference.notices)
    return reference


def _deliver(table: Table, output: Path | None) -> None:
    if output:
        write_table(table, output)
    else:
        sys.stdout.write(table_text(table))


def _deliver_result(result: Result, output: Path | None, job: Job, console: Console) -> None:
    if output and output.suffix:
        console.say(result.save(output, job))
    else:
        _deliver(result.table(), output)
