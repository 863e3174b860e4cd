from itertools import combinations

import numpy as np
import pytest

from barcodegui.core.alphabet import encode_rows
from barcodegui.core.job import Job
from barcodegui.methods.learning.bagging import count_votes, grow_bags, impute
from barcodegui.methods.learning.examples import Examples
from barcodegui.methods.learning.surrogates import surrogate_split
from barcodegui.methods.learning.trees import LEFT_BASES, SITE, Strands, find_leaves, grow
from tests.support import make_training, simulate


def whole_tree(names, codes):
    examples = Examples.of(make_training(names, codes), Job())
    sites = np.arange(len(examples.sites))
    return examples, grow(Strands.of(examples), examples.counts()[None], sites, len(sites), 0, Job())


def impurity(labels):
    return len(labels) * (1 - ((np.bincount(labels) / len(labels)) ** 2).sum())


def split_impurities(bases, labels):
    subsets = [sum(chosen) for size in (1, 2) for chosen in combinations((1, 2, 4, 8), size)]
    sides = [column & subset > 0 for column in bases.T for subset in subsets]
    return [impurity(labels[left]) + impurity(labels[~left]) for left in sides if 0 < left.sum() < len(left)]


@pytest.mark.parametrize("seed", range(5))
def test_every_split_is_the_best_by_gini_and_no_leaf_can_be_split(seed):
    rng = np.random.default_rng(seed)
    codes = (1 << rng.integers(4, size=(25, 5))).astype(np.uint8)[rng.integers(25, size=50)]
    labels = rng.integers(4, size=50)
    examples, tree = whole_tree(labels, codes)
    bases, gains = codes[:, examples.sites], np.zeros(len(examples.sites))
    pending = [(0, np.arange(50))]
    while pending:
        node, rows = pending.pop()
        site, left_bases, _, child, _, _ = tree.nodes[0, node]
        options = split_impurities(bases[rows], labels[rows])
        if site < 0:
            assert not options or impurity(labels[rows]) == 0
            continue
        left = bases[rows, site] & left_bases > 0
        assert impurity(labels[rows[left]]) + impurity(labels[rows[~left]]) == pytest.approx(min(options))
        gains[site] += impurity(labels[rows]) - min(options)
        pending += [(child, rows[left]), (child + 1, rows[~left])]
    assert tree.gains == pytest.approx(gains)


def test_surrogates_are_chained_until_the_side_is_clear():
    # Site 1 is the split. Sites 2 and 3 tell it only together.
    _, tree = whole_tree(list("aabb"), encode_rows(["ACC", "ATT", "GCT", "GTC"]))
    assert tree.nodes[0, 0, SITE] == 0
    a_goes_left = bool(tree.nodes[0, 0, LEFT_BASES] & 1)
    both, other, one = encode_rows(["-TT", "-CT", "-C-"])
    assert surrogate_split(tree, 0, both) == (a_goes_left, [1, 2])
    assert surrogate_split(tree, 0, other) == (not a_goes_left, [1, 2])
    assert surrogate_split(tree, 0, one) == (0.5, [1])


def test_the_first_surrogate_is_the_site_most_correlated_with_the_split():
    names, codes = simulate(species=12, specimens=3, sites=60, between=0.2, within=0.05)
    examples, tree = whole_tree(names, codes)
    bases = codes[:, examples.sites]
    left = bases[:, tree.nodes[0, 0, SITE]] & tree.nodes[0, 0, LEFT_BASES] > 0
    for row in bases[::5]:
        query = row.copy()
        query[tree.nodes[0, 0, SITE]] = 0
        correlations = {
            site: abs(np.corrcoef(bases[:, site] == query[site], left)[0, 1]) for site in query.nonzero()[0]
        }
        first = surrogate_split(tree, 0, query)[1][0]
        assert correlations[first] == pytest.approx(max(correlations.values()))


def test_a_specimen_is_drawn_whole_and_is_out_of_bag_one_time_in_e():
    names, codes = simulate(species=4, specimens=20, within=0.03)
    training = make_training(names, codes)
    training.owners[:] //= 2
    examples = Examples.of(training, Job())
    (bag,) = grow_bags(examples, 300, 5, Job())
    assert (bag.unseen[:, ::2] == bag.unseen[:, 1::2]).all()
    assert (bag.unseen == (bag.trees.weights[:, examples.of_row] == 0)).all()
    assert bag.unseen.mean() == pytest.approx((1 - 1 / 40) ** 40, abs=0.015)
    votes = count_votes([bag], codes[:, examples.sites], 4, np.arange(80))
    assert votes.sum(axis=1) == pytest.approx(bag.unseen.sum(axis=0))


def test_imputation_equals_the_plain_sum_of_out_of_bag_proximities():
    names, codes = simulate(species=3, specimens=8, sites=120, within=0.04)
    codes[np.random.default_rng(0).random(codes.shape) < 0.1] = 0
    examples = Examples.of(make_training(names, codes), Job())
    (bag,) = grow_bags(examples, 20, 4, Job(), "impute", 0)
    leaves = find_leaves(bag.trees, examples.bases[examples.haplotype], bag.seed)
    observed, expected = examples.observed[examples.haplotype], examples.bases[examples.haplotype]
    for own in range(len(examples)):
        unseen = bag.trees.weights[:, own] == 0
        proximity = (bag.trees.weights * (leaves == leaves[:, [own]]))[unseen].sum(axis=0)
        for site in np.flatnonzero(observed[own] == 0):
            tally = [proximity[observed[:, site] == base].sum() for base in (1, 2, 4, 8)]
            if any(tally):
                expected[own, site] = 1 << np.argmax(tally)
    imputed = impute(examples, 4, 1, Job()).bases
    assert (imputed != examples.bases).any()
    assert (imputed[examples.haplotype] == expected).all()
