"""Tables as TSV and CSV."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from types import NoneType
from typing import IO, Any

from barcodegui.core.atomic import replacing
from barcodegui.core.patterns import lazy_pattern
from barcodegui.core.table import Cell, Table

FORMULA_STARTS = ("=", "+", "-", "@")
_FORMULA_LINE = lazy_pattern(f"\n *[{re.escape(''.join(FORMULA_STARTS))}]")
_LARGE = 1000  # From here on, a number keeps three decimals instead of six digits.


def cell_text(cell: Cell) -> str:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    if isinstance(cell, str):
        text = cell.replace("\t", " ").replace("\r", " ").replace("\n", " ")
        return "'" + text if text.lstrip(" ").startswith(FORMULA_STARTS) else text
    if isinstance(cell, bool):
        return "yes" if cell else "no"
    if cell is None or cell != cell:
        return ""
    return f"{cell:.6g}" if isinstance(cell, float) and abs(cell) < _LARGE else str(round(cell, 3))


def row_writer(out: IO[str], separator: str = "\t") -> Callable[[Iterable[Cell]], object]:
    """A function that writes one row, for a table too large to hold."""
    writer = csv.writer(out, delimiter=separator, lineterminator="\n")
    return lambda row: writer.writerow(map(cell_text, row))


def table_text(table: Table, separator: str = "\t") -> str:
    columns = [_column_texts(cells) for cells in zip(*table.rows, strict=True)]
    rows = [list(map(cell_text, table.columns)), *zip(*columns, strict=True)]
    plain = "\n".join([*map(separator.join, rows), ""])
    needs_no_quotes = '"' not in plain and plain.count(separator) == len(rows) * (len(table.columns) - 1)
    if needs_no_quotes and len(table.columns) > 1:
        return plain
    text = io.StringIO()
    csv.writer(text, delimiter=separator, lineterminator="\n").writerows(rows)
    return text.getvalue()


def _column_texts(cells: Sequence[Any]) -> Sequence[str]:
    """`cell_text` for a whole column, which is quicker where it is all harmless text or all numbers."""
    kinds = set(map(type, cells))
    if all(issubclass(kind, str) for kind in kinds):
        lines = "\n".join(["", *cells])
        has_breaks = "\t" in lines or "\r" in lines or lines.count("\n") > len(cells)
        if not has_breaks and not _FORMULA_LINE.search(lines):
            return cells
    elif kinds <= {float, NoneType}:
        return [f"{cell:.6g}" if cell is not None and -_LARGE < cell < _LARGE else cell_text(cell) for cell in cells]
    elif kinds <= {int, NoneType}:
        return ["" if cell is None else str(cell) for cell in cells]
    return list(map(cell_text, cells))


def write_delimited(table: Table, path: Path) -> None:
    """CSV if the name ends so, with the byte order mark that Excel needs for accents; otherwise TSV."""
    commas = path.suffix.lower() == ".csv"
    text = table_text(table, "," if commas else "\t")
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8-sig" if commas and not text.isascii() else "utf-8", newline="")
