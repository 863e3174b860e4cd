"""A project as tables, with the user's decisions marked as theirs."""

from collections import Counter

from barcodegui.core.errors import InputError
from barcodegui.core.table import Cell, Table
from barcodegui.identify.calls import Call, Run, Verdict
from barcodegui.io.layout import CLUSTER_AT_UNITE, RENAMED_MARK, Role
from barcodegui.library.specimens import Reference
from barcodegui.project.model import Project
from barcodegui.project.plates import mix_up_note
from barcodegui.project.season import with_sample_columns
from barcodegui.project.settings import describe_run
from barcodegui.report.tables import calls_table

PROGRAM = "BarcodeGUI"
RENAMED, EXCLUDED = RENAMED_MARK, "excluded by user"  # of a library record
NEAREST_DETAILS = {
    "nearest_bin": Role.BIN,
    "nearest_sh": CLUSTER_AT_UNITE,
    "nearest_country": Role.COUNTRY,
    "nearest_voucher": Role.VOUCHER,
}


def latest_run(project: Project) -> Run:
    if project.assignment is None:
        raise InputError("The samples have not been assigned yet, so there are no calls to export.")
    return project.assignment


def library_of(project: Project) -> Reference:
    if project.reference is None:
        raise InputError("There is no library to export.")
    return project.reference


def status_of(project: Project, call: Call) -> str:
    """Who stands behind a sample's final name: "renamed by user", say, or else the program's verdict."""
    return project.decision(call.query).status or call.verdict.value


def project_calls_table(project: Project) -> Table:
    """`identification` is the user's where they have decided; the program's then stays in `proposed`."""
    run = latest_run(project)
    table = _with_nearest_records(_decided_calls_table(project, run), project, run)
    return with_sample_columns(project, table, [call.query for call in run.calls])


def _with_nearest_records(table: Table, project: Project, run: Run) -> Table:
    """A column for each of `NEAREST_DETAILS` that some call's nearest record has, while the library is the run's."""
    if (reference := project.reference) is None or not any(reference.meta):
        return table
    if "library" in project.changed_inputs(run):
        return table
    details = [
        reference.meta[reference.positions[call.nearest]] if call.nearest in reference.positions else {}
        for call in run.calls
    ]
    filled = {name: key for name, key in NEAREST_DETAILS.items() if any(key in meta for meta in details)}
    rows = [
        (*row, *(meta.get(key, "") for key in filled.values())) for row, meta in zip(table.rows, details, strict=True)
    ]
    return Table(table.title, (*table.columns, *filled), rows)


def _decided_calls_table(project: Project, run: Run) -> Table:
    table = calls_table(run, project.clustering.code_of if project.clustering else None)
    if not project.decisions:
        return table
    rows = []
    for call, (query, proposed, *rest) in zip(run.calls, table.rows, strict=True):
        made, final = project.decision(call.query), project.final_name(call)
        decision = status_of(project, call) if made.decided else ""
        rows.append((query, final.name, decision, *rest, proposed, made.determiner, made.date, made.note))
    columns = (*table.columns[:2], "decision", *table.columns[2:], "proposed", "determiner", "decided_on", "note")
    return Table(table.title, columns, rows)


def curation_table(project: Project) -> Table:
    """What the user has changed in the library."""
    rows: list[tuple[Cell, ...]] = []
    if project.library:
        source = project.library.source
        for specimen, change in project.curation.items():
            was = str(source.taxa[source.positions[specimen]]) if specimen in source.positions else ""
            now = str(change.taxon) if change.taxon and not change.excluded else ""
            rows.append((specimen, EXCLUDED if change.excluded else RENAMED, was, now, change.note))
    return Table("Library changes", ("id", "change", "was", "now", "note"), rows)


def run_table(project: Project) -> Table:
    """What is needed to repeat the run."""
    run = latest_run(project)
    method, verdicts = describe_run(run), Counter(call.verdict for call in run.calls)
    rows: list[tuple[Cell, ...]] = [
        ("Warning", outdated_note(project)),
        ("Warning", mix_up_note(project)),
        ("Sample sheets", ", ".join(sheet.name for sheet in project.sheets)),
        ("Samples", ", ".join(f"{verdicts[verdict]:,} {verdict}" for verdict in Verdict)),
        ("Decided by the user", str(sum(project.decision(call.query).decided for call in run.calls))),
        ("Library", project.library.title if project.library else ""),
        ("Contaminant library", project.contaminants.name if project.contaminants else ""),
        ("Rank", run.rank),
        ("Method", f"{method.title}. {method.summary}"),
        ("Method settings", method.settings),
        ("Verdict settings", method.policy),
        *(("Note", note) for note in run.notes),
        ("Reliability", run.reliability.note),
        ("Citation", method.citation),
        ("Seed", str(run.seed)),
        ("Date", run.created),
        ("Program", f"{PROGRAM} {run.version}"),
        ("Library SHA-256", run.library_checksum),
        ("Samples SHA-256", run.samples_checksum),
    ]
    return Table("About the run", ("item", "value"), [row for row in rows if row[1]])


def outdated_note(project: Project) -> str:
    changed = project.changed_inputs(project.assignment) if project.assignment else ()
    return f"The calls were made before the {' and '.join(changed)} changed." if changed else ""
