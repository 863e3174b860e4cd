"""Placing reads on a profile without gaps, which is all that most reads of a coding locus need."""

from dataclasses import dataclass

import numpy as np

from barcodegui.align.profile import BIT, CLIP, SEED, Profile
from barcodegui.align.reads import Reads, write_kmers
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import kernel

SMOOTH = 16 * BIT  # a stretch that loses more than this may hide two gaps that cancel
_ENOUGH_VOTES = 25  # for one diagonal
_STRETCH = 64  # k-mers that are made at a time
_NO_ROOM_FOR_A_GAP = 5  # so few bases could not repay the cost of a gap


@dataclass(frozen=True, eq=False)
class Slides:
    """Base i of a read lies at index `i + diagonal` among the profile's usual columns."""

    diagonal: Ints
    first: Ints  # the range of bases that fit
    last: Ints
    score: Ints
    settled: Ints  # 1 if no gap could do better


def slide(reads: Reads, profile: Profile) -> Slides:
    results = np.zeros((5, len(reads)), np.int64)
    votes = np.zeros(reads.longest + len(profile.columns) + 1, np.int32)
    _vote(reads.bases, reads.starts, profile.seeds, votes, len(profile.columns), results[0])
    _score(reads.bases, reads.starts, profile.usual_scores, results)
    return Slides(*results)


def best_diagonal(read: Codes, profile: Profile) -> tuple[int, int]:
    """The score and diagonal of the best stretch without gaps, for a read too distant to share k-mers."""
    running, best = np.zeros((2, len(read) + len(profile.columns)), np.int32)
    _scan(read, profile.usual_scores, running, best)
    return int(best.max()), int(best.argmax()) - len(read)


@kernel
def _vote(bases: Codes, starts: Ints, seeds: Ints, votes: Ints, width: int, diagonals: Ints) -> None:
    """Every second k-mer votes for a diagonal. A few of them mostly settle it, so they are made a stretch at a time."""
    kmers = np.empty(_STRETCH + SEED, np.int32)
    for read in range(len(diagonals)):
        start, length, most = starts[read], starts[read + 1] - starts[read], 0
        for slot in range(length + width):
            votes[slot] = 0
        for base in range(SEED - 1, length, 2):
            step = (base + 1 - SEED) % _STRETCH
            if step == 0:
                write_kmers(bases, start + base + 1 - SEED, start + min(length, base + _STRETCH), SEED, kmers, 0)
            kmer = kmers[step + SEED - 1]
            if kmer >= 0 and seeds[kmer]:
                diagonal = seeds[kmer] - 1 - base
                votes[diagonal + length] += 1
                if votes[diagonal + length] > most:
                    most, diagonals[read] = votes[diagonal + length], diagonal
                    if most == _ENOUGH_VOTES:
                        break


@kernel
def _score(bases: Codes, starts: Ints, scores: Ints, results: Ints) -> None:
    for read in range(len(starts) - 1):
        start, diagonal = starts[read], results[0, read]
        low, high = max(0, -diagonal), min(starts[read + 1] - start, scores.shape[1] - diagonal)
        running = best = falling = worst = 0
        opened = first = last = low
        for base in range(low, high):
            score = scores[bases[np.uint64(start + base)], np.uint64(base + diagonal)]
            running, falling = running + score, max(0, falling - score)
            worst = max(worst, falling)
            if running < -CLIP:
                running, opened = -CLIP, base + 1
            closed = running - (CLIP if base + 1 < high else 0)
            if closed >= best:
                best, first, last = closed, opened, base + 1
        results[1, read], results[2, read], results[3, read] = first, last, best
        results[4, read] = worst < SMOOTH and max(first - low, high - last) <= _NO_ROOM_FOR_A_GAP


@kernel
def _scan(read: Codes, scores: Ints, running: Ints, best: Ints) -> None:
    for base in range(len(read)):
        row, ours, tops = scores[read[base]], running[len(read) - base :], best[len(read) - base :]
        for column in range(len(row)):
            score = max(np.int32(0), np.int32(ours[column] + row[column]))
            ours[column], tops[column] = score, max(tops[column], score)


@kernel
def lay(
    bases: Codes, starts: Ints, diagonals: Ints, firsts: Ints, lasts: Ints, columns: Ints, rows: Ints, codes: Codes
) -> None:
    """Write each read into its row of `codes`; a read whose row is -1 is skipped."""
    for read in range(len(rows)):
        if rows[read] >= 0:
            row, start, diagonal = codes[rows[read]], starts[read], diagonals[read]
            for base in range(firsts[read], lasts[read]):
                row[np.uint64(columns[np.uint64(base + diagonal)])] = bases[np.uint64(start + base)]
