"""Chimeras: reads that follow one library species up to a break, and another one after it.

As in UCHIME (Edgar et al. 2011), the sites that separate two candidate parents vote. Parents are searched for only
where a read's differences from its nearest species crowd towards one end, which spares most honest reads.
"""

from dataclasses import dataclass
from typing import cast

import numpy as np

from barcodegui.align.differences import DIFFERENT, NOT_COMPARED, SAME, compare_in_pairs, compare_sites
from barcodegui.core.arrays import Bools, Codes, Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel
from barcodegui.core.search import Hits
from barcodegui.library.read_checks import measure
from barcodegui.library.training import Training

LEAST_VOTES = 3  # for each parent on its own side; also the least that two parents must gain over any one reference
LEAST_SCORE = 18.0  # see `_score`
HOPELESS_SCORE = -5.0  # a first pair that scores less is not improved on
DOUBLY_COUNTED = 15  # the first so many differences that two parents leave unexplained
LEAST_SIDE = 0.1  # of the read's bases, those that both parents must cover on either side of the break
OWN_SIDE = 0.8  # the most that a parent may differ on its own side, as a share of how much it does on the other
UNEVEN = 6.0  # the chi-square of a read's differences between its two ends, from which parents are searched for
CLOSE_SIDE, CLOSE_SIDE_LENGTH = 0.08, 0.3  # the most that the better end may differ, and its least share of the read
WHOLE = 0.9  # of a read, the share that a reference must cover to clear it
PARENT_COVER = 0.85  # of what the fuller references cover of a read, the least that a parent must
DIFFERENCE_COST = 10  # in choosing parents, against 1 for a base that a parent does not cover
_SCREENED, _SEARCHED = 5, 2  # the near species that are screened, and those that a search of one side adds
_SCREENED_PAIRS = 2  # at an unaligned locus, where each comparison needs an alignment
_SPAN_STEPS = 8  # reads whose ends agree to within this fraction of the usual length are searched together
_BATCH = 1000
# Of what the fullest candidate covers, the least for a parent in each trial.
_COVERS = np.array([0.5, 0.75, PARENT_COVER, 0.95])
_METRIC = Metric(distance="p", min_overlap=30)
FOR, AGAINST, NEITHER, SHARED = range(4)  # how a site votes on the parent of its side, and the sites of both parents


@dataclass(frozen=True)
class Chimera:
    parents: tuple[int, int]  # rows of the library: that of the start, and that of the end
    span: tuple[int, int]  # the break lies after the first of these columns, and before the second
    votes: tuple[int, int]  # the sites that side with each parent


@dataclass(frozen=True, eq=False)
class _Pairs:
    """For each read, the two candidates and the break that leave the fewest differences."""

    parents: Ints  # read, side
    breaks: Ints  # the first column of the second side
    votes: Ints  # read, side: the sites that are for its parent
    gain: Ints  # the differences that are saved over the best single candidate
    spans: Ints  # read, and the last column for the first parent or the first for the second
    score: Floats
    is_chimera: Bools

    @classmethod
    def among(cls, training: Training, reads: Codes, candidates: Ints, states: Codes) -> "_Pairs":
        """A short candidate may fit its own side best, and yet cast no votes on the other, so each cover is tried."""
        shape = len(_COVERS), len(reads)
        slots, spans = np.zeros((2, *shape, 2), np.int64)
        breaks, gain = np.zeros((2, *shape), np.int64)
        votes = np.zeros((*shape, 2, 4), np.int64)
        _choose_parents(states, reads, _COVERS, slots, breaks)
        for trial in range(len(_COVERS)):
            _count_votes(states, slots[trial], breaks[trial], votes[trial], gain[trial], spans[trial])
        scores = np.array(list(map(_score, votes, gain)))
        supported = (votes[..., FOR].min(axis=2) >= LEAST_VOTES) & (gain >= LEAST_VOTES)
        supported &= votes[..., SHARED].min(axis=2) >= LEAST_SIDE * np.count_nonzero(reads, axis=1)
        if training.aligned:  # The two ends of a spacer may differ greatly in how fast they change.
            supported &= _fit_own_sides(votes)
        best = np.lexsort((scores, supported), axis=0)[-1], np.arange(len(reads))
        return cls(
            parents=np.take_along_axis(candidates, slots[best], axis=1),
            breaks=breaks[best],
            votes=votes[best][:, :, FOR],
            gain=gain[best],
            spans=spans[best],
            score=scores[best],
            is_chimera=supported[best] & (scores[best] > LEAST_SCORE),
        )


