"""A first alignment of some raw sequences, on which all the others can then be placed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.align.profile import Profile, base_counts
from barcodegui.align.profile_align import Path, find_path
from barcodegui.align.reads import Reads, bare, spread
from barcodegui.align.ungapped import slide
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.job import Job

_TRIAL_ROWS, _DRAFT_ROWS = 40, 300
_ROUNDS = 6
_IRREGULAR_SHARE = 0.2
_LONG_LOOSE_END = 100


@dataclass(frozen=True, eq=False)
class Draft:
    codes: Codes
    length_variable: bool


def draft_alignment(sequences: Sequence[str], job: Job) -> Draft:
    """Align a few of the commonest marker's sequences, starting from the most typical one."""
    trial = _usual_reads(sequences, _TRIAL_ROWS)
    codes = trial[_most_typical(trial)][None]
    for _ in range(2):
        codes, paths, width = _realign(trial, codes, job)
    irregular = sum((path.indels() % 3).any() or max(path.loose_ends(width)) > _LONG_LOOSE_END for path in paths)
    return Draft(codes, bool(irregular > max(1, _IRREGULAR_SHARE * len(paths))))


def refined(draft: Draft, sequences: Sequence[str], job: Job) -> Codes:
    """Align a larger sample of the sequences to a draft, until it gains no more rows or columns."""
    reads, codes = _usual_reads(sequences, _DRAFT_ROWS), draft.codes
    for _ in range(_ROUNDS):
        before = codes.shape
        codes, _, _ = _realign(reads, codes, job)
        if codes.shape == before:
            break
    return codes


def _usual_reads(sequences: Sequence[str], most: int) -> Reads:
    """Take an even sample of the sequences, leaving out any whole genomes among the barcodes."""
    chosen = [bare(sequence) for sequence in spread(sequences, most)]
    usual = sorted(map(len, chosen))[(len(chosen) - 1) // 2]
    return Reads.of([sequence for sequence in chosen if len(sequence) <= max(4 * usual, 2000)])


def _most_typical(reads: Reads) -> int:
    """Find the read that shares the most k-mers with the others."""
    kmers = [np.unique(part[part >= 0]) for part in np.split(reads.kmers(12), reads.starts[1:-1])]
    distinct, holders = np.unique(np.concatenate(kmers), return_counts=True)
    return int(np.argmax([(holders[np.searchsorted(distinct, own)] - 0.99).sum() for own in kmers]))


def _realign(reads: Reads, codes: Codes, job: Job) -> tuple[Codes, list[Path], int]:
    """Align the reads to the profile of `codes`, and lengthen it where their overhangs agree."""
    profile = Profile(codes)
    width = len(profile.columns)
    slides = slide(reads, profile)

    def align(read: int) -> Path | None:
        score, diagonal = int(slides.score[read]), int(slides.diagonal[read])
        if not slides.settled[read] or score < 2 * profile.significant(len(reads[read])):
            return find_path(reads[read], profile, score, diagonal, False)
        bases = np.arange(len(reads[read]), dtype=np.int32)
        fits = (bases >= slides.first[read]) & (bases < slides.last[read])
        return Path(reads[read], np.where(fits, bases + diagonal, -1), score, False)

    batches = job.part(0, 0).map_ranges(lambda start, stop: list(map(align, range(start, stop))), len(reads), 10)
    paths = [path for batch in batches for path in batch if path]
    if not paths:
        return codes, paths, width
    margin = max(len(path.read) for path in paths)
    indices = [_with_overhangs(path, width, margin) for path in paths]
    stacked = merge_columns([path.read for path in paths], indices, width + 2 * margin)
    start = margin - _agreed(stacked[:, :margin][:, ::-1])
    stop = stacked.shape[1] - margin + _agreed(stacked[:, -margin:])
    stacked = stacked[:, start:stop]
    return np.ascontiguousarray(stacked[:, stacked.any(axis=0)]), paths, width


def _with_overhangs(path: Path, width: int, margin: int) -> Ints:
    """Return the path's columns shifted by `margin`, with any overhanging ends added without gaps."""
    where = np.where(path.where >= 0, path.where + margin, -1)
    first, last = path.placed[[0, -1]]
    if path.where[first] < min(first, 20):
        where[:first] = where[first] - np.arange(first, 0, -1)
    if width - path.where[last] < min(len(where) - last, 20):
        where[last:] = where[last] + np.arange(len(where) - last)
    return where


def _agreed(overhangs: Codes) -> int:
    """Count the overhang columns on which enough rows agree. Unrelated flanks agree at a quarter of their sites."""
    counts = base_counts(overhangs)
    depth = counts.sum(axis=0)
    agreement = (counts * (counts - 1)).sum(axis=0) / np.maximum(1, depth * (depth - 1))
    gain = np.where(depth >= max(2, len(overhangs) // 50), agreement - 0.5, -0.5)
    return int(np.concatenate([[0], np.cumsum(gain)]).argmax())


def merge_columns(reads: Sequence[Codes], indices: Sequence[Ints], width: int) -> Codes:
    """Put each base in its column. Insertions (-1) get new columns, and bases beyond the ends are left out."""
    insertions = np.zeros(width, np.int64)
    segments = []
    for read, where in zip(reads, indices, strict=True):
        placed = np.flatnonzero(where >= 0)
        span = slice(placed[0], placed[-1] + 1) if len(placed) else slice(0, 0)
        steps = np.arange(span.stop - span.start)
        after = np.maximum.accumulate(where[span])
        beyond = steps - np.maximum.accumulate(np.where(where[span] >= 0, steps, 0))
        np.maximum.at(insertions, after, beyond)
        segments.append((read[span], after, beyond))
    columns = np.arange(width) + np.cumsum(insertions) - insertions
    codes = np.zeros((len(reads), width + int(insertions.sum())), np.uint8)
    for row, (bases, after, beyond) in enumerate(segments):
        codes[row, columns[after] + beyond] = bases
    return codes
