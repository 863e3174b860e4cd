"""Reading whatever the user has: files of any format, folders, archives and pasted text."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import IO

from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.io.file_names import take_ids_from_file_names, take_loci_from_file_names
from barcodegui.io.formats.registry import read_document, read_worksheet
from barcodegui.io.formats.unsupported import SIGNATURE_BYTES, refuse_binary
from barcodegui.io.import_result import ImportResult
from barcodegui.io.layout import TRACE, Layout, Part
from barcodegui.io.limits import MAX_RECORDS, check_limit
from barcodegui.io.records import Record
from barcodegui.io.remarks import add_remarks
from barcodegui.io.sequences import require_dna, screen
from barcodegui.io.sources import Source, list_sources, read_unpacked, read_whole
from barcodegui.io.tables.counts import join_counts, taken_from_labels
from barcodegui.io.tables.sheets import WORKBOOK_SIGNATURES, Sheet, text_sheet, workbook_sheets
from barcodegui.io.tables.taxonomy import apply_synonyms, join_taxonomy, read_synonyms
from barcodegui.io.text import Text, accented_words, code_page_notice, decode

__all__ = ["ImportResult", "name_of_files", "read", "read_text"]

_ABI = b"ABIF"


def read(
    paths: Sequence[Path],
    job: Job | None = None,
    *,
    taxonomy: Path | None = None,
    synonyms: Path | None = None,
    layout: Layout | None = None,
    encoding: str = "",
) -> ImportResult:
    """Pool the records of some files. Among several, one that cannot be read is left out with a notice.

    `taxonomy` is a table of names by id, and `synonyms` one of accepted names. `layout` holds the user's corrections to
    fields and pairing. `encoding` is the code page of any file that is not Unicode; by default it is Western European.
    """
    job, layout = job or Job(), layout or Layout()
    reading = _read_paths(paths, layout, encoding, job.part(0, 0.9))
    return _finish(reading, taxonomy, synonyms, layout, encoding, job.part(0.9, 1))


def read_text(
    text: str,
    name: str,
    job: Job | None = None,
    *,
    taxonomy: Path | None = None,
    synonyms: Path | None = None,
    layout: Layout | None = None,
    encoding: str = "",
) -> ImportResult:
    """The records in a string, such as the clipboard's. The options are those of `read`."""
    job, layout = job or Job(), layout or Layout()
    reading = read_document(Text(name, text, lambda _: job.check()), layout, job)
    reading.mark_origin()
    return _finish(reading, taxonomy, synonyms, layout, encoding, job)


def _finish(
    reading: ImportResult, taxonomy: Path | None, synonyms: Path | None, layout: Layout, encoding: str, job: Job
) -> ImportResult:
    if reading.labels and not reading.records and not reading.set_aside:
        raise InputError(
            f"{reading.name} is a taxonomy table: it has ids and names, but no sequences. "
            "Open it together with its FASTA file."
        )
    if reading.counts and not reading.records and not reading.set_aside:
        raise InputError(
            f"{reading.counts[0].name} is a table of read counts, with no sequences. "
            "Open it together with its FASTA file."
        )
    require_dna(reading)
    reading.counts += taken_from_labels(reading.labels)
    while reading.counts:
        join_counts(reading, reading.counts.pop(0))
    if reading.labels:
        join_taxonomy(reading, reading.labels, "the taxonomy table")
        reading.labels = []
    if taxonomy:
        table = _read_paths([taxonomy], layout, encoding, job.inner())
        labels = table.labels + table.all_records()
        reading.parts += table.parts
        reading.accented = reading.accented or table.accented
        _note_code_page(reading, taxonomy.name, table.code_page)
        if not join_taxonomy(reading, labels, taxonomy.name):
            example = f" such as {labels[0].id}" if labels else ""
            raise InputError(
                f"The ids in {taxonomy.name}{example} match none in {reading.name}, such as {reading.records[0].id}."
            )
    if synonyms:
        with ExitStack() as stack, list_sources(synonyms, stack)[0].open() as (stream, _):
            sheets = _workbook(stream, synonyms.name)
            if not sheets:
                content, code_page = decode(read_whole(stream, synonyms.name), synonyms.name, encoding)
                _note_code_page(reading, synonyms.name, code_page)
                sheets = [text_sheet(Text(synonyms.name, content))]
            apply_synonyms(reading, read_synonyms(sheets[0]))
    job.check()
    add_remarks(reading)
    job.report(1)
    return reading


def _note_code_page(reading: ImportResult, name: str, code_page: str) -> None:
    if code_page:
        reading.code_page = code_page
        reading.notices.append(code_page_notice(name, code_page))


def _read_paths(paths: Sequence[Path], layout: Layout, encoding: str, job: Job) -> ImportResult:
    if not paths:
        raise InputError("No file was given.")
    pool = _Pool(ImportResult(name_of_files(paths)), layout, encoding)
    with ExitStack() as stack:
        sources, copies = _without_copies_of_traces(_distinct_sources(paths, stack, pool.reading.paths))
        pool.reading.notify("The traces were read in place of the files made from them", copies)
        total, done = sum(source.size + 1 for source in sources), 0
        for source in sources:
            step = job.part(done / total, (done := done + source.size + 1) / total, f"Reading {source.name}")
            pool.attempt(pool.add_source, source, step)
    return pool.finish(job)


