"""Cutting a whole release of BOLD or UNITE down to a library, while it is read and whatever its size."""

import errno
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO

from barcodegui.core.atomic import check_writable, replacing
from barcodegui.core.errors import BarcodeError, InputError
from barcodegui.core.inputs import note_input
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import guess_columns, is_heading
from barcodegui.io.filtering import Matcher, Omission, RecordFilter, omission_notices
from barcodegui.io.headers import label_records
from barcodegui.io.layout import SPECIES_HYPOTHESIS, TAXON_ROLES, Role
from barcodegui.io.limits import MAX_RECORDS, check_limit
from barcodegui.io.row_reader import RowReader
from barcodegui.io.sources import Source, stream_sources
from barcodegui.io.tables.sheets import Sheet, json_sheet, text_sheet
from barcodegui.io.tables.write import row_writer
from barcodegui.io.text import StreamedText, Text, code_page_notice
from barcodegui.taxonomy.vocabulary import is_blank

FASTA_ENDINGS = (".fasta", ".fas", ".fa", ".fna")
TABLE_ENDINGS = (".tsv", ".txt", ".tab")
_DATA_ENDINGS = (*FASTA_ENDINGS, ".tsv", ".csv", ".jsonl")  # of the files in an archive that may be the release
_DEVELOPER_COPY = lazy_pattern(r"_dev\.\w+$")  # UNITE ships its sequences a second time, with flanking genes
_NO_ROOM = (errno.ENOSPC, errno.EFBIG)
_SAMPLED_ROWS = 500
_REMEMBERED = 100_000
_NAMED_IN_NOTICE = 1000


@dataclass
class FilteredRelease:
    path: Path
    source: str = ""  # the file that was read, with its archive
    records: int = 0
    omitted: Counter[Omission] = field(default_factory=Counter)  # each record under the first test that it failed
    notices: list[Notice] = field(default_factory=list)


def filter_release(release: Path, wanted: RecordFilter, path: Path, job: Job, member: str = "") -> FilteredRelease:
    """Write the wanted records to `path`: a table's with all their columns as TSV, and FASTA's as FASTA.

    Of an archive, one file is read: the one called `member`, or else the first table or FASTA file.
    """
    if release.is_file():
        note_input(release)
    check_writable(path)
    result, passed_over = FilteredRelease(path), []
    matcher = Matcher(wanted)
    with replacing(path) as scratch, closing(stream_sources(release)) as sources:
        for source, share_read in sources:
            name = PurePosixPath(source.name.removesuffix(".gz"))
            is_data = name.suffix.lower() in _DATA_ENDINGS
            is_usual = is_data and not _DEVELOPER_COPY.search(name.name)
            is_chosen = name.name == member.removesuffix(".gz") if member else is_usual
            if not result.source and (is_chosen or source.name == release.name):
                result.source = source.name
                _filter_source(source, share_read, matcher, scratch, result, job)
            elif is_data:
                passed_over.append(name.name)
        if not result.source:
            holds = f" It holds {', '.join(passed_over[:10])}." if passed_over else ""
            raise InputError(f"{release} holds no {member or 'table or FASTA file'}.{holds}")
        if passed_over:
            result.notices.append(Notice(f"Only {result.source} was read, and not", tuple(passed_over)))
        result.notices += omission_notices(result.omitted)
        if unmet := matcher.unmet():
            result.notices.append(Notice("Nothing was found for", unmet))
        if not result.records:
            raise InputError("\n".join([f"No record of {result.source} was kept.", *map(str, result.notices)]))
        job.report(1)
    return result


def _filter_source(
    source: Source,
    share_read: Callable[[], float],
    wanted: Matcher,
    scratch: Path,
    result: FilteredRelease,
    job: Job,
) -> None:
    def progress() -> None:
        check_limit(result.records, MAX_RECORDS, f"What is kept of {source.name}", "records")
        job.report(share_read(), f"Kept {result.records:,} of {result.records + result.omitted.total():,} records")

    with scratch.open("w", encoding="utf-8", newline="") as out, source.open() as (stream, _):
        text = StreamedText(source.name, stream, progress)
        head = text.head.lstrip()
        is_fasta = head.startswith(">")
        endings = FASTA_ENDINGS if is_fasta else TABLE_ENDINGS
        if result.path.suffix.lower() not in ("", *endings):
            kind = "FASTA" if is_fasta else "a table"
            raise InputError(f"{source.name} is {kind}, so the name of {result.path} must end in {endings[0]}.")
        try:
            if is_fasta:
                _filter_fasta(text, wanted, out, result, job)
            else:
                _filter_table(json_sheet(text) if head.startswith('{"') else text_sheet(text), wanted, out, result)
        except OSError as error:
            if error.errno in _NO_ROOM:  # or it would be blamed on the file that is being read
                raise BarcodeError(f"{result.path} could not be written: {error.strerror}.") from error
            raise
        if text.code_page:
            result.notices.append(code_page_notice(source.name, text.code_page))


