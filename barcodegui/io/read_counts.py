"""ASV and OTU tables: which of their numbers are read counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.layout import TAXON_ROLES, Role
from barcodegui.taxonomy.vocabulary import is_blank

# Headings, as `heading_key` gives them, over numbers that are not the counts of one site.
QUANTITY = lazy_pattern(
    r"(?:n|no|num|number)?(?:of)?(?:total\w*|sum|size|abundance|reads?|(?:read|base)?counts?|samples|otus|occurrences)"
    r"|\w*(?:length|taxid|elevation|altitude|depth|identity|coverage|confidence|score|total)|len|bp|elev|year|month|day"
)
TOTAL = lazy_pattern(r"(?:grand)?(?:totals?|sum)(?:reads)?")  # likewise, of a row that adds up the others
_NUMBERING = lazy_pattern(r"n[or]?|num|number|index|row|x|\w*id|plate|tube|well")
_VARIANT_HEADING = lazy_pattern(r"(?:[zm]?otu|[ae]sv|feature)(?:id)?")
_VARIANT_ID = lazy_pattern(r"(?i:[zm]?otu|[ae]sv|denovo|uniq)[ _.-]?\d+.*|[0-9a-f]{32,40}")
_NUMBERED_SEQUENCE = lazy_pattern(r"(?i)seq(?:uence)?[ _.-]?\d+")  # as the name of a row, it may be a specimen
_COUNT = lazy_pattern(r"\d{1,15}(?:[.,]0{1,2})?|\d(?:[.,]\d+)?[eE]\+?\d{1,2}")  # R writes 100000 as 1e+05
_IN_THOUSANDS = lazy_pattern(r"[1-9]\d{0,2}(?:[,.'\s]\d{3}){1,4}")
_MOSTLY_COUNTS = 0.8  # the share of a column's cells
_FEWEST_SITES, _LEAST_ZEROS = 3, 0.2  # of a table that only its numbers show to be one of counts


@dataclass(kw_only=True)
class CountTable:
    """A table without sequences. Only those that it is joined to show whether its rows or its columns are the sites."""

    name: str
    across: list[str]  # the headings of the columns
    down: list[str] = field(default_factory=list)  # the names of the rows
    counts: list[tuple[int, ...]] = field(default_factory=list)  # by row
    left_out: list[str] = field(default_factory=list)  # the headings over anything else
    uncounted: list[str] = field(default_factory=list)  # the rows with a cell that is no whole number


def is_count(cell: str) -> bool:
    return _COUNT.fullmatch(cell.strip()) is not None


def count_in(cell: str) -> int | None:
    """The number of reads, or nothing if the cell holds something else."""
    return round(float(cell.replace(",", "."))) if is_count(cell) else None


@lru_cache(maxsize=1 << 16)
def cell_count(cell: str) -> int | None:
    """As `count_in`, but an empty cell is 0. Reads are whole, so a mark before three digits parts the thousands."""
    if _IN_THOUSANDS.fullmatch(cell.strip()):
        return int(re.sub(r"\D", "", cell))
    return 0 if is_blank(cell.strip()) else count_in(cell)


def counts_at_a_site(key: str, cells: Sequence[str]) -> bool:
    """Whether a column, under a heading with this key, may hold the counts of one site or one variant."""
    counts = sum(cell_count(cell) is not None for cell in cells)
    return counts >= _MOSTLY_COUNTS * len(cells) and not QUANTITY.fullmatch(key) and not _NUMBERING.fullmatch(key)


def is_table_of_variants(corner: str, down: Sequence[str], across: Sequence[str], cells: Sequence[str]) -> bool:
    """Tell read counts from a sheet of measurements: by the names along either side, or by the many zeros."""
    if _VARIANT_HEADING.fullmatch(corner) or all(map(_NUMBERED_SEQUENCE.fullmatch, across)):
        return True
    if any(2 * sum(_VARIANT_ID.fullmatch(name) is not None for name in names) > len(names) for names in (down, across)):
        return True
    return len(across) >= _FEWEST_SITES and sum(count_in(cell) == 0 for cell in cells) >= _LEAST_ZEROS * len(cells)


def is_row_of_counts(line: str) -> bool:
    """A sequence and its counts, parted by spaces. The first line of a wrapped sequence may end in its length."""
    letters, *numbers = line.replace('"', "").split() or [""]
    return letters.isalpha() and bool(numbers) and all(map(is_count, numbers)) and numbers != [str(len(letters))]


def mark_read_counts(roles: list[Role], columns: Sequence[Sequence[str]], keys: Sequence[str]) -> None:
    """Give columns of whole numbers the role of counts, if the table's rows are variants and not specimens."""
    numeric = [
        index
        for index, values in enumerate(columns)
        if roles[index] in (Role.IGNORE, Role.TYPE)  # A site may be called "control".
        and sum(map(is_count, values)) > _MOSTLY_COUNTS * len(values)
        and not QUANTITY.fullmatch(keys[index])
        and not _NUMBERING.fullmatch(keys[index])
    ]
    if numeric[:1] == [0] and _numbers_the_rows(columns[0], keys[0]):
        numeric = numeric[1:]
    if numeric and _rows_are_variants(roles, columns, keys, numeric):
        for index in numeric:
            roles[index] = Role.READS


def _numbers_the_rows(values: Sequence[str], key: str) -> bool:
    counts = [count_in(value) or 0 for value in values]
    return len(set(values)) == len(values) and (not key or all(b == a + 1 for a, b in pairwise(counts)))


def _rows_are_variants(
    roles: Sequence[Role], columns: Sequence[Sequence[str]], keys: Sequence[str], numeric: Sequence[int]
) -> bool:
    index = roles.index(Role.ID) if Role.ID in roles else 0
    if _VARIANT_HEADING.fullmatch(keys[index]) or (columns[index] and all(map(_VARIANT_ID.fullmatch, columns[index]))):
        return True
    if Role.SEQUENCE not in roles:
        return False
    if roles[0] is Role.SEQUENCE and (len(numeric) > 1 or TAXON_ROLES.isdisjoint(roles)):
        return True
    if len(numeric) == len(roles) - 1 > 1:
        return True
    counts = [count_in(value) for index in numeric for value in columns[index]]
    return len(numeric) >= _FEWEST_SITES and counts.count(0) >= _LEAST_ZEROS * len(counts)
