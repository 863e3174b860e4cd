from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from barcodegui.core.alphabet import GAP, decode, encode_rows
from barcodegui.core.job import Job
from barcodegui.methods.base import Method
from barcodegui.methods.consensus import Consensus, base_counts, consensus
from tests.support import make_training, simulate

JOB = Job(threads=1)


def test_consensus_matches_a_naive_count():
    rows = ["".join(row) for row in np.random.default_rng(0).choice(list("AAACGT-N"), (6, 200))]
    expected = ""
    for column in zip(*rows, strict=True):
        counts = Counter(base for base in column if base in "ACGT")
        expected += next((base for base, count in counts.items() if 2 * count > counts.total()), "-")
    assert decode(consensus(base_counts(make_training(["a"] * 6, encode_rows(rows)), np.arange(6)))) == expected


def test_a_heterozygous_site_counts_half_for_each_base():
    training = make_training(["a"] * 2, encode_rows(["RR", "AY"]), diploid=True)
    assert decode(consensus(base_counts(training, np.arange(2)))) == "A-"


@pytest.mark.parametrize(
    ("changes", "rival", "doubt"),
    [(1, 20, ""), (7, 40, "3.5% away"), (1, 4, "b is also within 3%"), (2, 4, "2 species are equally near")],
)
def test_the_papers_doubt_rules(changes, rival, doubt):
    training = make_training(["a", "b"], encode_rows(["A" * 200, "C" * rival + "A" * (200 - rival)]))
    vote = Consensus().classify(training, encode_rows(["C" * changes + "A" * (200 - changes)]), JOB).votes[0]
    assert 0 in vote.first
    assert doubt in vote.doubt
    assert bool(doubt) == bool(vote.doubt)
    assert vote.values[0]["to consensus (%)"] == changes / 2


def test_all_tied_species_are_listed():
    training = make_training([f"s{i:02}" for i in range(30)], encode_rows(["ACGT" * 30] * 30))
    assert Consensus().classify(training, training.codes[:1], JOB).votes[0].tied == tuple(range(30))


def test_leave_one_out_equals_the_plain_loop():
    names, codes = simulate(5, 4, between=0.005, within=0.01)
    codes[::3, :150], names[-1] = GAP, "Aus zus"
    training, rows = replace(make_training(names, codes), owners=np.array([0, 0, *range(2, 20)])), np.arange(20)
    assert Consensus().leave_one_out(training, rows, JOB) == Method.leave_one_out(Consensus(), training, rows, JOB)