def find_chimeras(training: Training, reads: Codes, hits: Hits, job: Job) -> dict[int, Chimera]:
    """The chimeras among some reads, by row. `hits` holds the nearest species of each."""
    known, _, first, last = measure(reads)
    is_cleared = ((hits.differences < LEAST_VOTES) & (hits.overlap >= WHOLE * known[:, None])).any(axis=1)
    rows = np.flatnonzero(~is_cleared & (hits.row[:, 0] >= 0))
    step = max(1.0, training.usual_length / _SPAN_STEPS)
    spans, span_of_row = np.unique(np.rint(np.c_[first[rows], last[rows]] / step), axis=0, return_inverse=True)
    batches = []
    for number, span in enumerate(spans):
        alike, parents = rows[span_of_row.ravel() == number], _possible_parents(training, *(step * span))
        batches += [(alike[start : start + _BATCH], parents) for start in range(0, len(alike), _BATCH)]

    def examine(batch: tuple[Ints, Ints]) -> dict[int, Chimera]:
        chosen, parents = batch
        width = reads.shape[1] if training.aligned else int(last[chosen].max()) + 1
        found = _examine(training, reads[chosen, :width], hits.row[chosen, :_SCREENED], parents, job.inner())
        return {int(chosen[index]): chimera for index, chimera in found.items()}

    return {row: chimera for found in job.map(examine, batches) for row, chimera in found.items()}


def _possible_parents(training: Training, first: float, last: float) -> Ints:
    """The species of each row, or -1 if it covers too little of these columns to be weighed on both sides."""
    known, _, starts, stops = training.derived("extents", lambda: measure(training.codes))
    cover = np.maximum(0, np.minimum(stops, last) - np.maximum(starts, first)) * known / np.maximum(1, stops - starts)
    return np.where(cover >= PARENT_COVER * np.quantile(cover, 0.9), training.labels, -1)


def _examine(training: Training, reads: Codes, nearest: Ints, parents: Ints, job: Job) -> dict[int, Chimera]:
    def search(rows: Codes, keep: int, among: Ints = parents) -> Ints:
        return training.index.search(rows, among, keep, _METRIC, job).row

    # A short reference that lies within one parent's part is nearest, but shows nothing of the break.
    screened, short = nearest.copy(), np.flatnonzero(parents[nearest[:, 0]] < 0)
    screened[short] = search(reads[short], _SCREENED)
    states = _compare(training, reads, screened[:, : _SCREENED if training.aligned else _SCREENED_PAIRS])
    unevenness, breaks, worse_start = np.zeros(len(reads)), np.zeros(len(reads), np.int64), np.zeros(len(reads), bool)
    _find_uneven(states, unevenness, breaks, worse_start)

    rows = np.flatnonzero(unevenness >= UNEVEN)
    others = search(_one_side(reads[rows], breaks[rows], worse_start[rows]), _SEARCHED)
    candidates = np.hstack([screened[rows], np.where(nearest == screened, -1, nearest)[rows], others])
    states = np.hstack([states[rows], _compare(training, reads[rows], candidates[:, states.shape[1] :])])
    pairs = _Pairs.among(training, reads[rows], candidates, states)

    # The nearest species may only be a relative of the parent on its side, so that side is searched too.
    kept = (pairs.votes.min(axis=1) > 0) & (pairs.gain > 0) & (pairs.score > HOPELESS_SCORE)
    rows = rows[kept]
    better, worse = (_one_side(reads[rows], pairs.breaks[kept], side[rows]) for side in (~worse_start, worse_start))
    # The other parent may have only short references, which cover its own side but not the whole read.
    others = np.hstack([search(better, _SEARCHED), search(worse, _SEARCHED, training.labels)])
    states = np.hstack([states[kept], _compare(training, reads[rows], others)])
    pairs = _Pairs.among(training, reads[rows], np.hstack([candidates[kept], others]), states)

    species = training.labels[pairs.parents]
    return {
        int(rows[index]): Chimera(_pair(pairs.parents[index]), _pair(pairs.spans[index]), _pair(pairs.votes[index]))
        for index in np.flatnonzero(pairs.is_chimera & (species[:, 0] != species[:, 1])).tolist()
    }


