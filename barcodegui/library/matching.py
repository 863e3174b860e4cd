"""Finding the locus that each sequence belongs to, and its row there."""

from collections.abc import Sequence

import numpy as np

from barcodegui.align.kmer_set import KmerSet
from barcodegui.align.placing import Placed, Placer
from barcodegui.align.profile import BIT
from barcodegui.align.ungapped import SMOOTH
from barcodegui.core.alphabet import encode_rows
from barcodegui.core.arrays import Bools, Codes, Ints
from barcodegui.core.job import Job

Matcher = Placer | KmerSet
_BENEFIT_OF_DOUBT = 8 * BIT
_HINT_WEIGHT = 1.25


def matcher_for(codes: Codes, aligned: bool) -> Matcher:
    return Placer(codes) if aligned else KmerSet(codes)


def match_loci(
    sequences: Sequence[str],
    matchers: Sequence[Matcher],
    job: Job,
    hints: Ints | None = None,
    unstated: Bools | None = None,
) -> tuple[Ints, list[Placed]]:
    """Each sequence's locus, or -1, and how it lies at every locus. A hint settles a close call.

    `unstated` is as in `KmerSet.place`.
    """
    results = []
    matched = np.zeros((len(matchers) + 1, len(sequences)))
    for number, matcher in enumerate(matchers):
        step = job.part(number / len(matchers), (number + 1) / len(matchers))
        if isinstance(matcher, Placer):
            placed = matcher.place(sequences, step)
            _prefer_given_columns(sequences, matcher, placed)
        else:
            placed = matcher.place(sequences, step, None if hints is None else hints == number, unstated)
        matched[number + 1] = placed.matched * (1 if hints is None else np.where(hints == number, _HINT_WEIGHT, 1))
        results.append(placed)
    return matched.argmax(axis=0) - 1, results


def _prefer_given_columns(sequences: Sequence[str], placer: Placer, placed: Placed) -> None:
    """Leave a sequence that came aligned to the library as it was, unless its new place is clearly better."""
    width = placed.codes.shape[1]
    moved = np.flatnonzero((placed.matched < width) | placed.reverse).tolist()  # Any other fills every column.
    rows = [row for row in moved if len(text := sequences[row]) == width or (len(text) < width and "-" in text)]
    given = encode_rows([sequences[row].ljust(width, "-") for row in rows]).reshape(len(rows), width)
    changed = (given != placed.codes[rows]).any(axis=1)
    indices, given = np.array(rows, np.int64)[changed], given[changed]
    fit = placer.profile.fit(given)
    gapped = np.array(["-" in sequences[row] for row in indices.tolist()], np.bool_)
    needed = np.maximum(placed.score[indices] - _BENEFIT_OF_DOUBT, placer.profile.significant(1))
    stays = (fit.score >= needed) & np.where(placed.score[indices] > 0, gapped | (fit.fall < SMOOTH), fit.fall < SMOOTH)
    kept = indices[stays]
    placed.codes[kept], placed.score[kept], placed.matched[kept] = given[stays], fit.score[stays], fit.known[stays]
    placed.reverse[kept], placed.shifted[kept] = False, -1
    placed.trimmed[kept] = placed.loose[kept] = placed.dropped[kept] = 0
