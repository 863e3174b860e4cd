"""From a method's vote and the probabilities to what may go on the label."""

import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from barcodegui.core.parameters import Settings, parameter
from barcodegui.core.table import Cell
from barcodegui.core.values import value
from barcodegui.identify import reasons
from barcodegui.identify.calls import Call, Candidate, Decider, LocusCall, Verdict
from barcodegui.identify.constants import (
    CONFLICT_GAP,
    DECIDING_ODDS,
    EXCLUDED_BY_LOCUS,
    FAR_BEHIND,
    LIKELY_RIVAL,
    MOST_ON_LABEL,
    MOST_PROBABILITY,
    NO_PICK_FROM,
    SAFE_TAXON,
    SERIOUS_RIVAL,
    SURE_LOCUS,
    UNKNOWN_FROM,
)
from barcodegui.identify.listed import Listed
from barcodegui.identify.probability.species import LocusHits, SpeciesProbabilities
from barcodegui.identify.probability.unnamed import speaks_against
from barcodegui.library.specimens import Flag, FlagKind, Reference
from barcodegui.library.training import Training
from barcodegui.methods.vote import Vote
from barcodegui.taxonomy.identification import NO_IDENTIFICATION, Identification, Qualifier
from barcodegui.taxonomy.ranks import Rank

# These choose what is shown, and decide nothing.
LEAST_CANDIDATES, MOST_CANDIDATES = 3, 12  # beyond those that the barcode cannot tell from the pick
LEAST_PROBABILITY, LEAST_SUPPORT = 0.01, 0.05  # of a species worth listing
LIKELY_GENUS = 0.5  # the probability from which its listed species are named as possibilities
CLOSE_RIVAL, CONSPECIFIC = 0.03, 0.01  # distances

_NO_VALUES: Mapping[str, Cell] = {}

# These concern one read alone. A chimera or a mixture shows two species in the tube, which puts every locus in doubt.
POOR_READ = frozenset(
    {FlagKind.SHORT, FlagKind.AMBIGUOUS, FlagKind.STOP_CODON, FlagKind.FRAMESHIFT, FlagKind.PSEUDOGENE}
)


@dataclass(frozen=True)
class Policy(Settings):
    """How probabilities become verdicts."""

    confidence: float = parameter(
        0.84,
        "Confident from",
        "The least probability at which a name is called confident. Raise it for fewer wrong names and more review.",
        low=0.5,
        high=0.999,
    )
    missing_share: float = parameter(
        0.0,
        "Share of missing species (0 estimates it)",
        "The share of samples that you expect to be of species that the library lacks, such as 0.2. "
        "0 learns it from the samples, and from the library where they are few.",
        low=0,
        high=0.95,
    )


@value
class Label:
    named: Identification = NO_IDENTIFICATION
    probability: float | None = None


@value
class Ruling:
    verdict: Verdict
    label: Label
    reason: str
    group: Sequence[int] = ()  # the species between which the call does not choose
    decided_by: tuple[Decider, ...] = ()
    overruled: int | None = None  # the rival that they decided against


