"""The clusters of a project's samples, as they are stored, and what can be read from them without sequences."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints, group_members
from barcodegui.core.components import components

FIXED_THRESHOLDS = (0.01, 0.02, 0.03, 0.04, 0.05)
LEAST_AGREEING = 4  # A cluster that fewer of the fixed thresholds give is unstable.
LINK_UNIT = 1e-9  # substitutions per site, since lengths are stored as whole numbers


class SetAside(StrEnum):
    """Why a sample is in no cluster. The values are stored in projects."""

    UNUSABLE = "unusable"
    CONTROL = "control"
    CONTAMINANT = "contaminant"
    CHIMERA = "chimera"
    PSEUDOGENE = "likely pseudogene"


@dataclass(frozen=True)
class Change:
    """A merge or a split, in which the samples of the clusters `before` became those of the clusters `after`."""

    before: tuple[str, ...]
    after: tuple[str, ...]

    @property
    def kind(self) -> str:
        if len(self.after) == 1:
            return "merged"
        return "split" if len(self.before) == 1 else "rearranged"

    def __str__(self) -> str:
        return f"{', '.join(self.before)} {self.kind} into {', '.join(self.after)}"


@dataclass(frozen=True, slots=True, kw_only=True)
class Cluster:
    code: str
    samples: tuple[str, ...]  # their keys, in input order
    widest_link: float  # the longest step between its samples
    neighbour: str  # the code of the nearest cluster; empty if none is within reach
    gap: float | None  # the distance to it
    parts: tuple[int, ...]  # at each of `FIXED_THRESHOLDS`, the groups that its samples fall into
    joined: tuple[bool, ...]  # and whether those groups hold other samples too
    edited: bool  # the user split or merged it

    @property
    def agreeing(self) -> int:
        """How many of the fixed thresholds give exactly this cluster."""
        return sum(parts == 1 and not joined for parts, joined in zip(self.parts, self.joined, strict=True))

    @property
    def unstable(self) -> bool:
        return self.agreeing < LEAST_AGREEING

    def at_threshold(self, index: int) -> str:
        """What one of the fixed thresholds makes of it, in a few words."""
        parts, joined = self.parts[index], self.joined[index]
        if parts == 1:
            return "merged" if joined else "same"
        return f"split in {parts:,} and merged" if joined else f"split in {parts:,}"


@dataclass(frozen=True, eq=False, kw_only=True)
class Clustering:
    """Ask it for `code_of` a sample's key, or for `clusters` by code."""

    keys: tuple[str, ...]  # of the samples that were clustered, in input order
    codes: tuple[str, ...]  # each one's cluster; empty if it is in none, or has been removed since
    links: Ints  # a row for each link of the single-linkage tree: two indices of `keys`, and a length in `LINK_UNIT`
    set_aside: Mapping[str, SetAside] = field(default_factory=dict)  # by key
    edited: tuple[str, ...] = ()  # the clusters that the user split or merged, which later runs keep
    retired: tuple[str, ...] = ()  # codes that were once in use, and are not given again
    changes: tuple[Change, ...] = ()  # since the clustering before
    with_library: bool = False

    @cached_property
    def code_of(self) -> dict[str, str]:
        """By key, for the samples that are in a cluster."""
        return {key: code for key, code in zip(self.keys, self.codes, strict=True) if code}

    @cached_property
    def members(self) -> dict[str, tuple[str, ...]]:
        """The keys of each cluster's samples, by code."""
        codes, numbers = self._numbered
        order, starts = group_members(numbers, len(codes))
        keys, bounds = [self.keys[index] for index in order.tolist()], starts.tolist()
        return {code: tuple(keys[bounds[number] : bounds[number + 1]]) for number, code in enumerate(codes)}

    @cached_property
    def partitions(self) -> Ints:
        """For each of `keys`, its group at each of `FIXED_THRESHOLDS`, from 1; 0 if it is in no cluster."""
        numbers = self._numbered[1]
        partitions = np.zeros((len(self.keys), len(FIXED_THRESHOLDS)), np.int64)
        for column, groups in enumerate(self._fixed_groups):
            # Groups are numbered by their first code, so that the order of the samples changes as little as it can.
            order = np.argsort(numbers[numbers >= 0], kind="stable")
            _, first, indices = np.unique(groups[order], return_index=True, return_inverse=True)
            partitions[np.flatnonzero(numbers >= 0)[order], column] = np.argsort(np.argsort(first))[indices] + 1
        return partitions

    @cached_property
    def clusters(self) -> dict[str, Cluster]:
        """By code, the largest first."""
        codes, edited = self._numbered[0], set(self.edited)
        parts, joined = (array.tolist() for array in self._at_fixed_thresholds())
        widest, neighbours, gaps = (array.tolist() for array in self._links_of_clusters())
        made = [
            Cluster(
                code=code,
                samples=self.members[code],
                widest_link=widest[number],
                neighbour=codes[neighbours[number]] if neighbours[number] >= 0 else "",
                gap=gaps[number] if neighbours[number] >= 0 else None,
                parts=tuple(parts[number]),
                joined=tuple(joined[number]),
                edited=code in edited,
            )
            for number, code in enumerate(codes)
        ]
        return {cluster.code: cluster for cluster in sorted(made, key=lambda cluster: -len(cluster.samples))}

    @property
    def summary(self) -> str:
        """The counts, in a sentence or two."""
        parts, joined = self._at_fixed_thresholds()  # This spares a large run an object for each cluster.
        unstable = np.count_nonzero(((parts == 1) & ~joined).sum(axis=1) < LEAST_AGREEING)
        text = f"Clusters: {len(parts):,}, of which {unstable:,} unstable between 1% and 5%."
        reasons = ", ".join(f"{reason} ({number:,})" for reason, number in Counter(self.set_aside.values()).items())
        return f"{text} Samples in no cluster: {reasons}." if reasons else text

    def described(self) -> "Clustering":
        """Itself, with its clusters worked out. A worker calls this, so that the window need not wait."""
        _ = self.code_of, self.clusters
        return self

    def neighbours(self, code: str, most: int) -> list[str]:
        """The clusters that are reached first from this one, by the shortest links."""
        codes, numbers = self._numbered
        ends, lengths = numbers[self.links[:, :2]], self.links[:, 2]
        between = (ends[:, 0] != ends[:, 1]) & (ends.min(axis=1) >= 0)
        ends, lengths, reached = ends[between], lengths[between], [codes.index(code)]
        while len(reached) <= most:
            inside = np.isin(ends, reached)
            leaving = np.flatnonzero(inside[:, 0] != inside[:, 1])
            if not len(leaving):
                break
            link = leaving[lengths[leaving].argmin()]
            reached.append(int(ends[link][~inside[link]][0]))
        return [codes[number] for number in reached[1:]]

    def without(self, gone: Collection[str]) -> "Clustering":
        """With these samples removed from the project."""
        codes = tuple("" if key in gone else code for key, code in zip(self.keys, self.codes, strict=True))
        set_aside = {key: reason for key, reason in self.set_aside.items() if key not in gone}
        emptied = sorted(set(self.codes) - set(codes) - {""})
        return replace(self, codes=codes, set_aside=set_aside, retired=(*self.retired, *emptied))

    @cached_property
    def _numbered(self) -> tuple[list[str], Ints]:
        """The codes in order, and each sample's index among them, or -1."""
        codes = sorted(set(self.codes) - {""})
        numbers = {"": -1} | {code: number for number, code in enumerate(codes)}
        return codes, np.fromiter(map(numbers.__getitem__, self.codes), np.int64, len(self.codes))

    @cached_property
    def _fixed_groups(self) -> list[Ints]:
        """At each of `FIXED_THRESHOLDS`, a group's number for each sample that is in a cluster."""
        kept = (self.links[self.links[:, 2] <= round(threshold / LINK_UNIT)] for threshold in FIXED_THRESHOLDS)
        return [components(len(self.keys), links[:, 0], links[:, 1])[self._numbered[1] >= 0] for links in kept]

    def _at_fixed_thresholds(self) -> tuple[Ints, Bools]:
        codes, numbers = self._numbered
        parts, joined = [], []
        for groups in self._fixed_groups:
            width = int(groups.max(initial=0)) + 1
            pairs = np.sort(numbers[numbers >= 0] * width + groups)
            clusters, groups = np.divmod(pairs[np.diff(pairs, prepend=-1) > 0], width)
            parts.append(np.bincount(clusters, minlength=len(codes)))
            joined.append(np.bincount(clusters, np.bincount(groups)[groups] > 1, len(codes)) > 0)
        return np.column_stack(parts), np.column_stack(joined)

    def _links_of_clusters(self) -> tuple[Floats, Ints, Floats]:
        """Each cluster's widest link, its nearest neighbour or -1, and the distance to that."""
        codes, numbers = self._numbered
        ends, lengths = numbers[self.links[:, :2]], (self.links[:, 2] * LINK_UNIT).round(9)
        inside, present = ends[:, 0] == ends[:, 1], ends.min(axis=1) >= 0
        widest, neighbours, gaps = np.zeros(len(codes)), np.full(len(codes), -1), np.zeros(len(codes))
        np.maximum.at(widest, ends[inside & present, 0], lengths[inside & present])
        between = ~inside & present
        pairs, lengths = np.vstack([ends[between], ends[between, ::-1]]), np.tile(lengths[between], 2)
        order = np.lexsort((pairs[:, 1], lengths))
        clusters, first = np.unique(pairs[order, 0], return_index=True)
        neighbours[clusters], gaps[clusters] = pairs[order[first], 1], lengths[order[first]]
        return widest, neighbours, gaps
