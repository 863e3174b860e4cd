from itertools import combinations, groupby

import numpy as np
import pytest

from barcodegui.core.alphabet import encode_rows
from barcodegui.core.job import Job
from barcodegui.methods.learning.examples import Examples
from barcodegui.methods.learning.subsequences import similarities
from barcodegui.methods.learning.svm import Machines
from tests.support import make_training, simulate


def gram_of(codes):
    return similarities(codes, codes.T.copy())


def test_the_kernel_counts_the_subsequences_in_each_run_of_matches():
    _, codes = simulate(species=7, specimens=3, sites=50, between=0.1, within=0.05)
    runs = [[[len(list(run)) for same, run in groupby(a == b) if same] for b in codes] for a in codes]
    shared = np.array([[sum(r * (r + 1) / 2 for r in pair) for pair in row] for row in runs])
    assert gram_of(codes) == pytest.approx(shared / np.sqrt(np.outer(shared.diagonal(), shared.diagonal())))


def test_a_heterozygous_site_is_half_a_match():
    assert gram_of(encode_rows(["R", "A", "G", "M", "C"]))[0].tolist() == [1, 0.5, 0.5, 0.25, 0]
    assert gram_of(encode_rows(["AR", "AA"]))[0, 1] == pytest.approx((1 + 0.5 + 0.5) / 3)


@pytest.mark.parametrize("diploid", [False, True])
def test_the_kernel_is_positive_semi_definite_with_missing_and_ambiguous_bases(diploid):
    codes = np.random.default_rng(0).integers(16, size=(300, 4)).astype(np.uint8)
    examples = Examples.of(make_training(["a"] * 300, codes, diploid=diploid), Job())
    gram = gram_of(examples.bases)
    assert (gram == gram.T).all()
    assert (gram.diagonal() == 1).all()
    assert np.linalg.eigvalsh(gram.astype(float)).min() > -1e-5


@pytest.fixture
def muddled():
    _, codes = simulate(species=3, specimens=12, sites=60, between=0.01, within=0.03)
    return gram_of(codes), np.array([0, 10, 24, 36]), np.random.default_rng(0).integers(1, 4, size=36)


@pytest.mark.parametrize("cost", [0.3, 10.0])
def test_margins_equal_those_of_scikit_learn(muddled, cost):
    from sklearn.svm import LinearSVC

    gram, starts, counts = muddled
    machines = Machines.fit(gram, starts, cost * counts, Job())
    margins = np.array([machines.margins(row) for row in gram])
    values, vectors = np.linalg.eigh(gram.astype(float))
    points, labels = vectors * np.sqrt(values.clip(0)), np.repeat(np.arange(3), np.diff(starts))
    for one, other in combinations(range(3), 2):
        rows = np.repeat(np.arange(36), counts * np.isin(labels, (one, other)))
        peer = LinearSVC(C=cost, loss="hinge", fit_intercept=False, tol=1e-6, max_iter=100_000, random_state=0)
        peer.fit(points[rows], labels[rows] == one)
        assert margins[:, one, other] == pytest.approx(peer.decision_function(points), abs=0.01)


def test_refitting_only_the_changed_machines_equals_fitting_all_again(muddled):
    gram, starts, counts = muddled
    machines = Machines.fit(gram, starts, 2.0 * counts, Job())
    for example in range(36):
        bounds = 2.0 * (counts - (np.arange(36) == example))
        own = int(np.searchsorted(starts, example, side="right")) - 1
        afresh = Machines.fit(gram, starts, bounds, Job()).margins(gram[example])
        assert machines.margins_without(gram[example], own, bounds, Job()) == pytest.approx(afresh, abs=0.01)