def _compare(training: Training, reads: Codes, rows: Ints) -> Codes:
    if training.aligned:
        return compare_sites(reads, training.codes, rows, aligned=True)
    from barcodegui.align.pairwise import UnalignedIndex

    index = cast(UnalignedIndex, training.index)
    return compare_in_pairs(reads, index.strings, np.where(rows >= 0, index.haplotype[rows], -1))


def _pair(values: Ints) -> tuple[int, int]:
    return int(values[0]), int(values[1])


def _one_side(reads: Codes, breaks: Ints, keep_start: Bools) -> Codes:
    before = np.arange(reads.shape[1]) < breaks[:, None]
    return np.where(before == keep_start[:, None], reads, np.uint8(0))


def _fit_own_sides(votes: Ints) -> Bools:
    """A reference that is evenly far along the read is no parent, even if the other is chimeric or badly read."""
    sites = np.maximum(1, votes[..., SHARED])
    own = (votes[..., AGAINST] + votes[..., NEITHER]) / sites
    other = ((votes[..., FOR] + votes[..., NEITHER]) / sites)[..., ::-1]
    fits: Bools = (own <= OWN_SIDE * other).all(axis=-1)
    return fits


def _score(all_votes: Ints, gain: Ints) -> Floats:
    """The G statistic of side against parent, plus twice the differences saved, less those that remain.

    A missing species also lies between its relatives, but in no order along the read, and it has changes of its own.
    """

    def n_log_n(counts: Ints) -> Floats:
        total: Floats = (counts * np.log(np.maximum(counts, 1))).sum(axis=1)
        return total

    votes = all_votes[:, :, [FOR, AGAINST]]
    by_side, by_parent = votes.sum(axis=2), votes[:, :, FOR] + votes[:, ::-1, AGAINST]
    cells, everything = votes.reshape(len(votes), 4), by_side.sum(axis=1, keepdims=True)
    g_statistic = 2 * (n_log_n(cells) - n_log_n(by_side) - n_log_n(by_parent) + n_log_n(everything))
    remaining = all_votes[:, :, [AGAINST, NEITHER]].sum(axis=(1, 2))
    score: Floats = g_statistic + 2 * gain - remaining - np.minimum(remaining, DOUBLY_COUNTED)
    return score


@kernel
def _find_uneven(states: Codes, unevenness: Floats, breaks: Ints, worse_start: Bools) -> None:
    """For each read, the cut that divides its differences from any one reference most unevenly."""
    columns, passed = np.empty((2, states.shape[2] + 1), np.int64)  # of each difference, and the sites before it
    for read in range(len(states)):
        for slot in range(states.shape[1]):
            sites = total = 0
            for column in range(states.shape[2]):
                columns[np.uint64(total)], passed[np.uint64(total)] = column, sites
                sites += states[read, slot, column] != NOT_COMPARED
                total += states[read, slot, column] == DIFFERENT
            for before in range(total):
                for after in range(2):  # The best cut lies just before a difference, or just after one.
                    share, differences = (passed[before] + after) / sites, before + after
                    excess = differences - share * total
                    close_share = 1 - share if excess > 0 else share
                    close_differences = total - differences if excess > 0 else differences
                    chi_square = excess * excess / (total * share * (1 - share))
                    if (
                        chi_square > unevenness[read]
                        and CLOSE_SIDE_LENGTH <= close_share <= 1 - LEAST_SIDE
                        and close_differences <= CLOSE_SIDE * close_share * sites
                    ):
                        unevenness[read], breaks[read] = chi_square, columns[before] + after
                        worse_start[read] = excess > 0


