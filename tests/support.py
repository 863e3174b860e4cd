"""Small libraries for tests, made without the readers or the aligner."""

import gzip
from dataclasses import replace
from pathlib import Path

import numpy as np

from barcodegui.core.alignment import Alignment
from barcodegui.core.alphabet import encode_rows
from barcodegui.library.specimens import Locus, Reference, Samples
from barcodegui.library.training import Training
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon

SHARED = Path(__file__).resolve().parents[2] / "shared"


def read_plain(path):
    """Ids, names and padded codes of a FASTA file with one-line sequences under `>id|name`."""
    lines = (gzip.open if path.suffix == ".gz" else open)(path, "rt").read().splitlines()
    ids, names = zip(*(line[1:].split("|") for line in lines[::2]), strict=True)
    return ids, names, encode_rows(lines[1::2])


def mutate(codes, rate, rng):
    """A copy in which about `rate` of the sites have changed."""
    bases = np.log2(codes).astype(int) ^ rng.choice([2, 2, 2, 2, 1, 3], codes.shape)
    return np.where(rng.random(codes.shape) < rate, 1 << bases, codes).astype(np.uint8)


def simulate(species=6, specimens=5, sites=400, between=0.05, within=0.004, seed=0):
    """Names and codes of well-separated species, species by species."""
    rng = np.random.default_rng(seed)
    root = (1 << rng.integers(4, size=sites)).astype(np.uint8)
    ancestors = mutate(np.tile(root, (species, 1)), between, rng)
    epithets = [f"{chr(97 + s // 26)}{chr(97 + s % 26)}us" for s in range(species)]
    names = [f"Aus {epithet}" for epithet in epithets for _ in range(specimens)]
    return names, mutate(np.repeat(ancestors, specimens, axis=0), within, rng)


def make_training(names, codes, **options):
    species, labels = np.unique(names, return_inverse=True)
    ids = tuple(f"r{row}" for row in range(len(codes)))
    return Training(codes, labels, np.arange(len(codes)), tuple(species.tolist()), ids, **options)


def make_reference(names, codes, ids=None):
    ids = tuple(ids or (f"r{row}" for row in range(len(codes))))
    taxa = tuple(Taxon(name, name.partition(" ")[0], name) for name in names)
    return Reference(ids, taxa, ({},) * len(ids), (Locus("COI", Alignment(ids, codes), np.arange(len(ids))),))


def make_samples(codes):
    ids = tuple(f"q{row}" for row in range(len(codes)))
    locus = Locus("COI", Alignment(ids, codes), np.arange(len(ids)))
    return Samples(ids, (NO_TAXON,) * len(ids), ({},) * len(ids), (locus,))


def with_curation(project, amendments):
    return replace(project, library=project.library.amended(amendments))
