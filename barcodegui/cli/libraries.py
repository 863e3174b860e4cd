"""The command that makes, updates, curates and exports a library file."""

from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path

from barcodegui.api.arguments import TABLE_ENDINGS
from barcodegui.api.libraries import LibraryFile
from barcodegui.auditing.coverage import Coverage
from barcodegui.cli.commands import deliver_table
from barcodegui.cli.console import Console
from barcodegui.cli.outputs import STANDARD_OUTPUT, check_outputs, write_each
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.core.table import Table
from barcodegui.library.history import Event
from barcodegui.report.export import LIBRARY_KINDS

_CURATING = ("rename", "exclude", "restore", "verify", "keep")


def run_library(options: Namespace, console: Console) -> None:
    job, file = Job(threads=options.threads, progress=console.progress), LibraryFile(options.file, options.author)
    show = _table_wanted(options)
    exports = [ending for kind in LIBRARY_KINDS for ending in (kind.extension, *kind.aliases)]
    outputs = check_outputs(options, TABLE_ENDINGS if show else exports)
    if not show and STANDARD_OUTPUT in options.outputs:
        raise InputError("A library is exported to a file. To print its records, use --show records.")
    table = _add(file, options, show, job, console) if options.reference else None
    if any(vars(options)[key] for key in _CURATING):
        changes = {key: vars(options)[key] for key in _CURATING} | {"rename": dict(options.rename)}
        file.curate(**changes, reason=options.reason, job=job)
    if not options.dry_run:
        library = file.open(job)
        console.say(
            f"{library.name}: {len(library.reference):,} specimens, {len(library.reference.species):,} species."
        )
    if options.checklist:
        table = file.gaps(options.checklist, job=job)
        console.say(Coverage(table).summary)
    elif show in ("records", "species", "log"):
        table = getattr(file, show)(job=job)
    if show and table:
        deliver_table(table, outputs, console)
    elif options.outputs:
        write_each(outputs, lambda output: console.say(file.export(output, job=job)), console)


def _table_wanted(options: Namespace) -> str:
    """Refuse options that contradict each other, before anything is changed."""
    needs_download = ("dry_run", "project", "follow_source", "withdraw_missing", "taxonomy", "synonyms", "diploid")
    given = [f"--{key.replace('_', '-')}" for key in needs_download if vars(options)[key] not in (None, False, [])]
    if not options.reference and (given or options.show == "changes"):
        raise InputError(f"{(given or ['--show changes'])[0]} needs a download: give one with --add.")
    if options.dry_run and (options.checklist or options.show not in (None, "changes")):
        raise InputError("--dry-run shows only the changes, or with --project the calls.")
    if options.dry_run and any(vars(options)[key] for key in _CURATING):
        raise InputError("--dry-run is for a download, and cannot be given with corrections.")
    if options.checklist:
        return "gaps"
    return str(options.show or ("calls" if options.project else "changes" if options.dry_run else ""))


def _add(file: LibraryFile, options: Namespace, show: str, job: Job, console: Console) -> Table:
    tables: dict[str, Path | None] = {"taxonomy": options.taxonomy, "synonyms": options.synonyms}
    preview = file.preview(options.reference, **tables, encoding=options.encoding, job=job.part(0, 0.3))
    if options.follow_source:
        preview.follow_source(None if "all" in options.follow_source else options.follow_source)
    if options.withdraw_missing:
        preview.withdraw_missing()
    kept = [one for one in preview.update.questions if one not in preview.accepted]
    console.say(*preview.update.notices, preview.summary)
    _tell(console, "In conflict, yours are kept (see --follow-source)", [one.id for one in kept if one.ours])
    missing = [one.id for one in kept if one.event is Event.MISSING and not one.ours]
    _tell(console, "Not in this download, but kept (see --withdraw-missing)", missing)
    table = preview.changed_calls(options.project, job=job.part(0.3, 0.5)) if show == "calls" else preview.table()
    if options.dry_run:
        console.say(f"{file.path.name} was not changed.")
    else:
        library = file.apply(preview, reason=options.reason, diploid=options.diploid, job=job.part(0.5, 1))
        console.say(*(notice for notice in library.source.notices if notice not in preview.update.notices))
    return table


def _tell(console: Console, text: str, ids: Sequence[str]) -> None:
    if ids:
        console.say(Notice(text, tuple(ids)))
