"""The tree of a library's taxa."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from barcodegui.core.arrays import Ints
from barcodegui.taxonomy.ranks import ABOVE_GENUS, Rank
from barcodegui.taxonomy.taxon import Taxon

Key = tuple[Rank, str]
_BELOW_GENUS = (Rank.SPECIES, Rank.SUBSPECIES)


@dataclass(frozen=True, eq=False)
class Taxonomy:
    """Each taxon is a node, numbered by rank and then by name, so that a parent comes before its children."""

    names: tuple[str, ...]
    ranks: tuple[Rank, ...]
    parents: Ints  # -1 where nothing higher is known

    @classmethod
    def of(cls, taxa: Iterable[Taxon]) -> "Taxonomy":
        """Records may skip ranks or disagree. A taxon's parent is the lowest on which most of its names agree."""
        stated: dict[Key, dict[Key, int]] = defaultdict(dict)
        higher: dict[tuple[Key, ...], int] = defaultdict(int)  # the names under each path down to a genus
        for taxon in {(str(one), one.lineage): one for one in taxa}.values():
            path = taxon.path
            # The name of a species or a subspecies settles its parent, if it has one.
            while path and path[-1][0] in _BELOW_GENUS:
                votes, path = stated[path[-1]], path[:-1]
                if path:
                    votes[path[-1]] = votes.get(path[-1], 0) + 1
            higher[path] += 1
        for path, count in higher.items():
            for depth, key in enumerate(path):
                votes = stated[key]
                for above in path[:depth]:
                    votes[above] = votes.get(above, 0) + count
        keys = sorted(stated, key=lambda key: (key[0].depth, key[1]))
        nodes: dict[Key | None, int] = {None: -1} | {key: node for node, key in enumerate(keys)}
        parents = np.array([nodes[_lowest_agreed(stated[key])] for key in keys], np.int64)
        return cls(tuple(name for _, name in keys), tuple(rank for rank, _ in keys), parents)

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def _nodes(self) -> dict[Key, int]:
        return {key: node for node, key in enumerate(zip(self.ranks, self.names, strict=True))}

    @cached_property
    def _depths(self) -> Ints:
        return np.array([rank.depth for rank in self.ranks], np.int64)

    def node(self, rank: Rank, name: str) -> int:
        """-1 if the library has no such taxon."""
        return self._nodes.get((rank, name), -1)

    def find(self, name: str) -> int:
        """The lowest taxon of this name, or -1."""
        return max(self.node(rank, name) for rank in Rank)

    def ancestors(self, rank: Rank) -> Ints:
        """For each node, itself or its ancestor at this rank, or -1. One more -1 at the end answers for node -1."""
        found = np.full(len(self) + 1, -1)
        for depth in range(rank.depth, len(Rank)):
            nodes = np.flatnonzero(self._depths == depth)
            found[nodes] = nodes if depth == rank.depth else found[self.parents[nodes]]
        return found

    def path(self, node: int) -> list[int]:
        """The node's ancestors and itself, highest first."""
        path = []
        while node >= 0:
            path.append(node)
            node = self.parents.item(node)
        return path[::-1]

    def taxon(self, node: int) -> Taxon:
        """The node with its whole lineage."""
        if node not in self._taxa:
            self._taxa[node] = self._make_taxon(node)
        return self._taxa[node]

    @cached_property
    def _taxa(self) -> dict[int, Taxon]:
        return {}

    def _make_taxon(self, node: int) -> Taxon:
        names = {self.ranks[step]: self.names[step] for step in self.path(node)}
        return Taxon(
            label=self.names[node],
            genus=names.get(Rank.GENUS, ""),
            species=names.get(Rank.SPECIES, ""),
            subspecies=names.get(Rank.SUBSPECIES, ""),
            lineage=tuple((rank, name) for rank, name in names.items() if rank in ABOVE_GENUS),
        )

    def classified(self, taxon: Taxon) -> Taxon:
        """The taxon with the lineage of its genus, or of its lowest higher taxon that the library has."""
        steps = (*taxon.lineage, (Rank.GENUS, taxon.genus)) if taxon.genus else taxon.path
        known = [self._nodes[key] for key in steps if key in self._nodes]
        if not known or self.ranks[0] not in ABOVE_GENUS:  # The library has no lineage to give.
            return taxon
        if (agreed := self.taxon(known[-1]).lineage) == taxon.lineage:
            return taxon
        above = dict(taxon.lineage) | dict(agreed)
        return replace(taxon, lineage=tuple((rank, above[rank]) for rank in ABOVE_GENUS if rank in above))


def _lowest_agreed(votes: dict[Key, int]) -> Key | None:
    if len(votes) < 2:
        return next(iter(votes), None)
    totals: dict[Rank, int] = defaultdict(int)
    for (rank, _), count in votes.items():
        totals[rank] += count
    agreed = [key for key, count in votes.items() if 2 * count > totals[key[0]]]
    return max(agreed, key=lambda key: key[0].depth, default=None)