def name_of_files(paths: Sequence[Path]) -> str:
    return paths[0].name + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")


def _distinct_sources(paths: Sequence[Path], stack: ExitStack, in_folders: dict[str, str]) -> list[Source]:
    """Files of one name, as on two plates, are told apart by their folders. Each is entered in `in_folders`."""
    found = [(path, source) for path in dict.fromkeys(paths) for source in list_sources(path, stack)]
    names = [source.name for _, source in found]
    for depth in (1, None):
        counts = Counter(names)
        for index, (path, source) in enumerate(found):
            if counts[names[index]] > 1:
                folder = path if path.is_dir() else path.parent
                names[index] = f"{folder.name if depth else folder.as_posix()}/{source.name}"
    for (path, source), name in zip(found, names, strict=True):
        in_folders[name] = ((path if path.is_dir() else path.parent).absolute() / source.name).as_posix()
    return [replace(source, name=name) for (_, source), name in zip(found, names, strict=True)]


def _without_copies_of_traces(sources: list[Source]) -> tuple[list[Source], list[str]]:
    """Sequencing services send a .seq, a .phd.1 and more beside each .ab1."""
    names = [PurePosixPath(source.name.removesuffix(".1")) for source in sources]
    traces = {name.stem for name in names if name.suffix.lower() == ".ab1"}
    is_copy = [name.stem in traces and name.suffix.lower() != ".ab1" for name in names]
    kept = [source for source, copy in zip(sources, is_copy, strict=True) if not copy]
    return kept, [source.name for source, copy in zip(sources, is_copy, strict=True) if copy]


def _signature(stream: IO[bytes], size: int = 4) -> bytes:
    start = stream.read(size)
    stream.seek(0)
    return start


def _workbook(stream: IO[bytes], name: str) -> list[Sheet]:
    """Its sheets, or none if this is not a workbook."""
    return workbook_sheets(read_whole(stream, name), name) if _signature(stream) in WORKBOOK_SIGNATURES else []


class _Pool:
    """Gathers files and sheets into one result."""

    def __init__(self, reading: ImportResult, layout: Layout, encoding: str) -> None:
        self.reading, self._layout, self._encoding = reading, layout, encoding
        self._traces: list[tuple[str, bytes]] = []
        self._failures: list[InputError] = []
        self._text_files: dict[str, list[Record]] = {}

    def attempt(self, add: Callable[..., None], *arguments: object) -> None:
        try:
            add(*arguments)
        except InputError as error:
            self._failures.append(error)

    def add_source(self, source: Source, job: Job) -> None:
        if source.is_project:
            raise InputError(
                f"{source.name} is a BarcodeGUI project, not a sequence file. Open it as a project, "
                "from which its library and samples can be exported."
            )
        with source.open() as (stream, share_read):
            if _signature(stream) == _ABI:
                self._traces.append((source.name, read_whole(stream, source.name)))
            elif sheets := _workbook(stream, source.name):
                for sheet in sheets:
                    self.attempt(self._add_sheet, sheet, job)
            else:
                refuse_binary(_signature(stream, SIGNATURE_BYTES), source.name)
                self._add_text(source, stream, share_read, job)

    def _add_text(self, source: Source, stream: IO[bytes], share_read: Callable[[], float], job: Job) -> None:
        name, data = source.name, read_unpacked(stream, source, lambda: job.report(0.2 * share_read()))
        content, code_page = decode(data, name, self._encoding)
        del data  # so that a large file is in memory twice at most
        text = Text(name, content, job.part(0.2, 0.7).report)
        accented = accented_words(content) if code_page else ()
        del content
        part = read_document(text, self._layout, job.part(0.7, 1))
        part.accented = accented
        _note_code_page(part, name, code_page)
        self._add(part)
        self._text_files[name] = part.records

    def finish(self, job: Job) -> ImportResult:
        if self._traces:
            self._add_traces(job)
        if self._failures and not (self.reading.records or self.reading.set_aside or self.reading.labels):
            raise self._failures[0]
        for failure in self._failures:
            self.reading.notify(f"Left out: {failure}")
        if len(self._text_files) > 1:
            take_loci_from_file_names(self._text_files, self.reading)
            take_ids_from_file_names(self._text_files, self.reading)
        return self.reading

    def _add_sheet(self, sheet: Sheet, job: Job) -> None:
        self._add(read_worksheet(sheet, self._layout, job))

    def _add_traces(self, job: Job) -> None:
        from barcodegui.io.traces import read_traces

        records, notices, failures = read_traces(self._traces, job.part(1, 1), self._layout.pairing)
        self._failures += failures
        if records:
            traces = ImportResult(self.reading.name, records, notices)
            traces.parts = [Part(name, TRACE) for name, _ in self._traces]
            screen(traces)
            self._add(traces)

    def _add(self, part: ImportResult) -> None:
        if not (part.records or part.set_aside or part.labels or part.counts):
            raise InputError(f"{part.name} holds no sequences.")
        part.mark_origin()
        self.reading.extend(part)
        check_limit(len(self.reading.records), MAX_RECORDS, self.reading.name, "records")
