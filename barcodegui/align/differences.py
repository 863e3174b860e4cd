"""Where along a read it differs from given references, at an aligned locus or an unaligned one."""

import numpy as np

from barcodegui.align.anchored import Aligner, Strings, align_pair, bases_of, hold_query
from barcodegui.align.reads import Reads
from barcodegui.core.alphabet import GAP, N
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.kernels import borrowed, inline, kernel

NOT_COMPARED, SAME, DIFFERENT = 0, 1, 2


def compare_sites(queries: Codes, references: Codes, rows: Ints, aligned: bool) -> Codes:
    """The state of each query's columns against each of its `rows` of the references: by query, row and column.

    A row of -1 is compared nowhere. Unaligned queries start in column 0, and an insertion or a deletion in them is
    one difference, however long.
    """
    if not aligned:
        used, places = np.unique(rows, return_inverse=True)
        strings = Strings.of(Reads.of_rows(references, used))
        return compare_in_pairs(queries, strings, np.where(rows >= 0, places.reshape(rows.shape), -1))
    states = np.zeros((*rows.shape, queries.shape[1]), np.uint8)
    queries, references = (np.require(codes, requirements=["C", "W"]) for codes in (queries, references))
    _compare_columns(queries, references, rows.astype(np.int64, order="C"), states)
    return states


def compare_in_pairs(queries: Codes, references: Strings, rows: Ints) -> Codes:
    """What `compare_sites` does at an unaligned locus, with references that are ready for the aligner."""
    states, ours = np.zeros((*rows.shape, queries.shape[1]), np.uint8), Strings.of(Reads.of_rows(queries))
    _compare_pairs(ours, references, rows.astype(np.int64, order="C"), Aligner.of(ours, references), states)
    return states


@inline
def _state(ours: int, theirs: int) -> int:
    """Ambiguity codes differ only if they have no base in common."""
    compared = (ours != GAP) & (ours != N) & (theirs != GAP) & (theirs != N)
    return (SAME if ours & theirs else DIFFERENT) if compared else NOT_COMPARED


@kernel
def _compare_columns(queries: Codes, references: Codes, rows: Ints, states: Codes) -> None:
    for query in range(len(rows)):
        for slot in range(rows.shape[1]):
            if rows[query, slot] >= 0:
                ours, theirs, found = queries[query], references[rows[query, slot]], states[query, slot]
                for column in range(len(ours)):
                    found[column] = _state(ours[column], theirs[column])


@kernel
def _compare_pairs(ours: Strings, theirs: Strings, rows: Ints, aligner: Aligner, states: Codes) -> None:
    ours, theirs, aligner, states = borrowed((ours, theirs, aligner, states))
    for query in range(len(rows)):
        read = hold_query(ours, query, aligner)
        for slot in range(rows.shape[1]):
            row = rows[query, slot]
            count = align_pair(read, theirs, row, np.inf, aligner) if row >= 0 else 0
            if count:
                _mark_pair(read, bases_of(theirs, row), aligner.blocks[:count], states[query, slot])


@kernel
def _mark_pair(read: Codes, target: Codes, blocks: Ints, found: Codes) -> None:
    """The ends that the aligner clipped are compared without gaps, as far as the target goes."""
    for block in range(len(blocks)):
        start, diagonal = blocks[block, 0], blocks[block, 1] - blocks[block, 0]
        stop = start + blocks[block, 2] if block else min(len(read), len(target) - diagonal)
        for site in range(start if block < len(blocks) - 1 else max(0, -diagonal), stop):
            found[np.uint64(site)] = _state(read[np.uint64(site)], target[np.uint64(site + diagonal)])
        if block and diagonal != blocks[block - 1, 1] - blocks[block - 1, 0]:
            found[stop] = DIFFERENT
