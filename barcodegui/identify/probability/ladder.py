"""Each sample's probability, shared out over the tree of taxa.

A share at a genus stands for a species of it that the library lacks, one at a family for a missing genus, and so on.
The probability of a taxon is the sum of the shares within it, so it never falls from one rank to the next higher.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from barcodegui.core.arrays import Bools, Floats, Ints, greatest, ranges
from barcodegui.core.job import Job
from barcodegui.identify.calls import MissingShare, RankCall, ShareSource
from barcodegui.identify.constants import BASE_SHARE, CLOSE_RELATIVE, LEAST_DOUBT, MOST_HIGHER_SHARE, MOST_PROBABILITY
from barcodegui.identify.probability.cases import Sequences
from barcodegui.identify.probability.conditional_logit import probabilities
from barcodegui.identify.probability.higher_ranks import TaxonOdds, asked_ranks, ranks_above, taxon_odds
from barcodegui.identify.probability.shares import learnt_share, prior_log_odds
from barcodegui.library.specimens import Reference
from barcodegui.taxonomy.ranks import Rank


class Ladder:
    def __init__(self, reference: Reference, samples: int, sample: Ints, node: Ints, share: Floats) -> None:
        self._reference, self._samples = reference, samples
        self._sample, self._node, self._share = sample, node, share

    def add(self, sample: Ints, node: Ints, share: Floats) -> None:
        self._sample, self._node = np.concatenate([self._sample, sample]), np.concatenate([self._node, node])
        self._share = np.concatenate([self._share, share])

    def scale(self, factors: Floats) -> None:
        """Multiply all the probabilities of each sample."""
        self._share = self._share * factors[self._sample]

    def _unplaced(self) -> Floats:
        return np.maximum(0, 1 - np.bincount(self._sample, self._share, self._samples))

    def climb(self, sequences: Sequence[Sequences], counts: Floats, job: Job) -> list[MissingShare]:
        """Share out what is left at each rank in turn, and return the share of samples whose taxon is missing there.

        Where very little is left, most of it goes to the taxa of the sample's best match, with no search of relatives.
        A sample's sequences have equal say, and it counts as `counts` samples when those shares are learnt.
        """
        ranks, found = asked_ranks(self._reference), []
        if not ranks or not sequences:
            return []
        sure = self._unplaced() < LEAST_DOUBT
        owners, by_rank = self._candidates(sequences, ~sure, job)
        matches = np.where(sure, self._leading(self._sample, self._node, self._share)[0], -1)
        say = 1 / np.bincount(owners, minlength=self._samples)[owners]
        for (rank, nodes), odds in zip(ranks.items(), by_rank, strict=True):
            left = self._unplaced()[owners] * say
            known = np.log(np.bincount(odds.query, np.exp(odds.log_odds.clip(-50, 50)), len(owners)).clip(1e-300))
            # Good-Turing again: taxa of a single species show how often a new species brings a new taxon.
            sizes = np.bincount(nodes[nodes >= 0])
            expected = min(MOST_HIGHER_SHARE, BASE_SHARE + (sizes == 1).sum() / sizes.sum())
            share = learnt_share(known, left * counts[owners], expected, MOST_HIGHER_SHARE)
            chances = probabilities(odds.log_odds + prior_log_odds(share), odds.query)
            self.add(owners[odds.query], odds.node, chances * left[odds.query])
            holders = self._reference.ancestors(rank)[matches]
            close = np.flatnonzero(holders >= 0)
            self.add(close, holders[close], CLOSE_RELATIVE * self._unplaced()[close])
            overall = round(float(counts @ self._unplaced() / max(1, counts.sum())), 3)
            found.append(MissingShare(rank, overall, ShareSource.of(float(counts.sum()))))
        return found

    def _candidates(self, sequences: Sequence[Sequences], in_doubt: Bools, job: Job) -> tuple[Ints, list[TaxonOdds]]:
        """The sample of each sequence that is in doubt, and by rank the candidate taxa of those sequences."""
        owners, parts = np.empty(0, np.int64), defaultdict(list)
        for number, held in enumerate(sequences):
            step = job.part(number / len(sequences), (number + 1) / len(sequences))
            asked, queries = np.unique(held.queries[in_doubt[held.owners]], return_inverse=True)
            for level, odds in enumerate(taxon_odds(self._reference, held.search, asked, step)):
                starts = np.searchsorted(odds.query, np.arange(len(asked) + 1))
                entries, sequence = ranges(starts[queries], np.diff(starts)[queries])
                parts[level].append((sequence + len(owners), odds.node[entries], odds.log_odds[entries]))
            owners = np.concatenate([owners, held.owners[in_doubt[held.owners]]])
        return owners, [TaxonOdds(*map(np.concatenate, zip(*level, strict=True))) for level in parts.values()]

    def _totals(self, rank: Rank) -> tuple[Ints, Ints, Floats]:
        """The sample, node and probability of each taxon of this rank, by sample and then node."""
        size, nodes = len(self._reference.taxonomy), self._reference.taxonomy.ancestors(rank)[self._node]
        pairs, index = np.unique((self._sample * size + nodes)[nodes >= 0], return_inverse=True)
        totals = np.bincount(index, self._share[nodes >= 0], len(pairs)).astype(float)
        sample, node = np.divmod(pairs, size)
        return sample, node, totals

    def likeliest(self, samples: Ints) -> list[tuple[RankCall, ...]]:
        """For each of these samples, its likeliest taxon at each rank, highest first. Ask once the shares are final."""
        names = self._reference.taxonomy.names
        found: list[list[RankCall]] = [[] for _ in range(len(samples))]
        for rank, (nodes, totals) in self._likeliest.items():
            for own, node, total in zip(found, nodes[samples].tolist(), totals[samples].tolist(), strict=True):
                if node >= 0:
                    own.append(RankCall(rank, names[node], total))
        return list(map(tuple, found))

    @cached_property
    def _likeliest(self) -> dict[Rank, tuple[Ints, Floats]]:
        """By rank and sample, the node or -1, and its probability."""
        leading = {rank: self._leading(*self._totals(rank)) for rank in reversed(ranks_above(self._reference))}
        return {rank: (nodes, _stated(totals)) for rank, (nodes, totals) in leading.items()}

    def _leading(self, sample: Ints, node: Ints, share: Floats) -> tuple[Ints, Floats]:
        """By sample, the first node that has its greatest share, or -1; and that share."""
        most, nodes = greatest(sample, share, self._samples), np.full(self._samples, -1)
        best = np.flatnonzero(share == most[sample])
        held, first = np.unique(sample[best], return_index=True)
        nodes[held] = node[best[first]]
        return nodes, most

    def genera(self, sample: int) -> dict[int, float]:
        """The probability of each genus of one sample, by node."""
        samples, nodes, totals = self._genus_totals
        own = slice(*np.searchsorted(samples, [sample, sample + 1]))
        return dict(zip(nodes[own].tolist(), _stated(totals[own]).tolist(), strict=True))

    @cached_property
    def _genus_totals(self) -> tuple[Ints, Ints, Floats]:
        return self._totals(Rank.GENUS)


def _stated(totals: Floats) -> Floats:
    stated: Floats = np.minimum(totals, MOST_PROBABILITY).round(4)
    return stated