@kernel
def _choose_parents(states: Codes, reads: Codes, covers: Floats, slots: Ints, breaks: Ints) -> None:
    candidates, width = states.shape[1], states.shape[2]
    costs, cover = np.zeros((candidates, width + 1), np.int32), np.zeros(candidates, np.int64)
    cuts, differs, allowed = np.empty(width, np.int64), np.empty(width, np.bool_), np.empty(candidates, np.int64)
    for read in range(len(states)):
        differs[:], fullest = False, 0
        for slot in range(candidates):
            track, total, compared = states[read, slot], 0, 0
            for column in range(width):
                is_uncompared = (track[column] == NOT_COMPARED) & (reads[read, column] > 0)
                total += DIFFERENCE_COST * (track[column] == DIFFERENT) + is_uncompared
                compared += track[column] != NOT_COMPARED
                costs[slot, column + 1] = total
                differs[column] |= track[column] == DIFFERENT
            cover[slot], fullest = compared, max(fullest, compared)
        # Only a column at which some candidate differs can move the break.
        bases = passed = count = 0
        for column in range(width):
            bases += reads[read, column] > 0
        for column in range(width):
            if (differs[column] or count == 0) and LEAST_SIDE * bases <= passed <= (1 - LEAST_SIDE) * bases:
                cuts[count], count = column, count + 1
            passed += reads[read, column] > 0
        start = end = cut = tried = 0
        for trial in range(len(covers)):
            held = 0
            for slot in range(candidates):
                if cover[slot] >= covers[trial] * fullest:
                    allowed[held], held = slot, held + 1
            if held != tried:
                (start, end, cut), tried = _best_break(costs, allowed[:held], cuts[:count]), held
            slots[trial, read, 0], slots[trial, read, 1], breaks[trial, read] = start, end, cut


@kernel
def _best_break(costs: Ints, allowed: Ints, cuts: Ints) -> tuple[int, int, int]:
    """The candidates for the start and for the end, and the cut between them. `costs` are running totals."""
    best, least = (0, 0, 0), np.inf
    for cut in cuts:
        start, end, before, after = 0, 0, np.inf, np.inf
        for slot in allowed:
            if costs[slot, cut] < before:
                start, before = slot, costs[slot, cut]
            if costs[slot, -1] - costs[slot, cut] < after:
                end, after = slot, costs[slot, -1] - costs[slot, cut]
        if before + after < least:
            best, least = (start, end, cut), before + after
    return best


@kernel
def _count_votes(states: Codes, slots: Ints, breaks: Ints, votes: Ints, gain: Ints, spans: Ints) -> None:
    width = states.shape[2]
    model = np.empty(width, np.uint8)
    for read in range(len(states)):
        for side in range(2):
            start, stop = (breaks[read], width) if side else (0, breaks[read])
            own, other = states[read, slots[read, side], start:stop], states[read, slots[read, 1 - side], start:stop]
            shared = against = neither = in_favour = last = 0
            first = width
            for step in range(stop - start):
                model[np.uint64(start + step)] = own[step]
                is_for = (own[step] == SAME) & (other[step] == DIFFERENT)
                shared += (own[step] != NOT_COMPARED) & (other[step] != NOT_COMPARED)
                against += (own[step] == DIFFERENT) & (other[step] == SAME)
                neither += (own[step] == DIFFERENT) & (other[step] != SAME)
                in_favour += is_for
                first, last = min(first, step if is_for else width), max(last, step if is_for else 0)
            votes[read, side, FOR], votes[read, side, AGAINST] = in_favour, against
            votes[read, side, NEITHER], votes[read, side, SHARED] = neither, shared
            if in_favour:
                spans[read, side] = start + (first if side else last)
        gain[read] = width
        for slot in range(states.shape[1]):
            compared = saved = 0
            for column in range(width):
                ours, theirs = model[column], states[read, slot, column]
                compared += (ours != NOT_COMPARED) & (theirs != NOT_COMPARED)
                saved += int((ours == SAME) & (theirs == DIFFERENT)) - int((ours == DIFFERENT) & (theirs == SAME))
            if compared >= WHOLE * (votes[read, 0, SHARED] + votes[read, 1, SHARED]):
                gain[read] = min(gain[read], saved)
