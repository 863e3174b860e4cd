"""Reading a sample sheet: what the lab knows of its samples, as a list or as grids. It needs no sequences or names."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import guess_columns, heading_key, heading_role, is_heading, is_latin_binomial
from barcodegui.io.coordinates import coordinates_of
from barcodegui.io.formats.unsupported import SIGNATURE_BYTES, refuse_binary
from barcodegui.io.layout import EXAMPLES, TAXON_ROLES, Fields, Part, Role
from barcodegui.io.read_counts import TOTAL
from barcodegui.io.records import Origin, Record, pack_cells
from barcodegui.io.row_reader import RowReader
from barcodegui.io.sources import list_sources, read_whole
from barcodegui.io.tables.grids import CONTENT, grids_as_list
from barcodegui.io.tables.read import distinct_headings
from barcodegui.io.tables.sheets import WORKBOOK_SIGNATURES, DateCell, Sheet, text_sheet, workbook_sheets
from barcodegui.io.text import Text, code_page_notice, decode
from barcodegui.io.wells import PLATE_HEADINGS, WELL_HEADINGS, parse_well
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.vocabulary import higher_rank, is_blank, looks_latin

MAX_SHEET_ROWS, MAX_SHEET_COLUMNS = 200_000, 500
_TITLE_ROWS, _SAMPLE = 40, 500
_FIELD_NAME = lazy_pattern(
    r"(field|morpho?|morphological|prelim(inary)?|putative|expected|original|verbatim)"
    r"(id|name|species|taxon|identification|det|determination)|morphology|name"
)
_OTHER_HEADINGS = {
    **dict.fromkeys(PLATE_HEADINGS, Role.PLATE),
    **dict.fromkeys(WELL_HEADINGS, Role.WELL),
    **dict.fromkeys(("role", "samplerole", "welltype", "iscontrol", "sampleorcontrol"), Role.TYPE),
}
_ROW_HEADINGS, _COLUMN_HEADINGS = {"row", "wellrow", "platerow"}, {"column", "col", "wellcolumn", "platecolumn"}
_NO_IDS = (
    "{} has no column of sample ids or of wells such as A01. Head one 'Sample ID' or 'Well', "
    "or lay the sheet out as a grid with rows A to H and columns 1 to 12."
)
OTHER_IDS = (Role.SAMPLE, Role.VOUCHER, Role.ACCESSION)  # by which a row is also found


@dataclass(frozen=True, kw_only=True, eq=False)
class SampleSheet:
    """Each row is a record without a sequence. Its id is empty if only its well says which sample it is."""

    name: str
    rows: tuple[Record, ...] = ()
    notices: tuple[Notice, ...] = ()
    batch: int = 0  # the project's latest batch when it was attached
    parts: tuple[Part, ...] = field(default=(), repr=False)  # for the preview; a project does not keep them
    code_page: str = ""  # likewise: the one that was assumed


def read_sample_sheet(
    path: Path,
    job: Job | None = None,
    *,
    fields: Mapping[str, Fields] | None = None,
    encoding: str = "",
    previewed: bool = False,
) -> SampleSheet:
    """`fields` holds the user's corrections to the columns, by the name of the file or of a workbook's tab.

    A table without ids or wells is refused, unless it is `previewed`, so that the user can still point them out.
    """
    job = job or Job()
    tabs, code_page = _tabs(path, encoding)
    notices = [code_page_notice(path.name, code_page)] if code_page else []
    tables: list[tuple[str, list[Record]]] = []
    parts: list[Part] = []
    failures: list[InputError] = []
    for number, tab in enumerate(tabs):
        job.report(number / len(tabs), f"Reading {path.name}")
        try:
            part, found = _read_tab(tab, (fields or {}).get(tab.name), notices, job)
        except LimitError:
            raise
        except InputError as error:
            failures.append(error)
            continue
        parts.append(part)
        if found and (len(tabs) == 1 or tab.name in (fields or {}) or _lists_samples(part)):
            tables.append((tab.tab, found))
        else:
            failures.append(InputError(_NO_IDS.format(tab.name)))
        _check_size(sum(len(found) for _, found in tables), 0, path.name)
    rows = _on_their_tabs(tables)
    if not (parts if previewed else rows):
        raise failures[0]
    notices += [Notice(f"Left out: {failure}".removesuffix("."), source=path.name) for failure in failures]
    notices += _remarks(rows, path.name)
    return SampleSheet(
        name=path.name, rows=tuple(rows), notices=tuple(notices), parts=tuple(parts), code_page=code_page
    )


def _lists_samples(part: Part) -> bool:
    """Among several tabs, one without wells or a heading for its ids is a tab of notes."""
    wanted = (Role.ID, *OTHER_IDS)
    return Role.WELL in part.roles or any(heading_role(heading) in wanted for heading in part.headings)


def _on_their_tabs(tables: Sequence[tuple[str, list[Record]]]) -> list[Record]:
    """The rows of all the tabs. Where several tabs have wells but no plates, each is a plate."""
    is_plate = [any(row.well and not row.plate for row in rows) for _, rows in tables]
    return [
        replace(row, plate=tab) if sum(is_plate) > 1 and row.well and not row.plate else row
        for tab, rows in tables
        for row in rows
    ]


def row_name(row: Record) -> str:
    """What a notice calls a row."""
    return row.id or f"{row.plate} {row.well}".strip()


def _tabs(path: Path, encoding: str) -> tuple[list[Sheet], str]:
    with ExitStack() as stack:
        sources = list_sources(path, stack)
        if len(sources) > 1 or sources[0].is_project:
            raise InputError(f"{path.name} is not a sample sheet. Give one table, as CSV, TSV or an Excel workbook.")
        with sources[0].open() as (stream, _):
            data = read_whole(stream, path.name)
    if data.startswith(WORKBOOK_SIGNATURES):
        return workbook_sheets(data, path.name), ""
    refuse_binary(data[:SIGNATURE_BYTES], path.name)
    content, code_page = decode(data, path.name, encoding)
    if content.lstrip().startswith(">"):
        raise InputError(f"{path.name} holds sequences, not a sample sheet. Add it as samples.")
    return [text_sheet(Text(path.name, content))], code_page


def _check_size(rows: int, columns: int, name: str) -> None:
    if rows > MAX_SHEET_ROWS or columns > MAX_SHEET_COLUMNS:
        raise LimitError(
            f"{name} is past the limit of {MAX_SHEET_ROWS:,} rows and {MAX_SHEET_COLUMNS} columns for a sample sheet."
        )


def _read_tab(tab: Sheet, fields: Fields | None, notices: list[Notice], job: Job) -> tuple[Part, list[Record]]:
    lines = list(
        islice(
            (cells for cells in tab.rows if any(map(str.strip, cells)) and not cells[0].startswith("```")),
            MAX_SHEET_ROWS + _TITLE_ROWS,
        )
    )
    _check_size(len(lines) - 1, max(map(len, lines), default=0), tab.name)
    job.check()
    listed = grids_as_list(lines, tab.name)
    headings, body = (listed[0], listed[1:]) if listed else _headings_and_body(lines, tab.name)
    if not body:
        raise InputError(f"{tab.name} lists no samples.")
    guessed = _guess_roles(headings, body[:_SAMPLE])
    roles = fields.roles if fields and len(fields.roles) == len(guessed) else guessed
    examples = tuple(tuple(cell[:80] for cell in cells) for cells in body[:EXAMPLES])
    part = Part(tab.name, "plate grid" if listed else tab.format, (), tuple(headings), examples, guessed)
    return part, _rows(tab.name, headings, body, roles, notices, job)


def _headings_and_body(lines: list[list[str]], name: str) -> tuple[list[str], list[list[str]]]:
    """Titles above the headings are passed over, as are remarks, repeated headings and empty columns at the end."""
    top = [[cell.strip() for cell in cells] for cells in lines[:_TITLE_ROWS]]
    widths = [sum(map(bool, cells)) for cells in top]
    scores = [len({cell for cell in cells if _is_sheet_heading(cell)}) for cells in top]
    # A line such as "Plate: | P1" is a title, although it holds a heading.
    merits = [(score if 2 * width > max(widths) else 0, width) for score, width in zip(scores, widths, strict=True)]
    if not merits:
        raise InputError(f"{name} is empty.")
    index = merits.index(max(merits))
    if not merits[index][0]:
        index = next(number for number, width in enumerate(widths) if 2 * width > max(widths))
    headings, body = top[index], lines[index + 1 :]
    if not merits[index][0] and any(parse_well(cell) or is_latin_binomial(cell) for cell in headings):
        headings, body = [], lines[index:]
    filled = [cell for cell in headings if cell]
    body = [
        cells
        for cells in body
        if not (cells[0].startswith("#") and not any(cells[1:])) and [c.strip() for c in cells if c.strip()] != filled
    ]
    if body and headings and all(len(cells) == len(headings) + 1 and cells[-1].strip() for cells in body):
        headings.insert(0, "")  # R writes no heading over its row names.
    width = max(_filled_width(cells) for cells in [headings, *body])
    return (headings + [""] * width)[:width], [(cells + [""] * width)[:width] for cells in body]


def _filled_width(cells: Sequence[str]) -> int:
    return next((index + 1 for index in reversed(range(len(cells))) if cells[index].strip()), 0)


def _is_sheet_heading(cell: str) -> bool:
    key = heading_key(cell[:100])
    return is_heading(cell) or key in _OTHER_HEADINGS or bool(_FIELD_NAME.fullmatch(key))


def _guess_roles(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[Role, ...]:
    """The columns that only sample sheets have are settled first, and the others as in any table."""
    keys = [heading_key(heading) for heading in headings]
    columns = [[cell for row in rows if not is_blank(cell := row[index].strip())] for index in range(len(headings))]
    own: dict[int, Role] = {}
    for index, (key, values) in enumerate(zip(keys, columns, strict=True)):
        role = _OTHER_HEADINGS.get(key)
        if (_FIELD_NAME.fullmatch(key) or key == CONTENT) and _are_names(values):
            role = Role.SPECIES  # "Field ID" is an identification in some labs, and a field number in others.
        if role and role not in own.values():
            own[index] = role
    if Role.WELL not in own.values():
        halves = [
            index for wanted in (_ROW_HEADINGS, _COLUMN_HEADINGS) for index, key in enumerate(keys) if key in wanted
        ]
        by_content = [
            index
            for index, values in enumerate(columns)
            if index not in own and not is_heading(headings[index]) and values and all(map(parse_well, values))
        ]
        own |= dict.fromkeys(halves if len(halves) == 2 else by_content[:1], Role.WELL)
    rest = [index for index in range(len(headings)) if index not in own]
    others = guess_columns([headings[index] for index in rest], [[row[index] for index in rest] for row in rows])
    unwanted = {Role.SEQUENCE, Role.READS, Role.LOCUS, *own.values()}
    roles = own | {index: Role.IGNORE if role in unwanted else role for index, role in zip(rest, others, strict=True)}
    for index in rest:
        is_guess = heading_role(headings[index]) is Role.IGNORE and keys[index] != CONTENT
        if roles[index] is Role.ID and is_guess and Role.WELL in own.values() and not _are_ids(columns[index], rows):
            roles[index] = Role.IGNORE
    if not {Role.ID, Role.WELL, *OTHER_IDS}.intersection(roles.values()):
        for index in rest:  # A sheet of the sites of an ASV table has a row for each, and may need no other id.
            if roles[index] is Role.LOCALITY and len(set(columns[index])) == len(rows):
                roles[index] = Role.ID
    return tuple(roles[index] for index in range(len(headings)))


def _are_names(values: Sequence[str]) -> bool:
    def is_name(value: str) -> bool:
        if re.search(r"\d", value.split(maxsplit=1)[0]):
            return False
        taxon = parse_name(value[:100])
        is_latin = bool(taxon.genus) and (looks_latin(taxon.genus) or " sp" in value)
        return is_latin_binomial(value[:100]) or is_latin or bool(higher_rank(value))

    return 2 * sum(map(is_name, values)) > len(values)


def _are_ids(values: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Beside a column of wells, a column under an unknown heading must look the part."""
    coded = {value for value in values if re.search(r"\d", value) and re.search(r"[^\W\d]", value) and " " not in value}
    return len(coded) > 0.7 * len(rows)


