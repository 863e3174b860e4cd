"""Rows of cells from delimited text and from workbooks."""

import csv
import datetime
import io
import json
import re
from collections import Counter, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import is_heading
from barcodegui.io.sequences import looks_like_dna
from barcodegui.io.tables.write import FORMULA_STARTS
from barcodegui.io.text import Text

if TYPE_CHECKING:
    from python_calamine import CalamineSheet

WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_DELIMITERS = "\t;,|"
_COUNTS_AT_END = lazy_pattern(r"(?:\d|[ACGTN]{20}\"?) +\d+\s*$")
_QUOTED_CELL = lazy_pattern(r'"[^"]*"')
_SNIFFED_LINES = 60
_GUARDED = lazy_pattern(f"' *[{re.escape(''.join(FORMULA_STARTS))}]")  # Every row of BOLD's has other apostrophes.
_MAX_ROW_LINES = 100  # over which one row may be spread


class DateCell(str):
    """Text that the spreadsheet holds as a date."""


@dataclass
class Sheet:
    name: str
    format: str
    rows: Iterable[list[str]]
    tab: str = ""  # the sheet's name in its workbook
    rejoined: list[str] = field(default_factory=list)  # first cells of rows mended so far


@dataclass(frozen=True)
class _Shape:
    delimiter: str
    width: int
    dna_places: set[int]


