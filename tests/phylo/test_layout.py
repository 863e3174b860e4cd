from dataclasses import replace

import numpy as np
import pytest

from barcodegui.phylo.layout import MIXED, lay_out, tips_under
from tests.drawing import random_tree


def naive_layout(tree, groups, folded):
    """By recursion: the depth, reach, first row, rows, middle and group of each node in sight."""
    children, depths, found = tree.children(), tree.depths(), {}

    def visit(node, row):
        rows, middles = 0, []
        for child in [] if folded[node] else children[node]:
            visit(child, row + rows)
            rows += found[child][3]
            middles.append(found[child][4])
        tips = tree.tips_under(node)
        middle = (middles[0] + middles[-1]) / 2 if middles else row + 0.5
        group = groups[tips[0]] if len(set(groups[tips])) == 1 else MIXED
        found[node] = depths[node], depths[tips].max(), row, max(1, rows), middle, group

    visit(tree.root, 0)
    return found


@pytest.mark.parametrize("seed", range(12))
def test_the_layout_equals_its_naive_twin(seed):
    tree, rng = random_tree(2 + 5 * seed, seed), np.random.default_rng(seed)
    groups = np.arange(tree.tips) // 4 - 1
    folded = (rng.random(len(tree)) < 0.15) & (np.arange(len(tree)) >= tree.tips)
    made, naive = lay_out(tree, groups, folded), naive_layout(tree, groups, folded)
    assert set(np.flatnonzero(made.shown)) == set(naive)
    for node, expected in naive.items():
        ours = made.depth, made.reach, made.first, made.rows, made.middle, made.group
        assert [values[node] for values in ours] == pytest.approx(expected)
        assert sorted(tips_under(tree, made, node)) == tree.tips_under(node).tolist()


def test_a_tree_without_lengths_still_shows_its_topology():
    tree = random_tree(8)
    made = lay_out(replace(tree, length=np.zeros(len(tree))), np.zeros(8, int))
    assert not made.to_scale
    assert (made.depth[:-1] > made.depth[tree.parent[:-1]]).all()
