"""Close pairs among sequences that cannot be aligned as a whole, found by shared k-mers and then aligned."""

import numpy as np

from barcodegui.align.anchored import Strings
from barcodegui.align.pairwise import Measure, measure_pairs, sampled_kmers
from barcodegui.align.reads import Reads
from barcodegui.core.arrays import Bools, Codes, Floats, Ints
from barcodegui.core.distance import Metric
from barcodegui.core.job import Job
from barcodegui.core.kernels import kernel

_KEY_BITS = 20
_HOLDERS = 48  # Only so many holders of a k-mer are counted, so that a conserved flank costs little.
_TRIES = 4  # alignments for each sequence
_LAST = 2**32 - 1
_LEAST_SHARED = 0.12  # of a sequence's k-mers


def near_pairs(codes: Codes, fragments: Bools, diploid: bool, reach: float, job: Job) -> tuple[Ints, Floats]:
    """Pairs of rows within `reach` (K2P), and their distances. The search is a heuristic.

    Each row is aligned with the few longer ones that share most k-mers with it. A fragment keeps only its nearest.
    """
    order = np.lexsort((-Reads.of_rows(codes).lengths, fragments))
    reads = Reads.of_rows(codes, order)
    strings, measure = Strings.of(reads), Measure.of(Metric(distance="K2P"), diploid, np.full(4, 0.25))
    keys = sampled_kmers(reads, _KEY_BITS)
    holders, earlier = keys.holders(1 << _KEY_BITS), np.empty((len(keys.values), 2), np.uint32)
    _earlier_holders(keys.values, holders.starts, holders.starts.astype(np.uint32), earlier)
    partners, distances = np.full((len(reads), _TRIES), -1), np.full((len(reads), _TRIES), np.inf)

    def search(start: int, stop: int) -> None:
        _likeliest_partners(keys.starts, earlier, holders.values, start, stop, partners)
        ours, slots = np.nonzero(partners[start:stop] >= 0)
        found = measure_pairs(strings, start + ours, partners[start + ours, slots], measure, reach)
        distances[start + ours, slots] = np.where(found <= reach, found, np.inf)

    job.map_ranges(search, len(reads), 512)
    kept = distances <= reach
    kept[fragments[order]] &= np.arange(_TRIES) == distances[fragments[order]].argmin(axis=1)[:, np.newaxis]
    return order[np.column_stack([kept.nonzero()[0], partners[kept]])], distances[kept]


@kernel
def _earlier_holders(keys: Ints, starts: Ints, reached: Ints, earlier: Ints) -> None:
    """For each key of each read, the range of the postings just before its own. `reached` begins as `starts`."""
    for entry in range(len(keys)):
        key = np.uint32(keys[entry])
        earlier[entry, 0], earlier[entry, 1] = max(starts[key], np.int64(reached[key]) - _HOLDERS), reached[key]
        reached[key] += 1


@kernel
def _likeliest_partners(bounds: Ints, earlier: Ints, postings: Ints, start: int, stop: int, partners: Ints) -> None:
    """Of the reads before each, those that share the most keys with it. Of equals, the longer one comes first."""
    shared, met = np.zeros(len(partners), np.int32), np.empty(len(partners) + 1, np.uint32)
    for read in range(start, stop):
        count = 0
        for entry in range(bounds[read], bounds[read + 1]):
            for posting in range(earlier[entry, 0], earlier[entry, 1]):
                other = met[np.uint64(count)] = np.uint32(postings[posting])
                count += shared[other] == 0
                shared[other] += 1
        least, best = _LEAST_SHARED * (bounds[read + 1] - bounds[read]), partners[read]
        for other in met[:count]:
            if shared[other] >= least:
                rank = np.int64(shared[other]) << 32 | _LAST - np.int64(other)
                for slot in range(len(best)):
                    best[slot], rank = max(rank, best[slot]), min(rank, best[slot])
            shared[other] = 0
        for slot in range(len(best)):
            best[slot] = _LAST - (best[slot] & _LAST) if best[slot] >= 0 else -1