@dataclass(frozen=True)
class Judge:
    reference: Reference
    policy: Policy
    spread: Callable[[Training, int], float]  # the greatest distance within a species, or NaN
    listed: Listed | None = None

    def call(
        self,
        query: str,
        vote: Vote,
        by_locus: Mapping[str, Vote],
        chances: SpeciesProbabilities,
        flags: tuple[Flag, ...],
    ) -> Call:
        if not chances.hits:
            return self._without_match(query, chances, flags)
        names, nearest = self.reference.species, chances.hits[0].nearest
        vote, told = _settled(vote, chances), chances.deciding_locus_first()
        faults = [flag for flag in flags if flag.doubts] if flags else ()
        vetoes = [flag for flag in faults if not self._is_outweighed(flag, faults, chances, vote.pick)] if flags else ()
        loci = self._loci(vote, by_locus, told) if len(self.reference.loci) > 1 else ()
        ruling = self._rule(vote, told, loci, _method_doubt(vote, by_locus), bool(vetoes))
        reason = ruling.reason
        if chimeras := flags and [flag for flag in flags if flag.kind is FlagKind.CHIMERA]:
            ruling, reason = self._between_parents(chimeras[0]), ""
        elif loci and not any(one.conflict for one in loci) and (locus := told.hits[0].training.locus):
            reason += f" The distances are those at {locus.name}."
        unsequenced = self._unsequenced(chances) if self.listed else ()
        if unsequenced and ruling.verdict is not Verdict.CONFIDENT:
            reason += reasons.unsequenced(unsequenced)
        listed = _listed_species(vote, chances, ruling.group)
        candidates = self._candidates(listed, vote, chances)
        return Call(
            query,
            ruling.verdict,
            " ".join([reason, *(flag.text for flag in faults)]).strip() if faults else reason,
            named=ruling.label.named,
            identification_probability=None if vetoes and _doubts_the_read(vetoes) else ruling.label.probability,
            ranks=chances.ranks,
            species=names[vote.pick] if vote.pick >= 0 else "",
            probability=candidates[0].probability if vote.pick >= 0 else 0.0,
            nearest=self.reference.ids[nearest.specimen],
            distance=nearest.distance,
            overlap=nearest.overlap,
            candidates=candidates,
            tied=tuple([names[species] for species in vote.tied]) if vote.tied else (),
            loci=loci,
            flags=flags,
            method_note=vote.note,
            method_doubt=vote.doubt,
            on_neighbourhood=vote.on_neighbourhood,
            decided_by=ruling.decided_by,
            references=self._further_references(told, ruling.overruled, listed),
            unsequenced=unsequenced,
        )

    def _is_outweighed(self, flag: Flag, faults: Sequence[Flag], chances: SpeciesProbabilities, pick: int) -> bool:
        """A poor read of one locus does not veto a name that a sound read of another gives by itself."""
        if flag.kind not in POOR_READ or not flag.locus:
            return False
        faulty = {fault.locus for fault in faults}
        sound = (seen for seen in chances.hits if seen.locus_name not in faulty)
        return any(seen.support(pick) >= self.policy.confidence for seen in sound)

    def _between_parents(self, chimera: Flag) -> Ruling:
        """A chimera is far from both parents, yet no new species. Nothing tells which of them is the specimen."""
        reference = self.reference
        parents = [int(reference.labels[reference.positions[specimen]]) for specimen in chimera.references]
        return Ruling(Verdict.DOUBTFUL, Label(reference.identification(parents)), "", parents)

    def _without_match(self, query: str, chances: SpeciesProbabilities, flags: tuple[Flag, ...]) -> Call:
        if chances.unalignable and not any(flag.doubts for flag in flags):
            label = self._safe_taxon(chances)
            return Call(
                query,
                Verdict.UNKNOWN,
                reasons.UNALIGNABLE,
                named=label.named,
                identification_probability=label.probability,
                ranks=chances.ranks,
                probability=0.0,
                flags=flags,
            )
        causes = [flag.text for flag in flags if flag.severe] or [flag.text for flag in flags]
        return Call(query, Verdict.UNUSABLE, " ".join(causes) or reasons.NO_OVERLAP, flags=flags)

    def _rule(
        self, vote: Vote, chances: SpeciesProbabilities, loci: tuple[LocusCall, ...], doubt: str, faulty: bool
    ) -> Ruling:
        reference, pick = self.reference, vote.pick
        subject = pick if pick >= 0 else next(iter(chances.species))
        if loci and any(locus.conflict for locus in loci):
            others = (reference.species_numbers[locus.species] for locus in loci if locus.conflict)
            group = list(dict.fromkeys([subject, *others]))
            return Ruling(Verdict.DOUBTFUL, self._one_of(chances, group), reasons.loci_disagree(loci), group)
        if chances.missing > UNKNOWN_FROM and not self._has_exact_match(chances):
            reason = self._why_unsure(chances, chances.nearest_species, not faulty)
            return Ruling(Verdict.UNKNOWN, self._safe_taxon(chances), f"{reasons.NOT_IN_LIBRARY} {reason}")
        group = _rivals(vote, chances, subject)
        if len(group) > 1:
            reason = reasons.rivalry(reference, chances, group, bool(vote.tied)) + reasons.asides(
                reference, chances, None
            )
            return Ruling(Verdict.DOUBTFUL, self._one_of(chances, group), reason, group)
        probability = _probability(chances, [subject])
        outdone = any(speaks_against(reference, seen, subject) for seen in chances.hits)
        if pick >= 0 and probability >= self.policy.confidence and not (doubt or faulty or outdone):
            rival, deciders = self._deciders(chances, pick)
            reason = reasons.clear_lead(reference, chances, pick)
            reason += reasons.what_decided(reference, chances, pick, rival, deciders) if deciders else ""
            label = Label(reference.identification([pick]), probability)
            return Ruling(Verdict.CONFIDENT, label, reason, decided_by=deciders, overruled=rival)
        opening = doubt or ("" if pick >= 0 else "The method makes no pick.")
        reason = f"{opening} {self._why_unsure(chances, subject, not (opening or faulty))}".strip()
        return Ruling(
            Verdict.DOUBTFUL, Label(reference.identification([subject], Qualifier.COMPARE), probability), reason
        )

    @staticmethod
    def _has_exact_match(chances: SpeciesProbabilities) -> bool:
        """A sample whose very barcode is in the library is not said to be missing, however many species share it."""
        return all(seen.first.distance == 0 for seen in chances.hits) and not chances.hits[0].outlier

    def _safe_taxon(self, chances: SpeciesProbabilities) -> Label:
        """The lowest taxon above the species that is likely enough."""
        for step in reversed(chances.ranks):
            if step.probability >= SAFE_TAXON:
                return Label(self._within(step.rank, step.name), step.probability)
        return Label()

    def _within(self, rank: Rank, name: str) -> Identification:
        taxonomy = self.reference.taxonomy
        return self.reference.derived(
            ("within", rank, name), lambda: Identification.within(taxonomy.taxon(taxonomy.node(rank, name)), rank)
        )

    def _one_of(self, chances: SpeciesProbabilities, group: Sequence[int]) -> Label:
        """A few species are listed. For many, it is the lowest safe taxon that holds them, or else their genera."""
        reference = self.reference
        if len(group) <= MOST_ON_LABEL:
            return Label(reference.identification(group), _probability(chances, group))
        taxonomy, nodes = reference.taxonomy, reference.species_nodes[list(group)]
        for step in reversed(chances.ranks):
            holders = set(reference.ancestors(step.rank)[nodes].tolist())
            if step.probability >= SAFE_TAXON and holders == {taxonomy.node(step.rank, step.name)}:
                return Label(self._within(step.rank, step.name), step.probability)
        if (safe := self._safe_taxon(chances)).named or reference.rank is Rank.GENUS:
            return safe
        genera, known = set(reference.ancestors(Rank.GENUS)[nodes].tolist()), chances.genera()
        if len(genera) > MOST_ON_LABEL or min(genera) < 0:
            return Label()
        probability = round(min(MOST_PROBABILITY, sum(known.get(node, 0.0) for node in genera)), 4)
        return Label(Identification.of(map(taxonomy.taxon, genera), Qualifier.UNNAMED), probability)

    def _deciders(self, chances: SpeciesProbabilities, pick: int) -> tuple[int | None, tuple[Decider, ...]]:
        """The pick's strongest rival by the barcode, and the other evidence without which it would be in doubt."""
        if (before := chances.by_barcode) is None:
            return None, ()
        rival, as_near = (
            max((s for s in before if s != pick), key=before.__getitem__, default=None),
            chances.as_near_as(pick),
        )

        def is_enough(evidence: Mapping[int, float]) -> bool:
            tied = any(not _overruled(before, evidence, pick, other) for other in as_near)
            return evidence[pick] >= self.policy.confidence and not tied

        if is_enough(before):
            return None, ()
        if rival is not None and rival not in as_near and before[rival] < LEAST_SUPPORT:
            rival = None
        if chances.by_place is not None and is_enough(chances.by_place):
            return rival, (Decider(chances.place.value),)
        unlisted = self.listed is not None and rival is not None and not self.listed.species[rival]
        return rival if unlisted else None, (Decider.CHECKLIST,)

    def _unsequenced(self, chances: SpeciesProbabilities) -> tuple[str, ...]:
        genus = next((step for step in chances.ranks if step.rank is Rank.GENUS), None)
        if self.listed is None or genus is None or genus.probability < LIKELY_GENUS:
            return ()
        return self.listed.lacking.get(genus.name, ())

    def _why_unsure(self, chances: SpeciesProbabilities, species: int, only_cause: bool) -> str:
        seen, distance = chances.hits[0], chances.distance(species)
        spread = self.spread(seen.training, species)
        rival = seen.rival_of(species)
        is_close = rival is not None and seen.matches[rival].distance < CLOSE_RIVAL
        asides = reasons.asides(self.reference, chances, rival if is_close else None)
        if self.listed and not self.listed.species[species]:
            asides += f" {self.reference.species[species]} is not on the checklist."
        if only_cause and not asides and distance is not None and distance <= max(CONSPECIFIC, spread):
            asides = reasons.AS_NEAR_A_RELATIVE
        return reasons.against_own_kind(self.reference, chances, species, spread) + asides

    def _loci(self, vote: Vote, by_locus: Mapping[str, Vote], chances: SpeciesProbabilities) -> tuple[LocusCall, ...]:
        calls, pick = [], vote.pick
        sure_of_pick = any(pick in seen.matches and _is_plain_match(seen, pick) for seen in chances.hits)
        likely = chances.species.get(pick, 0.0) >= self.policy.confidence
        for name, own in by_locus.items():
            held = [seen for seen in chances.hits if seen.locus_name == name]
            others = [_instead_of(seen, pick, likely) for seen in held] if sure_of_pick or likely else []
            conflict = len(by_locus) > 1 and min(others, default=-1) >= 0
            shown = others[0] if conflict else pick if pick in own.first else own.pick
            distance = min((seen.matches[shown].distance for seen in held if shown in seen.matches), default=None)
            calls.append(
                LocusCall(
                    locus=name,
                    species=self.reference.species[shown] if shown >= 0 else "",
                    distance=distance,
                    conflict=conflict,
                    deciding=name == chances.hits[0].locus_name,
                )
            )
        return tuple(calls)

    def _further_references(
        self, told: SpeciesProbabilities, overruled: int | None, listed: Collection[int]
    ) -> tuple[str, ...]:
        """A reason may also name the two nearest species, an overruled rival, and a nearer unnamed record."""
        ids, further = self.reference.ids, []
        for species in (*islice(told.hits[0].matches, 2), overruled):
            if species is not None and species not in listed and (match := told.match(species)):
                further.append(ids[match.specimen])
        for seen in told.hits:
            if seen.unnamed:
                further.append(ids[seen.unnamed.specimen])
        return tuple(further)

    def _candidates(self, listed: Collection[int], vote: Vote, chances: SpeciesProbabilities) -> tuple[Candidate, ...]:
        names, ids, sizes, candidates = self.reference.species, self.reference.ids, self.reference.sizes, []
        for species in listed:
            probability = _stated(chances.species.get(species, 0.0), chances.sites)
            support, values = vote.support.get(species, 0.0), vote.values.get(species, _NO_VALUES)
            match, away = chances.match(species), chances.range_km.get(species, math.nan)
            distance, nearest = (match.distance, ids[match.specimen]) if match else (None, "")
            specimens, range_km = sizes.item(species), None if math.isnan(away) else round(away, 1)
            on_checklist = bool(self.listed.species[species]) if self.listed else None
            candidates.append(
                Candidate(
                    names[species], probability, support, distance, nearest, specimens, values, range_km, on_checklist
                )
            )
        return tuple(candidates)


