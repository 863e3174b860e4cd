"""The section on controls and plates."""

from collections.abc import Iterator

from barcodegui.core.job import Job
from barcodegui.figures.parts import count
from barcodegui.figures.plate import Colouring, PlateFigure
from barcodegui.identify.calls import Verdict
from barcodegui.io.wells import plate_title
from barcodegui.library.samples import SampleRole
from barcodegui.project.model import Project
from barcodegui.project.plate_maps import plate_maps
from barcodegui.project.plates import findings_of, plate_names, redo_table
from barcodegui.project.season import controls
from barcodegui.report.documents.blocks import (
    GUTTER,
    WIDTH,
    Block,
    Column,
    FigureBlock,
    Grid,
    Heading,
    Paragraph,
    Row,
    Text,
    muted,
    plain,
    taxon,
)
from barcodegui.report.documents.phrases import warning
from barcodegui.report.documents.scope import Scope

BRIEF_ROWS = 12
_MAP_HEIGHT = 240  # pixels


def plates_section(scope: Scope, job: Job) -> Iterator[Block]:
    """A report on some of the samples has no such section, as the rest of a plate may be another client's."""
    if not scope.is_whole:
        return
    project = scope.project
    findings, plates = findings_of(project), plate_names(project)
    for finding in findings[: BRIEF_ROWS if scope.brief else None]:
        yield Paragraph(warning(finding.text) if finding.fault.is_mix_up else plain(finding.text))
    if scope.brief and len(findings) > BRIEF_ROWS:
        yield Paragraph(muted(f"The full report has {count(len(findings) - BRIEF_ROWS, 'more finding')}."))
    if plates and not findings:
        yield Paragraph(plain(f"There are no findings on the {count(len(plates), 'plate')}."))
    for finding in project.mended:
        yield Paragraph(muted(f"Mended by the user: {finding.text}"))
    if rows := _control_rows(project, {project.details[call.query].plate for call in scope.calls}):
        yield Heading(plain("Controls"), 3)
        columns = [
            Column("Control", 20),
            Column("Plate", 16),
            Column("Well", 8),
            Column("Role", 18),
            Column("Result", 38),
        ]
        yield from _table(columns, rows, scope.brief)
    if (plates or project.sheets) and (redo := redo_table(project).rows):
        yield Heading(plain("Wells to redo" if plates else "Samples to redo"), 3)
        columns = [Column("Plate", 14), Column("Well", 7), Column("Sample", 17), Column("Reason", 62)]
        yield from _table(columns, [Row([plain(str(cell)) for cell in line]) for line in redo], scope.brief)
    names = () if scope.brief else plates
    for number, (name, plate) in enumerate(zip(names, plate_maps(project, names), strict=True)):
        job.report(number / len(plates))
        has_names = any(well.field_name for well in plate.wells.values())
        second, words = (
            (Colouring.AGREEMENT, "agreement with the field names")
            if has_names
            else (Colouring.QUALITY, "read quality")
        )
        maps = [((WIDTH - GUTTER) / 2, [(PlateFigure(plate, way), _MAP_HEIGHT)]) for way in (Colouring.VERDICT, second)]
        yield FigureBlock(maps, f"{plate_title(name)}. Left: verdicts. Right: {words}.")


def _table(columns: list[Column], rows: list[Row], brief: bool) -> Iterator[Block]:
    """Without wells, a sample's plate is only the name of its file, so both columns are left out."""
    well = [column.title for column in columns].index("Well")
    if not any(span.text for row in rows for span in row.cells[well]):
        kept = [index for index, column in enumerate(columns) if column.title not in ("Plate", "Well")]
        columns, rows = [columns[index] for index in kept], [Row([row.cells[index] for index in kept]) for row in rows]
    yield Grid(columns, rows[:BRIEF_ROWS] if brief else rows)
    if brief and len(rows) > BRIEF_ROWS:
        yield Paragraph(muted(f"The full report has {count(len(rows) - BRIEF_ROWS, 'more row')}."))


def _control_rows(project: Project, plates: set[str]) -> list[Row]:
    """The controls that went wrong come first."""
    marked = controls(project)
    calls = [call for call in project.assignment.calls if call.query in marked] if project.assignment else []
    unsure = {project.details[key].plate for one in findings_of(project) if one.fault.is_mix_up for key in one.samples}
    found = [
        (sample.label, sample.plate, sample.well, marked[call.query], call)
        for call in calls
        if (sample := project.details[call.query]).plate in plates
    ]
    empty = [
        (one.row.id, one.row.plate, one.row.well, one.role, None)
        for one in project.vacancies
        if one.role is not SampleRole.SPECIMEN and (one.row.plate in plates or not one.row.plate)
    ]
    rows: list[tuple[bool, Row]] = []
    for name, plate, well, role, call in [*found, *empty]:
        has_sequence = call is not None and call.verdict is not Verdict.UNUSABLE
        is_sound = has_sequence == (role is SampleRole.POSITIVE_CONTROL)
        result: Text
        if plate in unsure:
            result = muted("Not known until the plate is mended")
        elif call and has_sequence:
            lead = plain("Worked: ") if is_sound else warning("Holds a sequence: ")
            result = [*lead, *taxon(call.identification or "no name")]
        else:
            result = plain("Clean") if is_sound else warning("Failed")
        rows.append((is_sound, Row([plain(name), plain(plate), plain(well), plain(role.capitalize()), result])))
    return [row for _, row in sorted(rows, key=lambda pair: pair[0])]
