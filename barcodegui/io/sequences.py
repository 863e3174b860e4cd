"""From the letters in a file to DNA, and what to do with records that hold none."""

import re

from barcodegui.core.alphabet import LETTERS
from barcodegui.core.errors import InputError
from barcodegui.core.notices import Notice
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.import_result import ImportResult, SetAside
from barcodegui.io.limits import MAX_BASES
from barcodegui.io.records import Record

NO_SEQUENCE = "has no sequence"

FOREIGN = "!"  # stands for any other character until the record is screened
AMINO_ACID = "#"
_MAX_STRAY = 0.02  # the share of a record's characters that may be read as N
_LEAST_PLAIN = 0.85
# "*" and ":" are the gaps of Staden and Sequencher, "!" is the frameshift of MACSE.
_MEANINGS = (
    {letter: letter for letter in LETTERS + ".?"}
    | {"U": "T", "X": "N"}
    | dict.fromkeys("~*:_!", "-")
    | dict.fromkeys("EFIJLOPQZ", AMINO_ACID)
)
_TABLE = bytes(ord(_MEANINGS.get(chr(byte).upper(), FOREIGN)) for byte in range(256))
_SPACING = b" \t\r\n\v\f\x1a0123456789,'\"/"  # spreadsheets add the commas and quotes, and GenBank ends with "//"
_UNREAD_SITES = lazy_pattern(r"(?<=[A-Z])\?{1,30}(?=[A-Z])")
_TYPOGRAPHY = str.maketrans("–—−", "---", "\u00a0\u200b\ufeff")


def clean(letters: str) -> str:
    """Upper-case DNA without spaces and numbers. Dots, question marks and foreign characters stay for `screen`."""
    if not letters.isascii():
        letters = letters.translate(_TYPOGRAPHY)
    return letters.encode("utf-8", "replace").translate(_TABLE, _SPACING).decode()


def only_bases(letters: str) -> str | None:
    """What `clean` gives, but sooner, if there is nothing to remove or to mark."""
    cleaned = letters.encode().translate(_TABLE).decode() if letters.isascii() else FOREIGN
    return None if FOREIGN in cleaned or AMINO_ACID in cleaned else cleaned


def looks_like_dna(text: str, shortest: int = 20) -> bool:
    """Whether the text has at least `shortest` letters, nearly all of them A, C, G, T or N."""
    if len(text) < shortest:
        return False
    letters = clean(text).replace("-", "").replace(".", "").replace("?", "")
    return len(letters) >= shortest and sum(map(letters.count, "ACGTN")) >= _LEAST_PLAIN * len(letters)


def is_sequence_line(line: str) -> bool:
    """Could this be part of a wrapped sequence, and not a name? Numbers may lead it, as at GenBank."""
    letters = line.strip().lstrip("0123456789 ")
    return not count_strays(clean(letters)) and not re.search(r"[A-Za-z_]\d", letters)


def is_prose(line: str) -> bool:
    """A name or a remark, whose letters must not pass for bases."""
    is_wordy = len(line) < 40 or " " in line.strip()
    return is_wordy and count_strays(clean(line)) > 1 and not looks_like_dna(line, 1)


def copy_matches(sequence: str, first: str, match: str = ".") -> str:
    """Replace the character that means "as in the first sequence"."""
    return re.sub(f"{re.escape(match)}+", lambda run: first[run.start() : run.end()].ljust(len(run[0]), "-"), sequence)


def screen(reading: ImportResult) -> None:
    """Resolve the characters that `clean` marked, and move records that hold no DNA to `set_aside`."""
    records = reading.records
    odd = [
        index
        for index, record in enumerate(records)
        if FOREIGN in (letters := record.sequence)
        or AMINO_ACID in letters
        or "." in letters
        or "?" in letters
        or ("A" not in letters and not letters.strip("-"))
        or len(letters) > MAX_BASES
    ]
    if not odd:
        return
    _resolve_dots(reading, [records[index] for index in odd if "." in records[index].sequence])
    for index in odd:
        _resolve_question_marks(records[index])
    causes = {index: cause for index in odd if (cause := _fault(records[index]))}
    mended = [records[index] for index in odd if index not in causes and count_strays(records[index].sequence)]
    for record in mended:
        record.sequence = record.sequence.replace(FOREIGN, "N").replace(AMINO_ACID, "N")
    reading.notify("A few characters that are not bases were read as N", [record.id for record in mended])
    for earlier, (index, cause) in enumerate(causes.items()):
        records[index].sequence = ""
        reading.set_aside.append(SetAside(records[index], index - earlier, cause))
    reading.records = [record for index, record in enumerate(records) if index not in causes]
    for cause in dict.fromkeys(causes.values()):
        ids = [item.record.id for item in reading.set_aside if item.cause == cause]
        reading.notify(
            f"Left out {len(ids):,} {'record that' if len(ids) == 1 else 'records, each of which'} {cause}", ids
        )


def require_dna(reading: ImportResult) -> None:
    if reading.records:
        return
    if not reading.set_aside:
        raise InputError(f"{reading.name} holds no sequences.")
    first = next((item for item in reading.set_aside if item.cause != NO_SEQUENCE), reading.set_aside[0])
    raise InputError(f"{reading.name} holds no DNA sequence that can be used: {first.record.id} {first.cause}.")


def count_strays(sequence: str) -> int:
    """The characters of a cleaned sequence that are not bases."""
    return sequence.count(FOREIGN) + sequence.count(AMINO_ACID)


def _fault(record: Record) -> str:
    """Why the record cannot be used, or nothing."""
    if not record.length:
        return NO_SEQUENCE
    if len(record.sequence) > MAX_BASES:
        return f"is longer than the limit of {MAX_BASES:,} bases"
    if count_strays(record.sequence) <= _MAX_STRAY * record.length:
        return ""
    is_protein = FOREIGN not in record.sequence and record.length >= 30 and not looks_like_dna(record.sequence)
    return "is written in amino acids, not DNA" if is_protein else "is not DNA"


def _resolve_question_marks(record: Record) -> None:
    """A few question marks among bases are sites not read; as gaps they would pass for a frameshift."""
    if "?" in record.sequence:
        letters = _UNREAD_SITES.sub(lambda run: "N" * len(run[0]), record.sequence)
        record.unread_sites = record.sequence.count("?") - letters.count("?")
        record.sequence = letters.replace("?", "-")


def _resolve_dots(reading: ImportResult, dotted: list[Record]) -> None:
    """Dots pad the ends in some programs, and in others mean "as in the first sequence"."""
    if not dotted:
        return
    first = reading.records[0].sequence
    # Padding lies at the ends, and leaves more than a few bases.
    cores = [record.sequence.strip(".-?") for record in dotted]
    dots = sum(core.count(".") for core in cores)
    bases = sum(len(core) - core.count("-") - core.count("?") for core in cores) - dots
    are_matches = "." not in first and (dots > bases or bases < 5 * len(dotted))
    firsts = {(one.locus, len(one.sequence)): one.sequence for one in reading.records[::-1] if "." not in one.sequence}
    for record in dotted:
        # In a matrix that was split into loci, the first sequence is that of the locus.
        model = (
            firsts.get((record.locus, len(record.sequence)), first)
            if record.locus != reading.records[0].locus
            else first
        )
        record.sequence = copy_matches(record.sequence, model) if are_matches else record.sequence.replace(".", "-")
    meaning = "the base of the first sequence" if are_matches else "missing data, not as the base of the first sequence"
    reading.notices.append(Notice(f"Dots were read as {meaning}", tuple(record.id for record in dotted), reading.name))
