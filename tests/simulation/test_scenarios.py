"""The simulators against coalescent theory."""

import numpy as np
import pytest

from barcodegui.core.errors import InputError
from barcodegui.core.job import Job
from barcodegui.simulation.abdo_golding import FREQUENCIES, GROUPS, AbdoGolding
from barcodegui.simulation.austerlitz import Austerlitz
from barcodegui.simulation.registry import SCENARIOS, scenario_class
from barcodegui.simulation.scenario import BARCODE


def near(values, expected):
    """Within four standard errors, which must themselves be small."""
    error = np.std(values) / np.sqrt(len(values))
    return abs(np.mean(values) - expected) < 4 * error < 0.3 * expected


def test_austerlitz_diversity_divergence_and_transitions():
    scenario = Austerlitz(n=4, theta=6, time=2000, nuclear_loci=1, sites=5000)
    replicates = [scenario.sequences(Job(), number) for number in range(120)]
    for locus, size in ((BARCODE, 1000), ("nuclear1", 4000)):
        codes = np.array([replicate[locus] for replicate in replicates])
        assert near((codes[:, :, 0, 0] != codes[:, :, 1, -1]).sum(axis=2).ravel(), 6)
        assert near((codes[:, 0, 0, 0] != codes[:, 1, 0, 0]).sum(axis=1), 6 * (1 + 2000 / size))
        rows = codes.reshape(120, 2, -1, 5000)
        segregating = (rows != rows[:, :, :1]).any(axis=2).sum(axis=2).ravel()
        assert near(segregating, 6 * sum(1 / i for i in range(1, rows.shape[2])))
        pairs = (codes[:, 0, 0, 0] | codes[:, 1, 0, 0])[codes[:, 0, 0, 0] != codes[:, 1, 0, 0]]
        assert near(np.isin(pairs, [5, 10]), 0.9)


def test_abdo_golding_diversity_composition_and_guide_tree():
    rng = np.random.default_rng(2)
    codes = np.array([AbdoGolding(theta=0.005).sequences(Job(), number)[BARCODE][:, :, 0] for number in range(40)])
    assert near((codes[:, :, 0] != codes[:, :, 1]).mean(axis=2).ravel(), 0.005)
    assert [(codes == 1 << base).mean() for base in range(4)] == pytest.approx(FREQUENCIES, abs=0.01)
    pairs = (codes[:, :, 0] | codes[:, :, 1])[codes[:, :, 0] != codes[:, :, 1]]
    assert np.bincount(pairs).argsort()[-2:].tolist() == [5, 10]  # A-G, then C-T most of all
    tree = AbdoGolding(n=1, nu=0.01).ancestry(rng).first()
    ancestors = [tree.mrca(*tree.tree_sequence.samples()[2 * group : 2 * group + 2]) for group in range(GROUPS)]
    depths = [tree.time(tree.root) - tree.time(node) for node in ancestors]
    assert depths == pytest.approx([0.01 * sum(1 / k for k in range(2, GROUPS + 1))] * GROUPS)


@pytest.mark.parametrize("name", SCENARIOS)
def test_a_replicate_depends_on_the_seed_and_its_number(name):
    scenario = scenario_class(name)()
    first, again, second, other = (scenario.replicate(Job(s), number) for s, number in ((1, 0), (1, 0), (1, 1), (2, 0)))
    assert first.reference.checksum == again.reference.checksum
    assert len({one.reference.checksum for one in (first, second, other)}) == 3
    assert sorted(first.truth) == list(first.reference.species)
    assert (first.reference.sizes == scenario.n).all()


def test_another_locus_leaves_the_rest_as_they_were():
    fewer, more = (Austerlitz(nuclear_loci=loci).sequences(Job(), 30) for loci in (1, 2))
    assert all((more[name] == codes).all() for name, codes in fewer.items())
    assert (more["nuclear1"] != more["nuclear2"]).any()


def test_a_nuclear_locus_has_two_haplotypes_for_each_specimen():
    replicate = Austerlitz(species=30, n=2, time=0, nuclear_loci=1).replicate(Job())
    assert len(replicate.reference.species) == 30
    for specimens in (replicate.reference, replicate.samples):
        assert [(set(np.bincount(locus.owners)), locus.diploid) for locus in specimens.loci] == [
            ({1}, False),
            ({2}, True),
        ]


@pytest.mark.parametrize(
    ("model", "values", "cause"),
    [
        ("austerlitz", {"species": 1}, "species must be"),
        ("austerlitz", {"n": 0}, "n must be"),
        ("austerlitz", {"theta": 400}, "saturate"),
        ("austerlitz", {"theta": 30, "time": 1e6}, "over ten times"),
        ("austerlitz", {"species": 100, "n": 1000, "nuclear_loci": 5}, "would hold over"),
        ("austerlitz", {"nu": 1}, "no setting 'nu'"),
        ("abdo-golding", {"theta": 3}, "theta must be"),
        ("abdo-golding", {"nu": "nan"}, "nu must be"),
        ("wright", {}, "no model 'wright'"),
    ],
)
def test_impossible_settings_are_refused(model, values, cause):
    with pytest.raises(InputError, match=cause):
        scenario_class(model).from_values(values)
