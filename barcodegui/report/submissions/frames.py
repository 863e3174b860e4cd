"""The reading frame of a sequence, found by the peptides that it shares with the library.

The absence of stops does not settle it: a short or GC-rich read is often open in a second frame.
"""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np

from barcodegui.align.coding import AMINO_ACIDS, STOP, UNREAD, genetic_code
from barcodegui.align.reads import bare, spaced, turned
from barcodegui.core.alphabet import decode, encode
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.kernels import kernel
from barcodegui.library.read_checks import coding_of
from barcodegui.library.specimens import Locus

PEPTIDE = 5  # amino acids
LIBRARY_ROWS = 1000
LEAST_SHARED = 8  # peptides in the frame that is taken
LEAST_LEAD = 3  # times as many as in any other
SHIFTED_RUN = 8  # shared peptides in a row, in a second frame of the same strand, that show a frameshift
ENDING = 9  # bases. A final stop is the gene's own if a library sequence ends in the same amino acids and a stop.


class FrameError(ValueError):
    """Its message says why the sequence cannot be given a CDS."""


class CodingSequence(NamedTuple):
    bases: str  # on the gene's strand
    codon_start: int  # 1, 2 or 3
    ends_gene: bool  # its last three bases are the stop codon


class FrameFinder:
    """For the sequences of one locus that have one genetic code."""

    def __init__(self, library: Locus, table: int) -> None:
        self._table = table
        self._known: Bools = np.zeros(len(AMINO_ACIDS) ** PEPTIDE, np.bool_)
        rows = library.alignment.codes[spaced(len(library.alignment), LIBRARY_ROWS)]
        sequences = [bare(decode(row)) for row in rows]
        if coding := coding_of(library):
            proteins = list(coding.translate(rows))
        else:  # Where the library is not aligned, its sequences with just one open frame show the protein.
            opened = ([one for one in self._translations(bases) if STOP not in one[:-1]] for bases in sequences)
            proteins = [frames[0] for frames in opened if len(frames) == 1]
        for protein in proteins:
            self._known[_peptides(protein)] = True
        self._known[0] = False
        ends = (end for bases in sequences for end in (bases[-ENDING:], turned(bases[:ENDING])))
        self._endings = {self._ending(end) for end in ends if end[-3:] in _stop_codons(table)}

    def _ending(self, bases: str) -> bytes:
        return next(self._translations(bases[-ENDING:])).tobytes()

    def _translations(self, bases: str) -> Iterator[Codes]:
        """In the three frames of this strand, and then in those of the other."""
        for strand in map(encode, (bases, turned(bases))):
            for offset in range(3):
                codons = strand[offset : offset + (len(strand) - offset) // 3 * 3].reshape(-1, 3)
                yield genetic_code(self._table, False)[tuple(codons.T)]

    def find(self, bases: str) -> CodingSequence:
        found, code = np.zeros((2, 2, 3), np.int64), genetic_code(self._table, False)
        for side, codes in enumerate(map(encode, (bases, turned(bases)))):
            _count_shared(codes, code, self._known, len(AMINO_ACIDS), found[0, side], found[1, side])
        counts, runs = found.reshape(2, 6).tolist()
        best = counts.index(max(counts))
        is_reverse, offset = divmod(best, 3)
        strand = range(3 * is_reverse, 3 * is_reverse + 3)
        if any(runs[frame] >= SHIFTED_RUN for frame in strand if frame != best):
            raise FrameError("Its reading frame shifts. Check the read, which may also be of a pseudogene.")
        if counts[best] < max(LEAST_SHARED, LEAST_LEAD * sorted(counts)[-2]):
            raise FrameError("Its reading frame cannot be told, as its protein is too unlike those of the library.")
        gene = turned(bases) if is_reverse else bases
        stop_codons = _stop_codons(self._table)
        stops = [at for at in range(offset, len(gene) - 2, 3) if gene[at : at + 3] in stop_codons]
        ends_gene = stops == [len(gene) - 3] and self._ending(gene) in self._endings
        if stops and not ends_gene:
            site = len(gene) - stops[0] - 2 if is_reverse else stops[0] + 1
            raise FrameError(
                f"It has a stop codon at base {site:,} under genetic code {self._table}. "
                "It may be misread, be of a pseudogene, or run into an intron or past the gene."
            )
        return CodingSequence(gene, offset + 1, ends_gene)


def _peptides(protein: Codes) -> Ints:
    """Each as a number, or as 0 if it holds a stop or an unread codon."""
    if len(protein) < PEPTIDE:
        return np.zeros(0, np.int64)
    windows = np.lib.stride_tricks.sliding_window_view(protein, PEPTIDE)
    is_whole = ((windows != UNREAD) & (windows != STOP)).all(axis=1)
    return np.where(is_whole, windows @ len(AMINO_ACIDS) ** np.arange(PEPTIDE), 0)


@kernel
def _count_shared(strand: Codes, code: Codes, known: Bools, letters: int, counts: Ints, runs: Ints) -> None:
    """For each frame of one strand, its known peptides and the most in a row. They are numbered as by `_peptides`."""
    for frame in range(3):
        peptide = length = run = 0
        for at in range(frame, len(strand) - 2, 3):
            acid = code[strand[at], strand[at + 1], strand[at + 2]]
            if acid in (UNREAD, STOP):
                length = 0
            else:
                peptide, length = peptide // letters + acid * letters ** (PEPTIDE - 1), length + 1
            run = run + 1 if length >= PEPTIDE and known[peptide] else 0
            counts[frame] += run > 0
            runs[frame] = max(runs[frame], run)


@cache
def _stop_codons(table: int) -> frozenset[str]:
    """With those such as TAR, which stop whichever base is meant."""
    from Bio.Data.CodonTable import ambiguous_dna_by_id

    return frozenset(ambiguous_dna_by_id[table].stop_codons)
