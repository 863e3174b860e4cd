from collections import Counter

import numpy as np
import pytest

from barcodegui.core.distance import Metric, distance_matrix, distances_between
from barcodegui.core.job import Job
from barcodegui.library.neighbours import neighbourhoods
from barcodegui.library.within import intraspecific_threshold
from barcodegui.methods.base import Method
from barcodegui.methods.best_close_match import BestCloseMatch
from barcodegui.methods.ensemble import Ensemble
from barcodegui.methods.knn import NearestNeighbour
from barcodegui.methods.vote import majority
from tests.support import make_training, simulate


@pytest.fixture
def tangled():
    """More species share a haplotype than the first search keeps."""
    return make_training(*simulate(species=30, specimens=3, sites=120, between=0.004, within=0.004))


@pytest.mark.parametrize("k", [1, 2, 7, 100])
def test_all_equidistant_neighbours_vote(tangled, k):
    votes = NearestNeighbour(k=k).classify(tangled, tangled.codes, Job()).votes
    for vote, distances in zip(votes, distances_between(tangled.codes, tangled.codes), strict=True):
        counts = Counter(tangled.labels[distances <= np.sort(distances)[:k][-1]].tolist())
        assert vote.support == pytest.approx({label: count / counts.total() for label, count in counts.items()})
        assert set(vote.first) == {label for label, count in counts.items() if count == max(counts.values())}
    assert max(len(vote.support) for vote in votes) > 8


@pytest.mark.parametrize("method", [NearestNeighbour(), NearestNeighbour(k=3), BestCloseMatch(threshold=0.5)])
def test_the_shortcut_equals_the_plain_loop(tangled, method):
    rows = np.arange(len(tangled))
    assert method.leave_one_out(tangled, rows, Job()).votes == Method.leave_one_out(method, tangled, rows, Job()).votes


def test_a_tie_is_drawn_alike_however_far_a_longer_sample_pads_the_query():
    scores = dict.fromkeys(range(1000), 1)
    assert len({majority(scores, Job(), bytes([1, 2, 4, 8] + [0] * padding)).pick for padding in range(5)}) == 1


def test_ties_are_drawn_evenly_by_seed():
    training = make_training(["Aus bus", "Aus cus"], np.ones((2, 200), np.uint8))
    picks = [NearestNeighbour().classify(training, training.codes[:1], Job(seed)).votes[0].pick for seed in range(200)]
    assert 75 < sum(picks) < 125


def test_the_threshold_is_the_95th_percentile_within_species():
    training = make_training(*simulate(within=0.01))
    within = np.triu(training.labels[:, None] == training.labels, 1)
    expected = np.quantile(distance_matrix(training.codes)[within], 0.95, method="inverted_cdf")
    assert intraspecific_threshold(training, Metric(), Job()) == expected


def test_best_close_match_makes_no_pick_beyond_its_threshold():
    names, codes = simulate()
    vote = BestCloseMatch().classify(make_training(names[5:], codes[5:]), codes[:1], Job()).votes[0]
    assert (vote.pick, vote.doubt[:8]) == (-1, "No match")


def test_the_ensemble_says_who_disagrees():
    names, codes = simulate()
    outcome = Ensemble("knn,best-close-match").classify(make_training(names[5:], codes[5:]), codes[[0, 5]], Job())
    assert "no pick by best-close-match" in outcome.votes[0].doubt
    assert (outcome.votes[1].doubt, outcome.votes[1].note) == (
        "",
        f"The methods agree: {names[5]} by knn, best-close-match.",
    )


def test_the_ensemble_sides_with_the_method_that_does_better_on_the_library():
    """Both species have two distant haplotypes, which suits the nearest neighbour and not the consensus."""
    _, codes = simulate(species=4, specimens=1, between=0.1)
    training = make_training(["Aus aus"] * 8 + ["Aus bus"] * 8, codes.repeat([5, 3, 5, 3], axis=0))
    training.codes[5:8, :300], training.codes[13:, :300] = codes[2, :300], codes[0, :300]
    outcome = Ensemble("consensus,knn").classify(training, training.codes[5:6], Job())
    assert outcome.tables[0].rows == [("consensus", 61.76), ("knn", 97.06)]  # 10 and 16 of 16, with half a hit added
    assert outcome.votes[0].support == pytest.approx({0: 16.5 / 27, 1: 10.5 / 27})


def test_a_neighbourhood_reaches_other_species_and_omits_the_specimen_left_out():
    training = make_training(*simulate(species=3, specimens=60, within=0.01))
    rows = neighbourhoods(training, training.codes[:1], 10, Job(), skip=np.array([0]))[0]
    assert 0 not in rows
    assert set(training.labels[rows]) == {0, 1, 2}
    assert len(rows) < 40
