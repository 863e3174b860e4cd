"""Records that hold a locus twice, as when a FASTA header has lost its ">" and two sequences have run together."""

from collections.abc import Sequence

import numpy as np

from barcodegui.align.placing import Placed
from barcodegui.align.reads import bare, spaced, turned
from barcodegui.core.alphabet import decode
from barcodegui.core.arrays import Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.library.matching import Matcher
from barcodegui.library.read_checks import measure, usual_length
from barcodegui.library.specimens import Locus
from barcodegui.library.training import locus_index

LEAST_SECOND, LEAST_SECOND_SHARE = 100, 0.5  # bases, or that share of the locus's usual length if it is less
TWICE_AS_LONG = 1.5  # times the usual length, from which a record of an unaligned locus is examined
ORDINARY_LENGTH, ORDINARY_SHARE = 0.8, 0.1  # it is not, if this share of the references are nearly as long
COVERED = 0.7  # of a reference, and of the usual length, the least that each half of such a record must match
FURTHEST = 0.2  # and the distance within which it must do so
_ANCHOR = 20  # bases by which the ends of a placed row are found in its record
_METRIC = Metric(distance="p")


def find_second_barcodes(
    sequences: Sequence[str], rows: Ints, placed: Placed, locus: Locus, matcher: Matcher, job: Job
) -> list[int]:
    """Those of these rows of `placed` whose sequences hold a second barcode."""
    if not len(rows):
        return []
    search = _in_trimmed_ends if locus.aligned else _in_both_halves
    return sorted(set(search(sequences, rows, placed, locus, matcher, job).tolist()))


def _in_trimmed_ends(
    sequences: Sequence[str], rows: Ints, placed: Placed, locus: Locus, matcher: Matcher, job: Job
) -> Ints:
    least = min(LEAST_SECOND, LEAST_SECOND_SHARE * usual_length(locus))
    trimmed = rows[placed.trimmed[rows] >= least].tolist()
    ends = [(row, end) for row in trimmed for end in _trimmed_ends(sequences[row], placed, row) if len(end) >= least]
    owners, seconds = np.array([row for row, _ in ends], np.int64), matcher.place([end for _, end in ends], job)
    # The ends of a circular genome that was cut within the locus fill other columns, and are no second barcode.
    found: Ints = owners[((seconds.codes > 0) & (placed.codes[owners] > 0)).sum(axis=1) >= least]
    return found


def _trimmed_ends(sequence: str, placed: Placed, row: int) -> tuple[str, ...]:
    read = turned(bare(sequence)) if placed.reverse[row] else bare(sequence)
    kept, length = decode(placed.codes[row]).replace("-", ""), len(read) - int(placed.trimmed[row])
    start = read.find(kept)
    if start < 0:  # An insertion was left out of the row, so it is found by its ends.
        starts = read.find(kept[:_ANCHOR]), read.find(kept[-_ANCHOR:]) + _ANCHOR - length
        start = next((start for start in starts if start >= 0), -1)
    return (read[:start], read[start + length :]) if start >= 0 else ()


def _in_both_halves(
    sequences: Sequence[str], rows: Ints, placed: Placed, locus: Locus, matcher: Matcher, job: Job
) -> Ints:
    """An unaligned record is not trimmed, so each half of an unusually long one is searched for."""
    usual, theirs = usual_length(locus), measure(locus.alignment.codes, rows=spaced(len(locus.alignment), 500))[0]
    least = max(TWICE_AS_LONG * usual, np.quantile(theirs, 1 - ORDINARY_SHARE) / ORDINARY_LENGTH)
    rows = rows[measure(placed.codes, rows=rows)[0] >= least]
    if not len(rows):
        return np.zeros(0, np.int64)
    reads = [bare(sequences[row]) for row in rows.tolist()]
    halves = matcher.place([half for read in reads for half in (read[: len(read) // 2], read[len(read) // 2 :])], job)
    hits = locus_index(locus).search(halves.codes, np.zeros(len(locus.owners), np.int64), 1, _METRIC, job)
    whole = np.maximum(usual, np.count_nonzero(locus.alignment.codes[hits.row[:, 0]], axis=1))
    is_barcode = (hits.distance[:, 0] <= FURTHEST) & (hits.overlap[:, 0] >= COVERED * whole)
    found: Ints = rows[is_barcode[::2] & is_barcode[1::2]]
    return found