def workbook_sheets(data: bytes, name: str) -> list[Sheet]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        tabs = [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        can_merge = b"opendocument" not in data[:100]
        cells = {
            tab: rows
            for tab in tabs
            if (rows := _values(book.get_sheet_by_name(tab, load_merged_cells=can_merge), can_merge))
        }
    except (CalamineError, OSError) as error:
        if b"word/document.xml" in data:
            raise InputError(f"{name} is a Word document. Save it as plain text, or paste the sequences.") from error
        raise InputError(f"{name} is not a workbook or archive that can be read: {error}.") from error
    if not cells:
        raise InputError(f"{name} is empty.")
    return [
        Sheet(f"{name} [{tab}]" if len(cells) > 1 else name, "workbook", (list(map(_cell, row)) for row in rows), tab)
        for tab, rows in cells.items()
    ]


def _values(sheet: "CalamineSheet", can_merge: bool) -> list[list[Any]]:
    """A cell merged down a column, such as a species beside its specimens, holds for all its rows."""
    rows: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if can_merge else ():
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return rows


def _cell(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return DateCell(value.isoformat()) if isinstance(value, datetime.date | datetime.time) else str(value)


def text_sheet(text: Text) -> Sheet:
    lines = [line for line in text.head.split("\n", 20 * _SNIFFED_LINES)[: 20 * _SNIFFED_LINES] if line.strip()]
    lines = lines[:_SNIFFED_LINES]
    fits = {delimiter: _fit(lines, delimiter) for delimiter in _DELIMITERS}
    # Commas and semicolons are common within cells, and tabs are not.
    tabbed = sum("\t" in _QUOTED_CELL.sub("", line) for line in lines)
    delimiter = "\t" if 2 * tabbed > len(lines) else max(fits, key=fits.__getitem__)
    width = fits[delimiter][-1]
    sheet = Sheet(text.name, "table", ())
    if width > 1:
        whole_rows = [cells for line in lines if len(cells := line.split(delimiter)) == width]
        shape = _Shape(delimiter, width, {index for cells in whole_rows for index in _dna_places(cells)})
        sheet.rows = _rows(text.lines(), shape, sheet.rejoined)
    else:
        # Spaces part all the cells of a table of counts, but may lie within the ids and names of any other.
        has_counts = 2 * sum(_COUNTS_AT_END.search(line[-200:]) is not None for line in lines) >= len(lines)
        sheet.rows = (_spaced_cells(line, has_counts) for line in text.lines())
    return sheet


def json_sheet(text: Text) -> Sheet:
    """One object on each line, as BOLD gives them. They leave out empty fields, so the first lines are pooled."""

    def parsed(line: str) -> dict[str, Any]:
        try:
            return dict(json.loads(line))
        except (ValueError, TypeError, RecursionError) as error:
            raise InputError(f"{text.name} has a line that is not one JSON record: {line[:60]}") from error

    objects = map(parsed, filter(str.strip, text.lines()))
    first = list(islice(objects, 2000))
    keys = list(dict.fromkeys(str(key) for one in first for key in one))[:500]
    rows = ([_cell(one.get(key) or "").strip("[]") for key in keys] for one in chain(first, objects))
    return Sheet(text.name, "JSON lines", chain([keys], rows))


def _spaced_cells(line: str, at_every_space: bool) -> list[str]:
    """R quotes its text. Otherwise only the last space is sure to part two cells."""
    quoted = _quoted([line], " ") if line.startswith('"') else None
    return quoted[0] if quoted else line.rsplit(maxsplit=-1 if at_every_space else 1)


def _fit(lines: list[str], delimiter: str) -> tuple[int, int, int]:
    """Headings recognised, rows of the usual width, and the table's width, if this is the delimiter."""
    rows = [(_quoted([line], delimiter) or [line.split(delimiter)])[0] for line in lines]
    rows = [row for row in rows if len(row) > 1]
    if not rows:
        return 0, 0, 1
    width, count = Counter(map(len, rows)).most_common(1)[0]
    headings, heading_width = max((sum(map(is_heading, row)), len(row)) for row in rows)
    return headings, count, heading_width if headings > 1 else width


def _quoted(lines: Iterable[str], delimiter: str) -> tuple[list[str], int] | None:
    """The first row by the rules of CSV and the number of lines it takes, or nothing if it breaks them."""
    reader = csv.reader((f"{line}\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error:
        return None


def _rows(lines: Iterator[str], shape: _Shape, rejoined: list[str]) -> Iterator[list[str]]:
    """BOLD does not quote, so a quotation mark may be an ordinary character and a line break may lie in a cell."""
    delimiter, width = shape.delimiter, shape.width
    ahead = deque(islice(lines, _MAX_ROW_LINES))
    while ahead:
        line = ahead.popleft()
        cells, taken = line.split(delimiter), 1
        if '"' in line:
            is_whole = len(cells) >= width and any(looks_like_dna(cell) for cell in cells if '"' not in cell)
            cells, taken = _quoted([line] if is_whole else chain([line], ahead), delimiter) or (cells, 1)
        elif 1 < len(cells) < width and (joined := _rejoin(cells, ahead, shape)):
            cells, taken = joined
            rejoined.append(cells[0])
        for _ in range(taken - 1):
            ahead.popleft()
        ahead.extend(islice(lines, taken))
        yield list(map(_unguarded, cells)) if "'" in line and _GUARDED.search(line) else cells


def _unguarded(cell: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running it as a formula."""
    return cell[1:] if cell.startswith("'") and cell[1:].lstrip(" ").startswith(FORMULA_STARTS) else cell


def _rejoin(cells: list[str], ahead: Iterable[str], shape: _Shape) -> tuple[list[str], int] | None:
    """A row broken by line ends, if the next lines make up just the missing cells, with DNA only where it belongs."""
    for taken, line in enumerate(ahead, 2):
        more = line.split(shape.delimiter)
        if looks_like_dna(cells[-1]) or sum(map(is_heading, more)) > 1:
            return None
        cells = [*cells[:-1], f"{cells[-1]} {more[0]}".strip(), *more[1:]]
        if len(cells) >= shape.width:
            indices = _dna_places(cells)
            return (cells, taken) if len(cells) == shape.width and indices and indices <= shape.dna_places else None
    return None


def _dna_places(cells: list[str]) -> set[int]:
    return {index for index, cell in enumerate(cells) if looks_like_dna(cell)}
