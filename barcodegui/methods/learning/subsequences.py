"""The aligned contiguous-subsequence kernel of Austerlitz et al. 2009."""

import numpy as np

from barcodegui.core.arrays import Codes, Floats
from barcodegui.core.kernels import kernel


def similarities(queries: Codes, columns: Codes) -> Floats:
    """The kernel between each query and each column of `columns` (site, sequence). No base may be missing.

    A run of r matches holds r(r+1)/2 shared subsequences. In general, each stretch of sites adds the product
    of its matches: 1 for the same code, else the chance that an allele drawn from each is the same. Those
    matches form a positive semi-definite matrix, so their products and sums do too.
    """
    sites, size = columns.shape
    if sites == 0:
        return np.ones((len(queries), size), np.float32)
    shared = np.zeros((len(queries), size), np.float32)
    _count_shared(queries, columns, np.empty(size, np.float32), shared)
    shared /= sites * (sites + 1) / 2  # what every sequence shares with itself
    return shared


@kernel
def _count_shared(queries: Codes, columns: Codes, ending_here: Floats, shared: Floats) -> None:
    zero, half, one = np.float32(0), np.float32(0.5), np.float32(1)
    for query in range(len(queries)):
        totals = shared[query]
        for other in range(len(totals)):
            ending_here[other] = 0
        for site in range(len(columns)):
            ours, column = queries[query, site], columns[site]
            share = half if ours & (ours - 1) else one
            for other in range(len(totals)):
                theirs = column[other]
                match = share * half if np.uint8(theirs & (theirs - 1)) else share
                match = one if theirs == ours else match if theirs & ours else zero
                ending_here[other] = match * (ending_here[other] + one)
                totals[other] += ending_here[other]
