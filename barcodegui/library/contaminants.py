"""A contaminant library, and the reads that match it. Its records may be of any loci, or whole mitogenomes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from barcodegui.align.kmer_set import KmerSet
from barcodegui.align.reads import LEAST_BASES, bare, count_known
from barcodegui.core.alphabet import encode_rows, reverse_complement
from barcodegui.core.arrays import Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.errors import InputError, LimitError
from barcodegui.core.job import Job
from barcodegui.core.memo import Memo
from barcodegui.core.notices import Notice
from barcodegui.io.import_result import ImportResult
from barcodegui.io.records import Record
from barcodegui.library.specimens import Effect, Flag, FlagKind

SAME, SAME_SLACK = 0.01, 0.005  # a read this near is the contaminant, unless the library is nearer by over the slack
RELATED = 0.15  # a read this near is a relative of the contaminant, if the library is much further
FURTHER_TIMES, FURTHER_BY = 3, 0.1  # either makes it much further
MOST_CELLS = 500_000_000  # records times the length of the longest
METRIC = Metric(distance="p", min_overlap=LEAST_BASES)
_BATCH = 5000


@dataclass(frozen=True, eq=False)
class Contaminants(Memo):
    name: str  # of its files
    records: tuple[Record, ...]
    notices: tuple[Notice, ...] = ()

    @classmethod
    def of(cls, readings: Sequence[ImportResult]) -> "Contaminants":
        name = ", ".join(reading.name for reading in readings)
        records = [replace(one, sequence=bare(one.sequence), traces=()) for read in readings for one in read.records]
        usable = tuple(one for one in records if count_known(one.sequence) >= LEAST_BASES)
        if not usable:
            raise InputError(f"{name} cannot serve as contaminants: no record has {LEAST_BASES} readable bases.")
        longest = max(usable, key=lambda one: len(one.sequence))
        if len(usable) * len(longest.sequence) > MOST_CELLS:
            raise LimitError(
                f"{name} has too many records ({len(usable):,}) beside one as long as {longest.id} "
                f"({len(longest.sequence):,} bases). Cut whole genomes down to the loci that you sequence."
            )
        notices = [notice for reading in readings for notice in reading.notices]
        if short := tuple(one.id for one in records if count_known(one.sequence) < LEAST_BASES):
            notices.append(Notice("Left out of the contaminants, being too short", short, name))
        return cls(name, usable, tuple(notices))


def flag_contaminants(
    contaminants: Contaminants, sequences: Sequence[str], library_distances: Callable[[Ints], Floats], job: Job
) -> dict[int, Flag]:
    """A flag for each sequence that is a contaminant, or near one and far from the library.

    `library_distances` gives the p-distance from some of the sequences to the library, infinite if they lie nowhere.
    """
    distance, nearest, overlap = _nearest(contaminants, sequences, job)
    near = np.flatnonzero(distance <= RELATED)
    ours, theirs = distance[near], library_distances(near)
    is_same = (ours <= SAME) & (ours <= theirs + SAME_SLACK)
    flags = {}
    for index in near[is_same | (theirs > np.minimum(FURTHER_TIMES * ours, ours + FURTHER_BY))].tolist():
        record = contaminants.records[nearest[index]]
        name = f"{record.taxon} ({record.id})" if str(record.taxon) not in ("", record.id) else record.id
        likeness = f"{1 - distance[index]:.1%} identical over {overlap[index]:,} bases"
        if distance[index] <= SAME:
            text = f"It matches the contaminant {name}: {likeness}."
        else:
            text = f"It is much nearer to the contaminant {name} than to the library: {likeness}."
        flags[index] = Flag(FlagKind.CONTAMINANT, text, Effect.DOUBT, references=(record.id,))
    return flags


def _nearest(contaminants: Contaminants, sequences: Sequence[str], job: Job) -> tuple[Floats, Ints, Ints]:
    """For each sequence: the distance to its nearest contaminant, which that is, and the sites compared."""
    from barcodegui.align.pairwise import UnalignedIndex

    rows = np.arange(len(contaminants.records))
    codes = contaminants.derived("codes", lambda: encode_rows([one.sequence for one in contaminants.records]))
    kmers = contaminants.derived("k-mers", lambda: KmerSet(codes))
    index = contaminants.derived("index", lambda: UnalignedIndex(codes, rows))
    numbers: dict[str, int] = {}
    of_sequence = np.array([numbers.setdefault(sequence, len(numbers)) for sequence in sequences], np.int64)
    distinct = list(numbers)
    distance, (nearest, overlap) = np.full(len(distinct), np.inf), np.zeros((2, len(distinct)), np.int64)
    for start in range(0, len(distinct), _BATCH):
        step = job.part(start / len(distinct), min(1, (start + _BATCH) / len(distinct)))
        oriented = kmers.orient(distinct[start : start + _BATCH], step.part(0, 0.1))
        alike = np.flatnonzero(oriented.matched)
        forward = oriented.rows(alike)
        # The contaminants' own records may be on either strand.
        for strand, reads in enumerate((forward, reverse_complement(forward))):
            hits = index.search(reads, rows, 1, METRIC, step.part(0.1 + 0.45 * strand, 0.55 + 0.45 * strand))
            better = hits.distance[:, 0] < distance[start + alike]
            at = start + alike[better]
            distance[at], nearest[at], overlap[at] = (
                hits.distance[better, 0],
                hits.row[better, 0],
                hits.overlap[better, 0],
            )
    return distance[of_sequence], nearest[of_sequence], overlap[of_sequence]
