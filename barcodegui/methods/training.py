"""What a method learns from: the library's rows at one locus."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.search import AlignedIndex, Index


@dataclass(frozen=True, eq=False)
class Training:
    """Only rows that are named to species. A species in `species` may have none."""

    codes: Codes
    labels: Ints  # each row's place in `species`
    owners: Ints  # each row's specimen; leave-one-out removes all of a specimen's rows
    species: tuple[str, ...]
    ids: tuple[str, ...]  # by specimen: a row's id is `ids[owners[row]]`
    diploid: bool = False
    aligned: bool = True  # false only for a method that does not need columns

    def __len__(self) -> int:
        return len(self.labels)

    @cached_property
    def index(self) -> Index:
        if self.aligned:
            return AlignedIndex(self.codes, self.owners, self.diploid)
        from barcodegui.align.pairwise import UnalignedIndex

        return UnalignedIndex(self.codes, self.owners, self.diploid)

    def take(self, rows: Ints) -> "Training":
        return replace(self, codes=self.codes[rows], labels=self.labels[rows], owners=self.owners[rows])

    def without(self, specimen: int) -> "Training":
        return self.take(np.flatnonzero(self.owners != specimen))