def _listed_species(vote: Vote, chances: SpeciesProbabilities, group: Sequence[int]) -> Collection[int]:
    """The pick, the likely species by their probability, and then the nearest others by their distance."""
    others = []
    for species, probability in islice(chances.species.items(), MOST_CANDIDATES):
        if probability < LEAST_PROBABILITY:
            break
        others.append(species)
    if group or vote.tied or vote.support.keys() - {vote.pick}:
        backed = [species for species, share in vote.support.items() if share >= LEAST_SUPPORT]
        others += [*group, *vote.tied[:MOST_CANDIDATES], *backed]
        others.sort(key=lambda species: -chances.species.get(species, 0.0))
    listed = dict.fromkeys([vote.pick, *others] if vote.pick >= 0 else others)
    for species in chances.hits[0].matches:
        if len(listed) >= LEAST_CANDIDATES:
            break
        listed[species] = None
    return listed


def _probability(chances: SpeciesProbabilities, species: Sequence[int]) -> float:
    """That the sample is one of these. Nothing is ever certain, and a match over few sites least of all."""
    return _stated(sum([chances.species.get(one, 0.0) for one in species]), chances.sites)


def _stated(probability: float, sites: int) -> float:
    """With four decimals, or two figures, since one of thousands of species on a barcode is not impossible."""
    if probability < 1e-6:
        return 0.0
    scale = 10_000 if probability >= 0.001 else 10 ** (1 - math.floor(math.log10(probability)))
    return round(min(MOST_PROBABILITY, 1 - 0.5 / sites, probability) * scale) / scale


