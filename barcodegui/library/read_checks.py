"""What to tell the user about each placed sample."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from barcodegui.align.coding import Coding, find_coding
from barcodegui.align.placing import Placed
from barcodegui.align.reads import bare, count_known, spaced
from barcodegui.core.alphabet import N, decode
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import kernel
from barcodegui.io.loci import MITOCHONDRIAL, known_locus, may_be_diploid
from barcodegui.io.records import Record
from barcodegui.library.specimens import Effect, Flag, FlagKind, Locus
from barcodegui.sanger.mixed import find_mixture

_SHORT_SHARE, _SHORT_BASES, _VERY_SHORT = 0.6, 500, 100
_AMBIGUOUS_SHARE, _VERY_AMBIGUOUS_SHARE = 0.01, 0.05
_LOOSE_BASES, _LOOSE_SHARE = 100, 0.25
READ_END = 30  # columns at either end of a read, where a wrong base call is common and says little
LEAST_TRIM_REPORTED = 6
ALLELE_DISTANCE = 0.05  # two sequences that differ more are taken for two specimens
CUTS = (FlagKind.TRIMMED, FlagKind.PARTIAL_MATCH)  # the flags on bases that were left out


def measure(codes: Codes, diploid: bool = False, rows: Ints | None = None) -> Ints:
    """For these rows, or all: known bases, ambiguous ones, and the first and last column. Ns at an end are padding."""
    rows = np.arange(len(codes)) if rows is None else rows.astype(np.int64)
    facts = np.zeros((4, len(rows)), np.int64)
    _measure(np.require(codes, requirements=["C", "W"]), rows, 2 if diploid else 1, facts)
    return facts


@kernel
def _measure(codes: Codes, rows: Ints, alleles: int, facts: Ints) -> None:
    """A site is known if it has at most so many bases."""
    width = codes.shape[1]
    for index, row in enumerate(rows):
        first, stop = np.int32(width), np.int32(0)
        for column in range(width):
            is_read = (codes[row, column] > 0) & (codes[row, column] < N)
            first = min(first, np.int32(column if is_read else width))
            stop = max(stop, np.int32(column + 1 if is_read else 0))
        known = present = np.int32(0)
        for column in range(first, stop):
            code = codes[row, np.uint64(column)]
            bases = np.uint8((code & 1) + (code >> 1 & 1) + (code >> 2 & 1) + (code >> 3))
            present, known = np.int32(present + (code > 0)), np.int32(known + ((code > 0) & (bases <= alleles)))
        facts[0, index], facts[1, index] = known, present - known
        facts[2, index], facts[3, index] = first, (stop if stop else width) - 1


def usual_length(locus: Locus) -> float:
    return float(np.median(measure(locus.alignment.codes, rows=spaced(len(locus.alignment), 500))[0]))


def why_unusable(record: Record, placed_bases: int, least: int, loci: list[str]) -> Flag:
    known = count_known(record.sequence)
    if known == 0:
        return Flag(FlagKind.NO_BASES, f"The record {record.set_aside or 'has no readable base'}.", Effect.DOUBT)
    if known < least:
        return Flag(
            FlagKind.SHORT,
            f"The sequence is too short: it has {known} readable bases, and {least} are needed.",
            Effect.DOUBT,
        )
    if placed_bases:
        text = f"The sequence is too short: only {placed_bases} bases lie in the library's region."
        return Flag(FlagKind.SHORT, text, Effect.DOUBT)
    if 2 * known < len(bare(record.sequence)):
        return Flag(FlagKind.AMBIGUOUS, "Most of the sequence is unreadable.", Effect.DOUBT)
    text = f"The sequence does not resemble the library's {' or '.join(loci)} sequences."
    return Flag(
        FlagKind.OTHER_LOCUS, text + " It may be of another locus, or of a part that the library lacks.", Effect.DOUBT
    )


def coding_of(locus: Locus) -> Coding | None:
    """The reading frame of a library's locus, if it is aligned and codes for a protein."""
    return locus.derived("coding", lambda: find_coding(locus.alignment.codes) if locus.aligned else None)


def pseudogene_cause(locus: Locus) -> str:
    """What a damaged gene may be. Only a copy of a mitochondrial gene is a NUMT."""
    coding = coding_of(locus)
    is_mitochondrial = MITOCHONDRIAL.fullmatch(known_locus(locus.name)) or (coding and coding.is_mitochondrial)
    return f"It may be a pseudogene{' (NUMT)' if is_mitochondrial else ''} or a bad read."


def flag_rows(placed: Placed, rows: Ints, locus: Locus) -> dict[int, list[Flag]]:
    """The remarks on these rows of `placed`."""
    flags: dict[int, list[Flag]] = defaultdict(list)
    if len(rows):
        extents = measure(placed.codes, locus.diploid, rows)
        for index, flag in chain(
            _changes_made(placed, rows, extents[0]),
            _poor_reads(placed.codes, rows, extents, usual_length(locus)),
            _broken_frames(placed, rows, extents, locus),
        ):
            flags[int(rows[index])].append(replace(flag, locus=locus.name))
    return flags


