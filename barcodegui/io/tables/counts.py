"""ASV and OTU tables that hold no sequences, and their join to the sequences that are opened with them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import chain

from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import heading_key, is_heading
from barcodegui.io.import_result import ImportResult, SetAside
from barcodegui.io.limits import MAX_COUNT_CELLS
from barcodegui.io.read_counts import TOTAL, CountTable, cell_count, counts_at_a_site, is_count, is_table_of_variants
from barcodegui.io.records import Origin, Record
from barcodegui.io.tables.taxonomy import id_spellings

_NUMBERED = lazy_pattern(r"(\D*)(\d{1,9})(?:;.*)?")  # USEARCH adds ";size=12" to an id.
_FEW_SLIPS, _MOST_FRACTIONS = 3, 0.1  # cells, and the share of those that are not 0, that may be no counts


def count_table(name: str, top: Sequence[list[str]], rest: Iterable[list[str]], job: Job) -> CountTable | None:
    """The table, if its first rows look like read counts. Only then is `rest` consumed."""
    widths = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    index = next((index for index, width in enumerate(widths) if width >= max(2, max(widths) - 1)), 0)
    if index == 1 and widths[0] == 1 and is_count(top[1][-1]):  # R gives a table of one site a single heading.
        index = 0
    written, body = [cell.strip() for cell in top[index]], [cells for cells in top[index + 1 :] if len(cells) > 1]
    if not body:
        return None
    lacks_corner = all(len(cells) == len(written) + 1 for cells in body) and any(cells[-1].strip() for cells in body)
    headings = ["", *written] if lacks_corner else written
    columns = [[cells[at].strip() for cells in body if at < len(cells)] for at in range(len(headings))]
    names = _column_of_names(headings, columns)
    counted = [
        at
        for at, heading in enumerate(headings)
        if heading
        and (at > names or not (at == names or is_heading(heading)))
        and counts_at_a_site(heading_key(heading), columns[at])
    ]
    across = [headings[at] for at in counted]
    cells = [cell for at in counted for cell in columns[at]]
    if not counted or not is_table_of_variants(heading_key(headings[names]), columns[names], across, cells):
        return None
    found = [cell_count(cell) for cell in cells]
    if found.count(None) > max(_FEW_SLIPS, _MOST_FRACTIONS * (len(found) - found.count(0))):
        raise InputError(f"{name} holds shares or other numbers that are not whole. Give the counts of reads.")
    table = CountTable(name=name, across=across, left_out=sorted(set(headings[names + 1 :]) - {"", *across}))
    for line in chain(body, rest):
        job.check()
        row = [cell.strip() for cell in line] + [""] * (len(headings) - len(line))
        is_remark = not any(map(is_count, row)) and (len(line) == 1 or row[0].startswith("#") or not row[names])
        if is_remark or row[: len(written)] == written or TOTAL.fullmatch(heading_key(row[names])):
            continue
        if (len(table.down) + 1) * len(counted) > MAX_COUNT_CELLS:
            raise LimitError(f"{name} is past the limit of {MAX_COUNT_CELLS:,} read counts. Drop the rarest variants.")
        counts = [cell_count(row[at]) for at in counted]
        table.down.append(row[names] or f"row {len(table.down) + 1}")
        if None in counts:
            table.uncounted.append(table.down[-1])
        table.counts.append(tuple([count or 0 for count in counts]))
    if not table.down:
        raise InputError(f"{name} has the headings of a table of read counts, but no row of counts.")
    return table


def _column_of_names(headings: Sequence[str], columns: Sequence[Sequence[str]]) -> int:
    """The first that tells the rows apart. Numbers do so only as ids, and not if they merely count the rows."""
    for index, (heading, cells) in enumerate(zip(headings, columns, strict=True)):
        is_text = 2 * sum(cell_count(cell) is None for cell in cells) > len(cells)
        counts_rows = list(cells) == [str(number + 1) for number in range(len(cells))]
        is_id = (not heading or is_heading(heading)) and not counts_rows
        if (is_text or is_id) and 2 * len(set(cells)) > len(cells):
            return index
    return 0


def taken_from_labels(labels: Sequence[Record]) -> list[CountTable]:
    """Take the counts out of the rows of taxonomy tables, so that they are joined like any others."""
    tables: dict[str, CountTable] = {}
    for label in labels:
        if (origin := label.origin).sites:
            if origin.file not in tables:
                tables[origin.file] = CountTable(name=origin.file, across=list(origin.sites))
            tables[origin.file].down.append(label.id)
            tables[origin.file].counts.append(origin.reads)
            label.origin = replace(origin, sites=(), reads=())
    return list(tables.values())


def join_counts(reading: ImportResult, table: CountTable) -> None:
    """Give each sequence its counts. A variant that has none is kept without one, so that no read is lost."""
    records = [*reading.records, *(item.record for item in reading.set_aside)]
    by_row, by_column = _by_id(table.down, records, table.name), _by_id(table.across, records, table.name)
    if not (by_row or by_column):
        by_row, by_column = _by_number(table.down, records), _by_number(table.across, records)
        reading.notify(_number_notice(table, by_row, by_column, records))
    if len(by_row) == len(by_column):
        raise InputError(
            f"Both the rows and the columns of {table.name} are named like the sequences. Rename its sites."
        )
    if len(by_row) > len(by_column):
        found, variants, sites, counts = by_row, table.down, table.across, table.counts
    else:
        found, variants, sites, counts = by_column, table.across, table.down, list(zip(*table.counts, strict=True))
    shared_sites = tuple(sites)
    joined: dict[tuple[str, ...], tuple[str, ...]] = {(): shared_sites}  # Records go on sharing one tuple of sites.
    lacking = []
    for index, (variant, reads) in enumerate(zip(variants, counts, strict=True)):
        if index in found:
            origin = records[found[index]].origin
            if origin.sites not in joined:
                joined[origin.sites] = origin.sites + shared_sites
            records[found[index]].origin = replace(origin, sites=joined[origin.sites], reads=origin.reads + reads)
        else:
            lacking.append(Record(variant, "", origin=Origin(table.name, sites=shared_sites, reads=reads)))
    reading.set_aside += [SetAside(record, len(reading.records), "has no sequence") for record in lacking]
    matched = set(found.values())
    uncounted = (record.id for index, record in enumerate(records) if index not in matched)
    reading.notify(f"Sequences that have no read counts in {table.name}", uncounted)
    reading.notify(f"Variants of {table.name} that have no sequence", (record.id for record in lacking))
    reading.notify(f"Columns of {table.name} that hold no read counts were left out", table.left_out)
    reading.notify(f"Some read counts in {table.name} are not whole numbers, and were taken as 0", table.uncounted)
    repeated = [site for site, uses in Counter(sites).items() if uses > 1]
    reading.notify(f"Sites that {table.name} lists more than once are added together", repeated)


def _by_id(names: Sequence[str], records: Sequence[Record], source: str) -> dict[int, int]:
    """The index of the record for each of the names that has one."""
    exact: dict[str, set[int]] = {}
    loose: dict[str, set[int]] = {}
    for index, record in enumerate(records):
        exact.setdefault(record.id, set()).add(index)
        for spelling in id_spellings(record):
            loose.setdefault(spelling, set()).add(index)
    found = {}
    for index, name in enumerate(names):
        matches = exact.get(name) or next(filter(None, map(loose.get, id_spellings(Record(name, "")))), set())
        if len(matches) > 1:
            raise InputError(
                f"Several sequences are called {name}, so the counts in {source} cannot be given to one. "
                "Add each table by itself, with its own FASTA file."
            )
        if matches:
            found[index] = min(matches)
    if repeated := [index for index, uses in Counter(found.values()).items() if uses > 1]:
        raise InputError(f"{source} lists {records[repeated[0]].id} more than once. Keep one set of its counts.")
    return found


def _by_number(names: Sequence[str], records: Sequence[Record]) -> dict[int, int]:
    """Only where both have just the same numbers. A table that lacks some may have been numbered afresh."""
    ours, theirs = _numbers(names), _numbers([record.id for record in records])
    return {ours[number]: theirs[number] for number in ours} if ours.keys() == theirs.keys() else {}


def _numbers(names: Sequence[str]) -> dict[int, int]:
    """The index of each number, if the names are one word with a different number after each."""
    matches = [match for name in names if (match := _NUMBERED.fullmatch(name))]
    numbers = {int(match[2]): index for index, match in enumerate(matches)}
    return numbers if len(numbers) == len(names) and len({match[1] for match in matches}) == 1 else {}


def _number_notice(
    table: CountTable, by_row: dict[int, int], by_column: dict[int, int], records: Sequence[Record]
) -> str:
    if not (by_row or by_column):
        raise InputError(
            f"The names in {table.name}, such as {table.down[0]} and {table.across[0]}, match no sequence, such as "
            f"{records[0].id}, and the two are not numbered alike. Give the variants the same ids in both files."
        )
    names, found = (table.down, by_row) if by_row else (table.across, by_column)
    return (
        f"{table.name} and the sequences share no id, but have just the same {len(found):,} numbers, and were joined "
        f"by those: {names[0]} is taken to be {records[found[0]].id}"
    )
