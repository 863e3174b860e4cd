"""Close pairs among sequences that cannot be aligned as a whole, found by shared k-mers and then aligned."""

import numpy as np

from barcodegui.align.anchored import Strings
from barcodegui.align.pairwise import Measure, measure_pairs, sampled_kmers
from barcodegui.align.reads import Reads
from barcodegui.core.arrays import Bools, Codes, Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel

_KEY_BITS = 22
_HOLDERS = 48  # Only so many holders of a k-mer are counted, so that a conserved flank costs little.
_TRIES = 4  # alignments for each sequence
_LEAST_SHARED = 0.12  # of a sequence's k-mers


def near_pairs(codes: Codes, fragments: Bools, diploid: bool, reach: float, job: Job) -> tuple[Ints, Floats]:
    """Pairs of rows within `reach` (K2P), and their distances. The search is a heuristic.

    Each row is aligned with the few longer ones that share most k-mers with it. A fragment keeps only its nearest.
    """
    order = np.lexsort((-np.count_nonzero(codes, axis=1), fragments))
    reads = Reads.of_rows(codes[order])
    strings, measure = Strings.of(reads), Measure.of(Metric(distance="K2P"), diploid, np.full(4, 0.25))
    keys, holders = sampled_kmers(reads, _KEY_BITS)
    keys = np.sort(holders << _KEY_BITS | keys) & (1 << _KEY_BITS) - 1
    by_key = np.sort(keys << 32 | np.arange(len(keys)))
    entries = by_key & 0xFFFFFFFF
    places = np.empty(len(keys), np.int64)
    places[entries] = np.arange(len(keys))
    postings, posted_keys = holders[entries].astype(np.int32), (by_key >> 32).astype(np.int32)
    bounds = np.searchsorted(holders, np.arange(len(reads) + 1))
    partners, distances = np.full((len(reads), _TRIES), -1), np.full((len(reads), _TRIES), np.inf)

    def search(start: int, stop: int) -> None:
        _likeliest_partners(places, bounds, postings, posted_keys, start, stop, partners)
        ours, slots = np.nonzero(partners[start:stop] >= 0)
        found = measure_pairs(strings, start + ours, partners[start + ours, slots], measure, reach)
        distances[start + ours, slots] = np.where(found <= reach, found, np.inf)

    job.map_ranges(search, len(reads), 512)
    kept = distances <= reach
    kept[fragments[order]] &= np.arange(_TRIES) == distances[fragments[order]].argmin(axis=1)[:, np.newaxis]
    return order[np.column_stack([kept.nonzero()[0], partners[kept]])], distances[kept]


@kernel
def _likeliest_partners(
    places: Ints, bounds: Ints, postings: Ints, keys: Ints, start: int, stop: int, partners: Ints
) -> None:
    """`postings` lists the holders of each k-mer in turn, and `places` says where each read's own entries are."""
    shared, met = np.zeros(len(partners), np.int32), np.empty(len(partners), np.int32)
    for read in range(start, stop):
        count = 0
        for place in places[bounds[read] : bounds[read + 1]]:
            for earlier in range(place - 1, max(-1, place - 1 - _HOLDERS), -1):
                if keys[earlier] != keys[place]:
                    break
                if shared[postings[earlier]] == 0:
                    met[count] = postings[earlier]
                    count += 1
                shared[postings[earlier]] += 1
        least, best = _LEAST_SHARED * (bounds[read + 1] - bounds[read]), partners[read]
        for other in met[:count]:
            if shared[other] >= least:
                for rank in range(len(best)):
                    if other >= 0 and (best[rank] < 0 or shared[other] > shared[best[rank]]):
                        best[rank], other = other, best[rank]
        for other in met[:count]:
            shared[other] = 0