def _effect(is_severe: object) -> Effect:
    return Effect.DOUBT if is_severe else Effect.NOTE


def _changes_made(placed: Placed, rows: Ints, known: Ints) -> Iterator[tuple[int, Flag]]:
    for index in np.flatnonzero(placed.reverse[rows]).tolist():
        yield index, Flag(FlagKind.REVERSED, "The sequence was reversed, and has been turned round.")
    for index in np.flatnonzero(placed.trimmed[rows] >= LEAST_TRIM_REPORTED).tolist():
        loose, trimmed = placed.loose[rows[index]], placed.trimmed[rows[index]]
        if loose > max(_LOOSE_BASES, _LOOSE_SHARE * known[index]):
            text = f"Only part of the sequence matches the locus: {loose} bases do not, and were left out."
            yield index, Flag(FlagKind.PARTIAL_MATCH, f"{text} It may be a chimera or a failed read.", Effect.DOUBT)
        else:
            yield index, Flag(FlagKind.TRIMMED, f"{trimmed:,} bases of primer or flank were trimmed.")


def _poor_reads(codes: Codes, rows: Ints, extents: Ints, usual: float) -> Iterator[tuple[int, Flag]]:
    known, ambiguous, _, _ = extents
    for index in np.flatnonzero(known < min(_SHORT_SHARE * usual, _SHORT_BASES)).tolist():
        text = f"The sequence is short: {known[index]} bases, where the library's have about {usual:.0f}."
        yield index, Flag(FlagKind.SHORT, text, _effect(known[index] < _VERY_SHORT))
    share = ambiguous / np.maximum(1, known + ambiguous)
    for index in np.flatnonzero(share > _AMBIGUOUS_SHARE).tolist():
        text = f"{ambiguous[index]} bases ({share[index]:.0%}) are ambiguous."
        is_severe = _scattered_ambiguities(codes[rows[index]]) > _VERY_AMBIGUOUS_SHARE * known[index]
        yield index, Flag(FlagKind.AMBIGUOUS, text, _effect(is_severe))


def _broken_frames(placed: Placed, rows: Ints, extents: Ints, locus: Locus) -> Iterator[tuple[int, Flag]]:
    if (coding := coding_of(locus)) is None:
        return
    faults, cause = coding.faults(placed.codes[rows]), pseudogene_cause(locus)
    inner_start, inner_stop = extents[2] + READ_END, extents[3] - READ_END
    code = f" ({coding.code_name} code)" if coding.is_sure else ""
    for index in np.flatnonzero(faults.stops).tolist():
        count, column = int(faults.stops[index]), int(faults.first_stop[index])
        stops = "a stop codon" if count == 1 else f"{count} stop codons, the first"
        text = f"The sequence has {stops} at site {column + 1}{code}. {cause}"
        effect = _effect(count > 1 or inner_start[index] < column < inner_stop[index])
        yield index, Flag(FlagKind.STOP_CODON, text, effect, span=(column, column + 3))
    shifts = np.where(faults.frameshift >= 0, faults.frameshift, placed.shifted[rows])
    for index in np.flatnonzero(shifts >= 0).tolist():
        column = int(shifts[index])
        text = f"An insertion or deletion near site {column + 1} shifts the reading frame. {cause}"
        effect = _effect(inner_start[index] < column < inner_stop[index])
        yield index, Flag(FlagKind.FRAMESHIFT, text, effect, span=(column, column + 1))


def with_second_barcode(flags: Iterable[Flag], locus: Locus) -> list[Flag]:
    """A record's flags, with its second barcode in place of what was said of its trimmed ends."""
    text = "The record holds two barcodes, one after the other. The next record's header may have lost its “>”."
    return [
        Flag(FlagKind.TWO_BARCODES, text, Effect.DOUBT, locus=locus.name),
        *(f for f in flags if f.kind not in CUTS),
    ]


def flag_traces(record: Record, locus: Locus | None) -> Flag | None:
    """A flag if the record's reads are mixed. A nuclear locus may have as many double peaks as alleles can differ."""
    if (mixture := find_mixture(record.traces)) is None:
        return None
    may_have_alleles = locus is not None and (locus.diploid or (known_locus(locus.name) and may_be_diploid(locus.name)))
    if may_have_alleles and mixture.sites <= ALLELE_DISTANCE * mixture.length:
        return None
    both = f", {mixture.confirmed:,} of them in more than one read" if mixture.confirmed else ""
    cause = "more than one template, or alleles that differ in length" if may_have_alleles else "more than one template"
    text = f"The trace is mixed: it has double peaks at {mixture.sites:,} sites{both}. The tube may hold {cause}."
    return Flag(FlagKind.MIXED_TRACE, text, Effect.DOUBT, locus=locus.name if locus else "")


def _scattered_ambiguities(row: Codes) -> int:
    """Runs of ambiguous bases. Many mean a mixed or poor read; one long run is only a stretch not read."""
    marks = decode(row).replace("-", "").translate(str.maketrans("ACGT", "    "))
    return len(marks.split())
