import numpy as np

from barcodegui.core.alphabet import decode, encode_rows
from barcodegui.core.distance import distance_matrix
from barcodegui.core.job import Job
from barcodegui.methods.learning.examples import Examples
from tests.support import make_training, simulate


def test_gaps_and_ambiguity_do_not_make_a_site_polymorphic_unless_it_is_heterozygous():
    codes = encode_rows(["AAAAA", "A-NRG"])
    assert Examples.of(make_training(["a", "b"], codes), Job()).sites.tolist() == [4]
    assert Examples.of(make_training(["a", "b"], codes, diploid=True), Job()).sites.tolist() == [3, 4]


def test_a_missing_base_comes_from_the_nearest_sequence_that_has_it():
    names, codes = simulate(within=0.03)
    codes[np.random.default_rng(0).random(codes.shape) < 0.3] = 0
    examples = Examples.of(make_training(names, codes), Job())
    distances = distance_matrix(codes)
    for row, completed in enumerate(examples.bases[examples.haplotype[examples.of_row]]):
        for base, column in zip(completed, codes.T[examples.sites], strict=True):
            donors = np.flatnonzero(column)
            nearest = donors[distances[row, donors] == distances[row, donors].min()]
            assert base in column[nearest]


def test_a_query_is_read_on_the_sites_of_each_nearest_species():
    library = encode_rows(["ACGTACGTAC", "ACGTAC----", "TTTTTTTTTT"])
    examples = Examples.of(make_training(list("abc"), library), Job())
    readings = examples.read(encode_rows(["ACGTACGTAC", "----------"]), Job())
    assert [decode(readings.bases[reading]) for reading in readings.of(0)] == ["ACGACGAC", "ACGAC---"]
    assert not readings.of(1)
