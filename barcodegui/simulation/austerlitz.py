"""Austerlitz et al. 2009: species that split at once from one ancestor, with a barcode and nuclear loci."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from barcodegui.core.arrays import Codes
from barcodegui.core.errors import InputError
from barcodegui.core.parameters import parameter
from barcodegui.simulation.scenario import BARCODE, Scenario, draw_seed, evolve

FEMALES = 1000  # barcode copies in a species; a nuclear locus has four times as many
KAPPA = 18  # nine transitions to one transversion
MAX_BASES = 200_000_000


@dataclass(frozen=True)
class Austerlitz(Scenario):
    name = "austerlitz"
    title = "Austerlitz et al. 2009"
    summary = "Species of 1,000 females split at once from one ancestor. One new specimen of each is identified."

    species: int = parameter(2, "Species", "How many species split from the ancestor.", low=2, high=100)
    n: int = parameter(10, "Specimens per species", "The size of each species' library sample.", low=1, high=1000)
    theta: float = parameter(
        3.0,
        "θ",
        "The mean number of mutations between two sequences of one species, over the whole locus.",
        low=0.001,
        high=1000,
        unit="per locus",
    )
    time: int = parameter(
        500,
        "Time since the split",
        "Two barcodes of one species have their common ancestor 1,000 generations ago on average.",
        low=0,
        high=1_000_000,
        unit="generations",
    )
    nuclear_loci: int = parameter(
        0, "Nuclear loci", "Unlinked diploid loci besides the barcode, with the same θ.", low=0, high=20
    )
    sites: int = parameter(600, "Locus length", "The length of each locus.", low=50, high=20_000, unit="sites")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.theta > self.sites / 2:
            raise InputError(
                f"theta is per locus, and {self.theta:g} would saturate {self.sites} sites. "
                f"Give at most {self.sites / 2:g}, or more sites."
            )
        if self.theta * self.time / FEMALES > 10 * self.sites:
            raise InputError(
                f"At theta {self.theta:g} and time {self.time}, each of the {self.sites} sites would change over ten "
                "times between species, which could not be aligned. Lower theta or time."
            )
        if self.species * (self.n + 1) * (1 + 2 * self.nuclear_loci) * self.sites > MAX_BASES:
            raise InputError(
                f"One replicate would hold over {MAX_BASES:,} bases. Lower species, n, nuclear_loci or sites."
            )

    def sequences(self, rng: np.random.Generator) -> dict[str, Codes]:
        loci = {BARCODE: self._locus(1, FEMALES, rng)}
        for number in range(1, self.nuclear_loci + 1):
            loci[f"nuclear{number}"] = self._locus(2, 4 * FEMALES, rng)
        return loci

    def _locus(self, copies: int, size: int, rng: np.random.Generator) -> Codes:
        import msprime

        ancestry = msprime.sim_ancestry(
            [msprime.SampleSet((self.n + 1) * copies, population) for population in range(self.species)],
            demography=_radiation(self.species, self.time, size),
            ploidy=1,
            sequence_length=self.sites,
            random_seed=draw_seed(rng),
            record_provenance=False,
        )
        rate = self.theta / (2 * size * self.sites)  # θ = 2Nμ for N gene copies
        codes = evolve(ancestry, _k2p(), rate, np.full(4, 0.25), rng)
        return codes.reshape(self.species, self.n + 1, copies, self.sites)


@lru_cache(maxsize=8)
def _radiation(species: int, time: int, size: int) -> Any:
    import msprime

    demography = msprime.Demography.isolated_model([size] * species)
    for population in range(1, species):
        # msprime applies events at time 0 before it places the samples.
        demography.add_mass_migration(max(time, 1e-9), source=population, dest=0, proportion=1)
    return demography


@lru_cache(maxsize=1)
def _k2p() -> Any:
    import msprime

    return msprime.HKY(KAPPA)
