"""Placing sequences on the columns of an alignment."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from barcodegui.align.profile import Profile, representatives
from barcodegui.align.profile_align import Path, find_path, follow_guide
from barcodegui.align.reads import Reads, bare, spaced, turned
from barcodegui.align.ungapped import lay, slide
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.core.search import AlignedIndex

GUIDE_ROWS = 50_000
_BATCH = 500


@dataclass(frozen=True, eq=False)
class Placed:
    """One row for each sequence; it is empty, with a score of 0, if the sequence is not of this locus."""

    codes: Codes
    score: Ints
    matched: Ints  # bases that were recognised
    reverse: Bools
    trimmed: Ints  # bases cut from the ends
    loose: Ints  # trimmed bases that lay within the alignment's columns
    dropped: Ints  # inserted bases for which there is no column
    shifted: Ints  # the column after which a dropped insertion shifted the reading frame, or -1

    @classmethod
    def empty(cls, rows: int, width: int) -> "Placed":
        score, matched, trimmed, loose, dropped = np.zeros((5, rows), np.int64)
        codes, reverse = np.zeros((rows, width), np.uint8), np.zeros(rows, np.bool_)
        return cls(
            codes=codes,
            score=score,
            matched=matched,
            reverse=reverse,
            trimmed=trimmed,
            loose=loose,
            dropped=dropped,
            shifted=np.full(rows, -1),
        )


class Placer:
    def __init__(self, codes: Codes, rows: Ints | None = None) -> None:
        """The profile is built from `rows`, if only some rows are reliable."""
        if rows is not None or len(codes) > GUIDE_ROWS:
            rows = np.arange(len(codes)) if rows is None else rows
            codes = codes[rows[spaced(len(rows), GUIDE_ROWS)]]
        self._guides = codes
        self.profile = Profile(representatives(codes))

    @cached_property
    def _index(self) -> AlignedIndex:
        return AlignedIndex(self._guides, np.arange(len(self._guides)))

    def place(self, sequences: Sequence[str], job: Job) -> Placed:
        placed = Placed.empty(len(sequences), self._guides.shape[1])

        def place_batch(start: int, stop: int) -> None:
            paths = self._place_ungapped([bare(sequence) for sequence in sequences[start:stop]], start, placed, job)
            self._place_gapped(paths, placed, job)

        job.map_ranges(place_batch, len(sequences), _BATCH)
        return placed

    def _place_ungapped(self, sequences: list[str], start: int, placed: Placed, job: Job) -> dict[int, Path]:
        """Place the reads that need no gap, and return the paths of the others by row."""
        profile = self.profile
        needed = 2 * profile.significant(max(map(len, sequences)))
        waiting = np.arange(len(sequences))
        leads = np.zeros((3, len(sequences)), np.int64)  # score, diagonal and strand of the best ungapped match
        for reverse in (False, True):
            reads = Reads.of([turned(sequences[read]) if reverse else sequences[read] for read in waiting.tolist()])
            slides = slide(reads, profile)
            done = (slides.settled > 0) & (slides.score >= needed)
            rows = np.where(done, start + waiting, -1)
            lay(
                reads.bases,
                reads.starts,
                slides.diagonal,
                slides.first,
                slides.last,
                profile.columns,
                rows,
                placed.codes,
            )
            rows, matched = rows[done], (slides.last - slides.first)[done]
            placed.score[rows], placed.matched[rows], placed.reverse[rows] = slides.score[done], matched, reverse
            placed.trimmed[rows] = reads.lengths[done] - matched
            better = slides.score > leads[0, waiting]
            leads[:, waiting[better]] = np.array([slides.score, slides.diagonal, np.full(len(reads), reverse)])[
                :, better
            ]
            waiting = waiting[~done]
        paths = {}
        for read in waiting.tolist():
            job.check()
            score, diagonal, strand = leads[:, read].tolist()
            if path := find_path(Reads.of([sequences[read]]).bases, profile, score, diagonal, bool(strand)):
                paths[start + read] = path
        return paths

    def _place_gapped(self, paths: dict[int, Path], placed: Placed, job: Job) -> None:
        for row, path in paths.items():
            placed.score[row] = path.score
            _write(path, self.profile.columns, placed, row)
        rows = [row for row, path in paths.items() if len(path.indels()) or placed.loose[row] > 60]
        if rows:
            groups = np.arange(len(self._guides))
            hits = self._index.search(placed.codes[rows], groups, 1, Metric(distance="p"), job.inner())
            for row, guide in zip(rows, hits.row[:, 0].tolist(), strict=True):
                job.check()
                if guide >= 0:
                    _write(*follow_guide(paths[row], self.profile, self._guides[guide]), placed, row)


def _write(path: Path, columns: Ints, placed: Placed, row: int) -> None:
    bases = path.placed
    at = columns[path.where[bases]]
    codes = placed.codes[row]
    codes[:] = 0
    codes[at] = path.read[bases]
    placed.dropped[row], placed.shifted[row] = 0, -1
    for before in np.flatnonzero(np.diff(bases) > 1).tolist():
        inserted = path.read[bases[before] + 1 : bases[before + 1]]
        if len(inserted) < at[before + 1] - at[before]:
            codes[at[before] + 1 : at[before] + 1 + len(inserted)] = inserted
        else:
            placed.dropped[row] += len(inserted)
            if len(inserted) % 3:
                placed.shifted[row] = at[before]
    placed.matched[row], placed.reverse[row] = len(bases), path.reverse
    placed.trimmed[row] = len(path.read) - (bases[-1] + 1 - bases[0])
    placed.loose[row] = sum(path.loose_ends(len(columns)))