def _filter_fasta(text: Text, wanted: Matcher, out: IO[str], result: FilteredRelease, job: Job) -> None:
    text.head = "\n" + text.head.lstrip()
    for batch in text.pieces("\n>"):
        entries = [entry.partition("\n") for entry in batch if entry]
        candidates = [(title.strip(), bases.strip()) for title, _, bases in entries if wanted.may_keep_taxon(title)]
        result.omitted[Omission.OTHER_TAXON] += len(entries) - len(candidates)
        records = label_records([title for title, _ in candidates], [""] * len(candidates), None, job.inner())
        for (title, bases), record in zip(candidates, records, strict=True):
            if not wanted.keeps_taxon(record.taxon):
                result.omitted[Omission.OTHER_TAXON] += 1
            elif not wanted.keeps_marker(record.locus or ("ITS" if SPECIES_HYPOTHESIS.search(title) else "")):
                result.omitted[Omission.OTHER_MARKER] += 1
            elif not wanted.keeps_country(record.meta.get(Role.COUNTRY, "")):
                result.omitted[Omission.OTHER_COUNTRY] += 1
            elif not bases:
                result.omitted[Omission.NO_SEQUENCE] += 1
            else:
                out.write(f">{title}\n{bases}\n")
                result.records += 1


def _filter_table(sheet: Sheet, wanted: Matcher, out: IO[str], result: FilteredRelease) -> None:
    rows = filter(any, sheet.rows)
    headings = next((cells for cells in islice(rows, _SAMPLED_ROWS) if sum(map(is_heading, cells)) > 1), [])
    sample = list(islice(rows, _SAMPLED_ROWS))
    roles = guess_columns(headings, sample)
    if roles.count(Role.SEQUENCE) != 1:
        raise InputError(f"{sheet.name} is neither FASTA nor a table with headings and one column of sequences.")
    judge, width = _row_judge(sheet.name, roles, wanted), len(roles)
    irregular: list[str] = []
    write_row = row_writer(out)
    write_row(headings)
    for cells in chain(sample, rows):
        if len(cells) != width:
            if len(irregular) < _NAMED_IN_NOTICE:
                irregular.append(cells[0][:40])
            cells += [""] * (width - len(cells))
        if omission := judge(cells):
            result.omitted[omission] += 1
        else:
            write_row(cells)
            result.records += 1
    if irregular:
        result.notices.append(
            Notice("Some rows have too few or too many cells, and may be misjudged", tuple(irregular))
        )


def _row_judge(name: str, roles: tuple[Role, ...], wanted: Matcher) -> Callable[[list[str]], Omission | None]:
    """A function that gives the cause of leaving a row out. It remembers its answers, since most rows repeat others."""
    names = [index for index, role in enumerate(roles) if role in TAXON_ROLES]
    for what, is_asked, is_there in (
        ("taxa", wanted.taxa, names),
        ("markers", wanted.markers, Role.LOCUS in roles),
        ("countries", wanted.countries, Role.COUNTRY in roles),
    ):
        if is_asked and not is_there:
            raise InputError(f"{name} has no column of {what} to filter by.")
    sequence = roles.index(Role.SEQUENCE)
    marker, country = (roles.index(role) if role in roles else 0 for role in (Role.LOCUS, Role.COUNTRY))
    name_roles = [roles[index] for index in names]
    keeps_marker = lru_cache(_REMEMBERED)(wanted.keeps_marker)
    keeps_country = lru_cache(_REMEMBERED)(wanted.keeps_country)

    @lru_cache(_REMEMBERED)
    def keeps_taxon(*cells: str) -> bool:
        return wanted.may_keep_taxon(" ".join(cells)) and wanted.keeps_taxon(
            RowReader(name_roles).record(cells, "").taxon
        )

    def judge(cells: list[str]) -> Omission | None:
        if wanted.taxa and not keeps_taxon(*map(cells.__getitem__, names)):
            return Omission.OTHER_TAXON
        if is_blank(cells[sequence].strip("- ")):
            return Omission.NO_SEQUENCE
        if wanted.markers and not keeps_marker(cells[marker]):
            return Omission.OTHER_MARKER
        if wanted.countries and not keeps_country(cells[country]):
            return Omission.OTHER_COUNTRY
        return None

    return judge
