"""The ranks above species. Of a sample that is new at one rank, the next is asked: which taxon is it in, if any?"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from barcodegui.core.arrays import Floats, Ints, greatest
from barcodegui.core.job import Job
from barcodegui.identify import constants
from barcodegui.identify.constants import FITTED_SHARE, PRIOR_SPREAD, RANK_TRIALS, RELATIVES, TAXON_PRIOR_STRENGTH
from barcodegui.identify.probability import prior
from barcodegui.identify.probability.calibration import Search, remembered
from barcodegui.identify.probability.conditional_logit import Choices, Terms, Weights, fit, log_odds
from barcodegui.identify.probability.shares import prior_log_odds
from barcodegui.identify.probability.trials import balanced, cut_fragments
from barcodegui.library.neighbours import locus_training
from barcodegui.library.relatives import Kinship, Relatives
from barcodegui.library.signatures import Characters
from barcodegui.library.specimens import Locus, Reference
from barcodegui.library.training import Training
from barcodegui.taxonomy.ranks import MAIN_RANKS, Rank

CANDIDATES = 4  # taxa that are weighed at each rank
LEAST_TAXA = 3  # with fewer, a trial that hides one leaves the other without a rival
_FLOOR = 0.01  # added to a dissimilarity, so that it has a logarithm
_MOST_DISSIMILAR = 1.5
_CLEAR_LEAD, _CLEAR_FIT = 0.3, 0.1  # a greater lead says no more
_REACH_STEEPNESS, _WITHIN_REACH = 8.0, 4.0  # in log odds
_REACHES = {
    Rank.SPECIES: constants.LEAST_REACH,
    Rank.GENUS: constants.GENUS_REACH,
    Rank.FAMILY: constants.FAMILY_REACH,
    Rank.ORDER: constants.ORDER_REACH,
}


@dataclass(frozen=True, eq=False)
class TaxonOdds:
    """The candidate taxa of some queries at one rank, with log odds against a missing taxon at an even share."""

    query: Ints
    node: Ints
    log_odds: Floats


class Hidden(NamedTuple):
    """What each trial takes out of the library: one group of the species of its own taxon."""

    groups: Ints  # by species
    group: Ints  # by trial
    size: Ints
    taxon: Ints


def ranks_above(reference: Reference) -> dict[Rank, Ints]:
    """For each rank that the library has above its own, lowest first, the taxon of each species or -1."""

    def find() -> dict[Rank, Ints]:
        above = (rank for rank in reversed(Rank) if rank.depth < reference.rank.depth)
        nodes = {rank: reference.ancestors(rank)[reference.species_nodes] for rank in above}
        return {rank: found for rank, found in nodes.items() if (found >= 0).any()}

    return reference.derived("ranks above", find)


def asked_ranks(reference: Reference) -> dict[Rank, Ints]:
    """Libraries name tribes and subfamilies too patchily for trials. Those get the probabilities of their genera."""
    return {rank: nodes for rank, nodes in ranks_above(reference).items() if rank in MAIN_RANKS}


def taxon_odds(reference: Reference, search: Search, asked: Ints, job: Job) -> list[TaxonOdds]:
    """For each of `asked_ranks`, the candidates of these queries, which they count from 0."""
    kinship, queries = Kinship.of(search.training, job.part(0, 0.1)), search.queries[asked]
    ranks = list(asked_ranks(reference).items())
    taxa = [nodes[kinship.species] for _, nodes in ranks]
    (relatives,) = kinship.nearest(queries, RELATIVES, job.part(0.1, 0.6), taxa)
    fragment, characters = search.fragment[asked], Characters.of(queries, search.training.aligned)
    kinds = np.unique(fragment).tolist()
    learnt = {kind: calibrate_ranks(reference, search.locus, kind, job.part(0.6, 0.8)) for kind in kinds}
    distance = search.scores.matches.nth(search.scores.matches.distance, 0, 1.0)[asked]
    furthest = max(constants.LEAST_REACH, constants.REACH_BEYOND_LIBRARY * search.calibration.isolation)

    def at_rank(level: int) -> TaxonOdds:
        rank, nodes = ranks[level]
        step = job.part(0.8, 1).part(level / len(ranks), (level + 1) / len(ranks))
        query, node, terms = _candidates(kinship, nodes, relatives, level, characters, step)
        odds, sizes = np.zeros(len(query)), _species_in(nodes[kinship.species])
        for kind, weights in learnt.items():
            odds += (fragment[query] == kind) * (log_odds(terms, weights[level]) - prior_log_odds(FITTED_SHARE))
        # No trial shows where a taxon ends if the library holds little else, so distance alone must limit it.
        reach = min(_REACHES.get(rank, constants.HIGHER_REACH), furthest)
        limit = _REACH_STEEPNESS * np.log(reach / np.maximum(distance[query], _FLOOR))
        if np.count_nonzero(sizes) < LEAST_TAXA:
            odds = np.minimum(limit, np.where(np.count_nonzero(sizes) == 1, _WITHIN_REACH, odds))
        elif rank.depth >= Rank.FAMILY.depth:
            odds = np.where(2 * sizes[node] > sizes.sum(), np.minimum(limit, odds), odds)
        return TaxonOdds(query, node, odds)

    return [at_rank(level) for level in range(len(ranks))]


def rank_choices(reference: Reference, training: Training, fragments: bool, job: Job) -> list[Choices]:
    """For each of `asked_ranks`, trials with the taxon of the rank below hidden, and with that of this rank hidden."""
    kinship, ranks = Kinship.of(training, job.part(0, 0)), list(asked_ranks(reference).values())
    levels = [np.arange(len(kinship.species))]
    for nodes in ranks:
        own = nodes[kinship.species]  # A species that skips this rank stays in its group of the rank below.
        levels.append(np.unique(np.where(own >= 0, own, -1 - levels[-1]), return_inverse=True)[1])
    groups, members = np.array(levels), np.array([np.bincount(level)[level] for level in levels])
    tried, chance = _draw_species(members[:4], RANK_TRIALS // (2 if fragments else 1))
    codes = cut_fragments(kinship.codes[tried], training.aligned) if fragments else kinship.codes[tried]
    lists = kinship.nearest(
        codes, RELATIVES, job.part(0, 0.7), [nodes[kinship.species] for nodes in ranks], groups, tried
    )
    characters = Characters.of(codes, training.aligned)

    def at_rank(level: int) -> Choices:
        nodes, (below, whole) = ranks[level], members[level : level + 2, tried]
        truth = nodes[kinship.species[tried]]
        usable = (truth >= 0) & (np.count_nonzero(_species_in(nodes[kinship.species])) >= LEAST_TAXA)
        # A large hidden taxon counts for more, but far less than in proportion: what libraries lack is mostly small.
        present, missing = usable * (whole > below) / below**0.5, usable / whole**0.75
        weights = balanced(np.concatenate([present / chance, missing / chance]), np.arange(2 * len(tried)) < len(tried))
        hidden, parts = Hidden(groups[level], groups[level, tried], below, truth), []
        for relatives, part in zip(lists[level : level + 2], np.split(weights, 2), strict=True):
            query, node, terms = _candidates(kinship, nodes, relatives, level, characters, job.inner(), hidden)
            parts.append(Choices(terms, query, node == truth[query], part))
        # A taxon that is not among the candidates is as good as missing, or the share learnt later would run high.
        both = Choices.joined(parts)
        return replace(both, weights=balanced(both.weights, np.bincount(both.trial, both.right, len(weights)) > 0))

    return job.part(0.7, 1).map(at_rank, range(len(ranks)))


def calibrate_ranks(reference: Reference, locus: Locus, fragments: bool, job: Job) -> Sequence[Weights]:
    def learn() -> list[Weights]:
        by_rank = rank_choices(reference, locus_training(reference, locus), fragments, job)
        return [fit(choices, prior.TAXON, TAXON_PRIOR_STRENGTH, PRIOR_SPREAD) for choices in by_rank]

    weights: Sequence[Weights] = remembered(reference, locus, ("ranks", fragments), learn)
    return weights


def _draw_species(members: Ints, most: int) -> tuple[Ints, Floats]:
    """Some species, those of small taxa more often, and the chance with which each was drawn."""
    shares = (1 / members / (1 / members).sum(axis=1, keepdims=True)).mean(axis=0)
    chance = np.minimum(1, most * shares) if len(shares) > most else np.ones(len(shares))
    tried = np.flatnonzero(np.random.default_rng(0).random(len(shares)) < chance)
    return tried, chance[tried]


def _species_in(nodes: Ints) -> Ints:
    return np.bincount(nodes[nodes >= 0])


def _candidates(
    kinship: Kinship,
    nodes: Ints,
    relatives: Relatives,
    level: int,
    characters: Characters,
    job: Job,
    hidden: Hidden | None = None,
) -> tuple[Ints, Ints, Terms]:
    """The first few taxa among each query's relatives: the query, node and terms of each."""
    species = np.column_stack([relatives.species, relatives.outsiders[:, level]])
    dissimilarity = np.column_stack([relatives.dissimilarity, relatives.outsider_dissimilarity[:, level]])
    taxa, rows = np.append(nodes, -1)[species], np.arange(len(species))
    logs, listed = np.log(np.minimum(dissimilarity, _MOST_DISSIMILAR) + _FLOOR), species >= 0
    listed[:, -1] = False  # The outsider has no vote.
    furthest = logs[rows, np.maximum(listed.sum(axis=1) - 1, 0)]
    votes = listed / np.arange(1, taxa.shape[1] + 1)
    votes /= np.maximum(votes.sum(axis=1, keepdims=True), 1)
    waiting, columns = taxa >= 0, []
    for _ in range(CANDIDATES):
        first = waiting.argmax(axis=1)
        node = np.where(waiting[rows, first], taxa[rows, first], -1)
        members = waiting & (taxa == node[:, np.newaxis])
        columns.append((node, np.where(node >= 0, logs[rows, first], furthest), (votes * members).sum(axis=1)))
        waiting &= ~members
    node, best, share = (np.stack(column, axis=1) for column in zip(*columns, strict=True))
    query, slot = np.nonzero(node >= 0)
    lead = (best[:, 1] - best[:, 0])[query] * (slot == 0)
    node, best, share, of_species = node[query, slot], best[query, slot], share[query, slot], nodes[kinship.species]
    size, groups, left_out = _species_in(of_species)[node], of_species, np.full(len(node), -1)
    if hidden:
        own = node == hidden.taxon[query]
        size, groups, left_out = size - own * hidden.size[query], hidden.groups, np.where(own, hidden.group[query], -1)
    fits = kinship.signatures.fits(characters, query, node, of_species, groups, left_out, job)
    terms = {
        "constant": np.ones(len(node)),
        "dissimilarity": -best,
        "lead over the next taxon": np.minimum(lead / _CLEAR_LEAD, 1),
        "lead over distant relatives": furthest[query] - best,
        "share of the relatives": share,
        "some of the relatives": np.log(share + 0.03),
        "better fit than the next taxon": np.clip(_lead(fits, query, len(rows)) / _CLEAR_FIT, -1, 1),
        "species in the taxon": np.log(np.maximum(size, 1)),
    }
    return query, node, terms


def _lead(values: Floats, query: Ints, queries: int) -> Floats:
    """Each value less the greatest other one of its query, or less 0 if there is none."""
    most = greatest(query, values, queries)[query]
    first = values == most
    second = np.nan_to_num(greatest(query[~first], values[~first], queries), neginf=0)[query]
    return values - np.where(first & (np.bincount(query, first)[query] == 1), second, most)