def _rows(
    name: str, headings: Sequence[str], body: list[list[str]], roles: Sequence[Role], notices: list[Notice], job: Job
) -> list[Record]:
    if not {Role.ID, Role.WELL, *OTHER_IDS}.intersection(roles):
        return []
    reader, kept = RowReader(roles), tuple(distinct_headings(headings))
    wells = [index for index, role in enumerate(roles) if role is Role.WELL]
    ids = [index for index, role in enumerate(roles) if role is Role.ID]
    only_places = all(role in (Role.PLATE, Role.WELL) for role in roles)
    has_names = bool(TAXON_ROLES.intersection(roles))
    rows, dates, nameless = [], [], []
    odd_wells: list[str] = []
    numbered: list[str] = []
    for number, cells in enumerate(body, 1):
        if number % 2048 == 0:
            job.check()
        row = reader.record(cells, "")
        meta, written = dict(row.meta), "".join(cells[index].strip() for index in wells)
        meta.pop(Role.WELL, None)
        row.plate, row.well, row.meta = meta.pop(Role.PLATE, ""), parse_well(written), meta
        if is_blank(row.id) or row.id.casefold() == "empty":
            row.id = next((meta[key] for key in OTHER_IDS if key in meta), "")
            said = (
                cell for cell, role in zip(cells, roles, strict=True) if role not in (Role.PLATE, Role.WELL, Role.ID)
            )
            if not row.id and not only_places and (ids or has_names) and not any(map(str.strip, said)):
                continue  # A template lists every well, filled or not.
        if not row.well and (not row.id or TOTAL.fullmatch(heading_key(row.id))):
            nameless.append(next(cell for cell in cells if cell.strip())[:40])
            continue
        if not row.well and not is_blank(written):
            (numbered if written.isdecimal() else odd_wells).append(f"{row.id} ({written[:20]})")
        if any(isinstance(cells[index], DateCell) for index in ids):
            dates.append(row.id)
        row.origin = Origin(name, kept, pack_cells([cell.strip() for cell in cells]))
        rows.append(row)
    found = {
        "Rows with neither an id nor a well such as A01 were left out": nameless,
        "Some wells are not of the form A01 to P24, and were not used": odd_wells,
        "Wells that are plain numbers were not used, as they may run along the rows or down the columns; "
        "write them as A01": numbered,
        "The spreadsheet has turned some ids into dates; check them against your labels": dates,
    }
    notices += [Notice(text, tuple(named), name) for text, named in found.items() if named]
    return rows


def _remarks(rows: Sequence[Record], name: str) -> list[Notice]:
    places = Counter((row.origin.file, row.plate, row.well) for row in rows if row.well)
    located = (Role.LATITUDE, Role.LONGITUDE, Role.COORDINATES)
    found = {
        "Some wells are listed more than once; if these are several plates, add a column 'Plate'": [
            f"{plate} {well}".strip() for (_, plate, well), count in places.items() if count > 1
        ],
        "Some coordinates cannot be read, and are not used": [
            row_name(row) for row in rows if any(key in row.meta for key in located) and not coordinates_of(row.meta)
        ],
    }
    return [Notice(text, tuple(named), name) for text, named in found.items() if named]
