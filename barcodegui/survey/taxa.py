"""The rows of a survey's tables. Every sample is in exactly one, under a name that is safe for it."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum

import numpy as np

from barcodegui.core.arrays import Ints
from barcodegui.core.job import Job
from barcodegui.identify.calls import Verdict
from barcodegui.identify.clusters.clustering import SetAside
from barcodegui.project.cluster_names import safe_taxon
from barcodegui.project.decisions import Action
from barcodegui.project.review import Review
from barcodegui.taxonomy.identification import NO_IDENTIFICATION, Identification, Label, cut_at, rank_of
from barcodegui.taxonomy.ranks import MAIN_RANKS, Rank
from barcodegui.taxonomy.taxon import Taxon


class RowKind(StrEnum):
    NAMED = "named"  # a taxon of the table's rank
    CLUSTER = "cluster"  # a cluster, which stands for a species
    UNRESOLVED = "unresolved"  # samples that may belong to another row, and so add nothing to the number of taxa


@dataclass(frozen=True, kw_only=True)
class TaxonRow:
    name: str
    kind: RowKind
    lineage: Mapping[Rank, str] = field(default_factory=dict)  # what is safe, highest first
    cluster: str = ""

    @property
    def identified_to(self) -> str:
        return next(reversed(list(self.lineage)), "")

    @property
    def order(self) -> list[tuple[bool, str]]:
        """A key that sorts by lineage. What is not named at a rank comes after the rest."""
        steps = [self.lineage.get(rank, "") for rank in MAIN_RANKS]
        return [
            *((not step, step.casefold()) for step in steps),
            (self.kind is RowKind.UNRESOLVED, self.name.casefold()),
        ]


def taxon_rows(review: Review, keys: Sequence[str], rank: Rank | None, job: Job) -> tuple[list[TaxonRow], Ints]:
    """The rows in taxonomic order, and the index of each sample's row. Without a rank, the rows are clusters."""
    clustering = review.project.clustering
    by_cluster = clustering and (rank is None or rank.depth >= Rank.SPECIES.depth)
    code_of = clustering.code_of if clustering and by_cluster else {}
    rows: dict[str, TaxonRow] = {}
    members: dict[str, list[int]] = defaultdict(list)
    clustered: dict[str, list[int]] = defaultdict(list)
    has_named: set[str] = set()  # the clusters of which some sample is named to species
    known: dict[tuple[str, Rank | None], TaxonRow] = {}

    def add(row: TaxonRow, indices: Sequence[int]) -> None:
        if len(row.lineage) > len(rows.setdefault(row.name, row).lineage):  # A typed name may lack its lineage.
            rows[row.name] = row
        members[row.name] += indices

    for index, key in enumerate(keys):
        if index % 2048 == 0:
            job.report(0.5 * index / len(keys))
        named, code = review.named(key), code_of.get(key)
        if (named.label, named.rank) not in known:
            known[named.label, named.rank] = _row_of(named, rank)
        row = known[named.label, named.rank]
        if review.project.decision(key).action is Action.REJECTED:
            add(_REJECTED, [index])
        elif code and row.kind is RowKind.UNRESOLVED:
            clustered[code].append(index)
        else:
            add(row if named else _nameless(review, key), [index])
            has_named.add(code or "")
    for number, (code, indices) in enumerate(clustered.items()):
        job.report(0.5 + 0.5 * number / len(clustered))
        kind = RowKind.UNRESOLVED if code in has_named else RowKind.CLUSTER
        add(_cluster_row(review, code, [keys[index] for index in indices], kind), indices)
    ordered, row_of = sorted(rows.values(), key=lambda row: row.order), np.zeros(len(keys), np.int64)
    for number, row in enumerate(ordered):
        row_of[members[row.name]] = number
    return ordered, row_of


_REJECTED = TaxonRow(name="(rejected)", kind=RowKind.UNRESOLVED)


def _nameless(review: Review, key: str) -> TaxonRow:
    clustering, call = review.project.clustering, review.calls.get(key)
    reason = clustering.set_aside.get(key) if clustering else None
    if reason is None and call and call.verdict is Verdict.UNUSABLE:
        reason = SetAside.UNUSABLE
    return TaxonRow(name=f"({reason or 'not identified'})", kind=RowKind.UNRESOLVED)


def _row_of(named: Identification, rank: Rank | None) -> TaxonRow:
    """The taxon at this rank, or else the lowest one above it that is safe. An interim name counts as a species."""
    safe = dict(named.certain)
    if named.single and named.single.species:
        safe = dict(named.single.path)
    lineage = {step: name for step, name in safe.items() if rank is None or step.depth <= rank.depth}
    if not lineage:
        return TaxonRow(name=f"(no {rank or 'cluster'})" if named.certain else named.label, kind=RowKind.UNRESOLVED)
    lowest, name = list(lineage.items())[-1]
    if rank and lowest.depth >= min(rank.depth, Rank.SPECIES.depth):
        return TaxonRow(name=Label.naming(name, named.taxa), kind=RowKind.NAMED, lineage=lineage)
    words = f"{name} indet." if rank else f"{name}, in no cluster"
    latin = tuple(cut_at(taxon, lowest) for taxon in named.taxa[:1])
    return TaxonRow(name=Label.naming(words, latin), kind=RowKind.UNRESOLVED, lineage=lineage)


def _cluster_row(review: Review, code: str, samples: Sequence[str], kind: RowKind) -> TaxonRow:
    """It has the name that all its samples bear, such as "Aus cf. bus", or else the taxon that is safe for them."""
    names = {named.label: named for named in map(review.named, samples)}
    if len(names) == 1:
        (named,) = names.values()
    elif (taxon := safe_taxon(review, samples)) and (rank := rank_of(taxon)):
        named = Identification.within(taxon, rank)
    else:
        named = NO_IDENTIFICATION
    name = Label.naming(f"{named.short_label or 'Unnamed'} [{code}]", named.taxa)
    if not named and (hint := _likeliest_genus(review, samples)):
        name = Label.naming(f"Unnamed, perhaps {hint} [{code}]", (Taxon(hint, hint),))
    return replace(_row_of(named, None), name=name, kind=kind, cluster=code)


def _likeliest_genus(review: Review, samples: Sequence[str]) -> str:
    """The genus of most of those samples that have one. It only helps the reader, and is not counted."""
    genera = Counter(filter(None, (review.named(sample).certain.get(Rank.GENUS) for sample in samples)))
    return next((genus for genus, number in genera.items() if 2 * number > genera.total()), "")
