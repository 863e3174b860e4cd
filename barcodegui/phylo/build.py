"""From aligned sequences to a tree."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

import numpy as np

from barcodegui.core.alignment import Alignment, haplotypes
from barcodegui.core.arrays import Codes, Ints
from barcodegui.core.distance import DEFAULT_METRIC, Metric
from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.core.notices import Notice
from barcodegui.core.table import Table
from barcodegui.phylo import rooting, triangle
from barcodegui.phylo.ends import with_borrowed_ends
from barcodegui.phylo.ml import likelihood
from barcodegui.phylo.ml.models import BY_AIC as BY_AIC
from barcodegui.phylo.ml.search import TOLERANCE, maximise_likelihood, needs_invariant_sites
from barcodegui.phylo.nj import join_neighbours
from barcodegui.phylo.overlap import estimate_missing, linked_groups
from barcodegui.phylo.support import branches_found, with_support
from barcodegui.phylo.tree import Tree
from barcodegui.phylo.triangle import Triangle

TREE_METHODS = ("nj", "ml")
LEAST_CHANGE = 0.1  # a branch with fewer substitutions than this over the whole sequence has no length
BOOTSTRAP_BYTES = 2 * 10**9  # for the replicates that are built at once
R = TypeVar("R")


@dataclass(frozen=True)
class BuiltTree:
    tree: Tree
    notices: tuple[Notice, ...] = ()
    tables: tuple[Table, ...] = ()
    model: str = ""  # the substitution model, if one was fitted
    outgroup_tips: int = 0  # how many tips are of the outgroup that was asked for


@dataclass(frozen=True, kw_only=True)
class TreeOptions:
    """What a user can choose about a tree."""

    method: str = "nj"
    metric: Metric = DEFAULT_METRIC
    bootstrap: int = 0
    model: str = BY_AIC  # used by maximum likelihood only
    thorough: bool = False  # likewise
    outgroup: str = ""  # species or ids, separated by commas


PLAIN_NJ = TreeOptions()


@dataclass(frozen=True)
class Recipe:
    """How a tree is made from distinct sequences."""

    metric: Metric
    diploid: bool = False
    model: str = ""  # for maximum likelihood, one of CANDIDATES; empty for neighbour joining
    borrow_ends: bool = False  # measure distances with ragged ends filled from relatives
    thorough: bool = False  # search longer for the likeliest tree
    tolerance: float = TOLERANCE  # the gain in log-likelihood below which fitting ends

    def linked(self, codes: Codes, job: Job) -> Iterator[tuple[Ints, Triangle]]:
        """The rows and distances of each set of sequences that overlaps join."""
        if self.model:
            likelihood.check_size(codes, needs_invariant_sites(self.model))
        distances = self._measure(codes, job)
        *smaller, largest = sorted(linked_groups(distances), key=len)
        for rows in smaller:
            yield rows, distances.take(rows, job)
        yield largest, distances.take(largest, job, overwrite=True)

    def grow(self, codes: Codes, distances: Triangle, job: Job) -> tuple[BuiltTree, "Recipe"]:
        """The unrooted tree of one linked set, and the recipe for its bootstrap: that model, and a quick search."""
        notices: tuple[Notice, ...] = ()
        joined = 0.05 if self.model else 1.0
        if self.borrow_ends and (filled := with_borrowed_ends(codes, distances)) is not codes:
            distances = self._measure(filled, job.part(0, 0))
        if estimated := estimate_missing(distances, job.part(0, 0.3 * joined)):
            notices = (
                Notice(
                    f"{estimated:,} pairs of sequences share too few sites for a distance. Theirs were estimated "
                    "through sequences that overlap both."
                ),
            )
        tree = join_neighbours(distances, job.part(0.3 * joined, joined, "Joining neighbours"))
        if not self.model or tree.tips < 3:
            return BuiltTree(tree, notices), self
        fit = maximise_likelihood(tree, codes, job.part(joined, 1), self.model, self.thorough, self.tolerance)
        built = BuiltTree(fit.tree, (*notices, Notice(str(fit))), (fit.table,), fit.model.name)
        return built, replace(self, model=fit.model.name, thorough=False)

    def bytes_needed(self, sequences: int, sites: int) -> int:
        """At most, for one tree."""
        matrices = triangle.bytes_needed(sequences) * (2 if self.borrow_ends else 1)
        if not self.model:
            return matrices
        return matrices + likelihood.bytes_needed(sequences, sites, needs_invariant_sites(self.model))

    def bootstrap(self, codes: Codes, replicates: int, read: Callable[[Tree], R], job: Job) -> list[R]:
        """What is read from each tree of one linked set's sites drawn with replacement (Felsenstein 1985)."""
        job = job.part(0, 1, "Bootstrapping")
        job.threads = max(1, min(job.threads, BOOTSTRAP_BYTES // max(1, self.bytes_needed(*codes.shape))))
        return job.map(lambda number: read(self._replicate(codes, number, job.inner())), range(replicates))

    def _replicate(self, codes: Codes, number: int, job: Job) -> Tree:
        rng = job.rng("bootstrap", number)
        # Shuffled, so that the order of the rows does not settle ties the same way each time.
        order = rng.permutation(len(codes))
        drawn = np.ascontiguousarray(codes[order][:, np.sort(rng.integers(codes.shape[1], size=codes.shape[1]))])
        distances = self._measure(drawn, job)
        if len(groups := linked_groups(distances)) > 1:  # the draw missed an overlap, so nothing is known across it
            firsts = np.array([rows[0] for rows in groups])
            distances.values[distances.positions(firsts[0], firsts[1:])] = np.fmax.reduce(distances.values, initial=0)
        tree = self.grow(drawn, distances, job)[0].tree
        return tree.renumbered(np.concatenate([np.argsort(order), np.arange(tree.tips, len(tree))]))

    def _measure(self, codes: Codes, job: Job) -> Triangle:
        return Triangle.measure(codes, self.metric, job, self.diploid)


def build_tree(
    alignment: Alignment,
    job: Job,
    method: str = "nj",
    metric: Metric = DEFAULT_METRIC,
    bootstrap: int = 0,
    diploid: bool = False,
    model: str = BY_AIC,
    thorough: bool = False,
) -> BuiltTree:
    """A ladderised tree, rooted at its midpoint, with tips in the alignment's order.

    Sequences that no chain of overlaps joins to the rest are left out, and named in a notice.
    """
    if method not in TREE_METHODS:
        raise InputError(f"A tree is built by {' or '.join(TREE_METHODS)}, not '{method}'.")
    if not len(alignment):
        raise InputError("There are no sequences to build a tree from.")
    distinct, indices = haplotypes(alignment.codes)
    codes, copies = alignment.codes[distinct], np.bincount(indices)
    recipe = Recipe(metric, diploid, model if method == "ml" else "", thorough=thorough)
    first = job.part(0, 1 / (1 + bootstrap))
    rows, distances = max(
        recipe.linked(codes, first.part(0, 0.2, "Measuring distances")),
        key=lambda group: copies[group[0]][codes[group[0]].any(axis=1)].sum(),
    )
    if len(rows) < len(codes):
        codes = codes[rows]
    built, recipe = recipe.grow(codes, distances, first.part(0.2, 1))
    tree, notices = built.tree, built.notices
    del distances
    if bootstrap:
        read = partial(branches_found, tree, shortest=LEAST_CHANGE / codes.shape[1])
        found = recipe.bootstrap(codes, bootstrap, read, job.part(1 / (1 + bootstrap), 1))
        tree = with_support(tree, found, copies[rows])

    tip_of = np.full(len(distinct), -1)
    tip_of[rows] = np.arange(len(rows))
    tip_of = tip_of[indices]
    if len(left_out := np.flatnonzero(tip_of < 0)):
        text = "Left out of the tree, since they share too few sites with its sequences"
        notices = (*notices, Notice(text, tuple(alignment.ids[row] for row in left_out.tolist())))
    kept = np.flatnonzero(tip_of >= 0)
    tree = rooting.with_copies(rooting.midpoint(tree), tip_of[kept], tuple(alignment.ids[row] for row in kept.tolist()))
    return replace(built, tree=rooting.ladderise(tree), notices=notices)


def build_rooted_tree(
    alignment: Alignment, labels: Sequence[Collection[str]], options: TreeOptions, diploid: bool, job: Job
) -> BuiltTree:
    """The tree rooted on the outgroup, if it has any of it. `labels` holds the species and ids of each row."""
    built = build_tree(
        alignment, job, options.method, options.metric, options.bootstrap, diploid, options.model, options.thorough
    )
    marked = {alignment.ids[row] for row in np.flatnonzero(rooting.in_outgroup(options.outgroup, labels)).tolist()}
    if tips := [tip for tip, name in enumerate(built.tree.names) if name in marked]:
        return replace(built, tree=rooting.ladderise(rooting.outgroup(built.tree, tips)), outgroup_tips=len(tips))
    return built
