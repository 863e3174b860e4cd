"""Encoded sequences of one locus, and their distinct haplotypes."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from barcodegui.core.alphabet import decode
from barcodegui.core.arrays import Codes, Ints, Words
from barcodegui.core.kernels import kernel


@dataclass(frozen=True, eq=False)
class Alignment:
    """Ids and one row of codes for each. The array is shared: never write to it."""

    ids: tuple[str, ...]
    codes: Codes

    def __len__(self) -> int:
        return len(self.ids)

    @property
    def sites(self) -> int:
        return int(self.codes.shape[1])

    def sequence(self, row: int) -> str:
        return decode(self.codes[row])

    def take(self, rows: Ints) -> "Alignment":
        return Alignment(tuple(self.ids[row] for row in rows.tolist()), self.codes[rows])


def pad_rows(codes: Codes, width: int) -> Codes:
    """Add gaps at the end of each row, up to this width."""
    return np.pad(codes, ((0, 0), (0, width - codes.shape[1])))


def stack_rows(blocks: Sequence[Codes]) -> Codes:
    """Stack blocks of unaligned rows, which may differ in width."""
    width = max(block.shape[1] for block in blocks)
    stacked, start = np.zeros((sum(map(len, blocks)), width), np.uint8), 0
    for block in blocks:
        stacked[start : start + len(block), : block.shape[1]] = block
        start += len(block)
    return stacked


def haplotypes(codes: Codes) -> tuple[Ints, Ints]:
    """Return one row for each distinct sequence, and each row's index in that list.

    The list's order depends on the sequences alone, not on the order of the rows or on the gaps that pad their ends.
    """
    codes = np.require(codes, requirements=["C", "W"])
    hashes = np.empty(len(codes), np.uint64)
    _hash_rows(codes, hashes)
    order = np.argsort(hashes, kind="stable")
    is_first = np.ones(len(codes), np.uint8)
    _mark_changes(codes, hashes, order, is_first)
    indices = np.empty(len(codes), np.int64)
    indices[order] = np.cumsum(is_first, dtype=np.int64) - 1
    return order[is_first > 0], indices


@kernel
def _hash_rows(codes: Codes, hashes: Words) -> None:
    """FNV-1a up to each row's last base, on four rows at once so that no multiplication waits for the last."""
    prime, last = np.uint64(0x100000001B3), len(codes) - 1
    for first in range(0, len(codes), 4):
        rows = first, min(first + 1, last), min(first + 2, last), min(first + 3, last)
        w = x = y = z = np.uint64(0xCBF29CE484222325)
        kept = w, x, y, z
        for site in range(codes.shape[1]):
            a, b, c, d = codes[rows[0], site], codes[rows[1], site], codes[rows[2], site], codes[rows[3], site]
            w, x, y, z = (w ^ a) * prime, (x ^ b) * prime, (y ^ c) * prime, (z ^ d) * prime
            kept = w if a else kept[0], x if b else kept[1], y if c else kept[2], z if d else kept[3]
        hashes[rows[0]], hashes[rows[1]], hashes[rows[2]], hashes[rows[3]] = kept


@kernel
def _mark_changes(codes: Codes, hashes: Words, order: Ints, is_first: Codes) -> None:
    for index in range(1, len(order)):
        this, last = codes[order[index]], codes[order[index - 1]]
        if hashes[order[index]] == hashes[order[index - 1]]:
            different = 0
            for site in range(len(this)):
                different |= this[site] ^ last[site]
            is_first[index] = different > 0