def _settled(vote: Vote, chances: SpeciesProbabilities) -> Vote:
    """The vote, with the likeliest species as its pick if the method ties, or if place or checklist settle a split."""
    if chances.hits[0].far and all(seen.far and seen.first.distance > NO_PICK_FROM for seen in chances.hits):
        return replace(vote, pick=-1, tied=())
    options = vote.tied
    if chances.by_barcode is not None and vote.pick >= 0:
        before, after = chances.by_barcode, chances.species
        options = (*vote.first, *(other for other in vote.support if _overruled(before, after, other, vote.pick)))
    if len(options) < 2:
        return vote
    pick = max(options, key=lambda species: (chances.species.get(species, 0.0), species == vote.pick))
    tied = vote.tied if pick in vote.tied else ()
    # Species that were sequenced at different loci tie in the vote, even where only one of them is near.
    if tied and len(chances.hits) > 1:
        least = SERIOUS_RIVAL * chances.species.get(pick, 0.0)
        tied = tuple(species for species in tied if chances.species.get(species, 0.0) >= least)
    return replace(vote, pick=pick, tied=tied if len(tied) > 1 else ())


def _overruled(before: Mapping[int, float], after: Mapping[int, float], pick: int, rival: int) -> bool:
    """Whether evidence other than the barcode has shifted the odds clearly from the rival to the pick."""
    return after.get(pick, 0.0) * before.get(rival, 0.0) > DECIDING_ODDS * after.get(rival, 0.0) * before.get(pick, 0.0)


def _rivals(vote: Vote, chances: SpeciesProbabilities, pick: int) -> list[int]:
    """The pick and the species that cannot be told from it, the likeliest first."""
    found, before = chances.species, chances.by_barcode
    alike = [*vote.tied, *chances.as_near_as(pick)]
    if before is not None:
        alike = [other for other in alike if not _overruled(before, found, pick, other)]
    least = max(LIKELY_RIVAL, SERIOUS_RIVAL * found.get(pick, 0.0))
    group = {pick, *alike}
    for species, probability in islice(found.items(), MOST_CANDIDATES):
        if probability < least:
            break
        group.add(species)
    return sorted(group, key=lambda species: (-found.get(species, 0.0), species)) if len(group) > 1 else [pick]


def _doubts_the_read(faults: Sequence[Flag]) -> bool:
    """The probabilities take the sequence for the specimen's own barcode, so a label has none where that is doubted.

    They do allow for a sample that is far from everything, and for an odd reference.
    """
    return any(flag.kind not in (FlagKind.CONTAMINATION, FlagKind.ODD_REFERENCE) for flag in faults)


def _method_doubt(vote: Vote, by_locus: Mapping[str, Vote]) -> str:
    """A weak locus does not veto a strong one: doubt counts unless some locus makes the same pick without any."""
    if not vote.doubt or (
        len(by_locus) > 1 and any(own.pick == vote.pick >= 0 and not own.doubt for own in by_locus.values())
    ):
        return ""
    return " ".join(vote.doubt.splitlines())


def _is_plain_match(seen: LocusHits, species: int) -> bool:
    return seen.known > 0 and seen.matches[species].distance == seen.first.distance


def _instead_of(seen: LocusHits, pick: int, likely: bool) -> int:
    """The species that this sequence points to, if it all but excludes the pick; or -1.

    It does so if the pick is much further behind than a species varies, even where it cannot tell what the sample is,
    unless the pick has a lone reference there, which may itself be wrong.
    A locus at which the pick was never sequenced cannot speak against it. Close relatives share alleles, so a
    small gap does not count against a pick that is `likely` by all the loci together.
    """
    own, (best, match) = seen.matches.get(pick), max(seen.matches.items(), key=lambda item: item[1].chance)
    excluded = seen.training.sizes[pick] > 0 and (own is None or own.chance < EXCLUDED_BY_LOCUS)
    least = (own or next(reversed(seen.matches.values()))).distance
    far_behind = own and own.distance - seen.first.distance > FAR_BEHIND * max(CONFLICT_GAP, seen.variation)
    if far_behind and not seen.short and seen.training.sizes[pick] > 1:
        return best
    if likely and least - seen.first.distance < min(max(CONFLICT_GAP, seen.variation), 3 * CONFLICT_GAP):
        return -1
    return best if excluded and seen.known > 0 and match.chance >= SURE_LOCUS else -1
