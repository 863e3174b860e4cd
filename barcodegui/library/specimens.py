"""The library and the samples: specimens with their sequences, by locus."""

import hashlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from enum import StrEnum
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from barcodegui.core.alignment import Alignment, haplotypes
from barcodegui.core.arrays import Codes, Ints, distinct_objects
from barcodegui.core.memo import Memo
from barcodegui.core.notices import Notice
from barcodegui.io.records import NO_ORIGIN, Origin
from barcodegui.library.samples import Sample, SampleRole, Vacancy
from barcodegui.taxonomy.hierarchy import Taxonomy
from barcodegui.taxonomy.identification import Identification, Qualifier, cut_at
from barcodegui.taxonomy.ranks import Rank
from barcodegui.taxonomy.taxon import Taxon

T = TypeVar("T")
# The metadata that a call may depend on: where a specimen is from, and what marks a control.
DECIDING_META = ("country", "latitude", "longitude", "coordinates", "sample", "type", "note")


@dataclass(frozen=True, eq=False)
class Locus(Memo):
    """The sequences at one locus. A specimen has no row, one, or two haplotypes."""

    name: str
    alignment: Alignment
    owners: Ints  # the specimen of each row
    aligned: bool = True  # if not, rows are oriented, hold no inner gaps, and are compared in pairs
    diploid: bool = False

    @property
    def haplotypes(self) -> tuple[Codes, Ints]:
        """The distinct sequences, and each row's index among them."""

        def find() -> tuple[Codes, Ints]:
            distinct, indices = haplotypes(self.alignment.codes)
            return self.alignment.codes[distinct], indices

        return self.derived("haplotypes", find)

    def take(self, rows: Ints) -> "Locus":
        return replace(self, alignment=self.alignment.take(rows), owners=self.owners[rows])


class FlagKind(StrEnum):
    """The values are stored in projects, and the review list can be searched for them."""

    REVERSED = "reversed"
    TRIMMED = "trimmed"
    PARTIAL_MATCH = "partial match"
    NO_BASES = "no bases"
    SHORT = "short"
    AMBIGUOUS = "ambiguous"
    STOP_CODON = "stop codon"
    FRAMESHIFT = "frameshift"
    OTHER_LOCUS = "other locus"
    CHIMERA = "chimera"
    TWO_BARCODES = "two barcodes"
    MIXED_TRACE = "mixed trace"
    PSEUDOGENE = "pseudogene"  # by its amino acids; stop codons and frameshifts have their own kinds
    CONTAMINANT = "contaminant"  # it matches a record of the contaminant library
    CONTAMINATION = "contamination"
    CONTROL = "control"
    MIXTURE = "mixture"
    ODD_REFERENCE = "odd reference"  # the reference that it matches is probably not what its label says
    OUT_OF_RANGE = "out of range"
    FIELD = "field"  # the barcode speaks against the field identification
    PLATE = "plate"  # its plate does not fit the sample sheet
    REPEATS = "repeats disagree"  # another sequence of its specimen is of another species
    IN_LIBRARY = "in the library"  # the sample itself was added to it


class Effect(StrEnum):
    """What a flag does to its sample's call."""

    NOTE = "note"  # nothing: it is only shown
    REVIEW = "review"  # the verdict stands, but a person should look at it
    DOUBT = "doubt"  # the verdict cannot be confident


@dataclass(frozen=True)
class Flag:
    """A remark on one sample. An unusable sequence has no row in its locus."""

    kind: FlagKind
    text: str  # a sentence
    effect: Effect = Effect.NOTE
    _: KW_ONLY
    locus: str = ""  # empty if it concerns the whole sample
    span: tuple[int, int] | None = None  # the locus's columns that it concerns, as the bounds of a slice
    related: tuple[str, ...] = ()  # the keys of other samples that it involves
    references: tuple[str, ...] = ()  # the ids of the records that it speaks of, such as a chimera's two parents

    @property
    def severe(self) -> bool:
        """The call needs review."""
        return self.effect is not Effect.NOTE

    @property
    def doubts(self) -> bool:
        return self.effect is Effect.DOUBT


@dataclass(frozen=True, eq=False)
class Specimens(Memo):
    ids: tuple[str, ...]  # unique
    taxa: tuple[Taxon, ...]
    meta: tuple[Mapping[str, str], ...]
    loci: tuple[Locus, ...]
    notices: tuple[Notice, ...] = ()
    origins: tuple[Origin, ...] = field(default=(), kw_only=True)  # each one's file and columns

    def __post_init__(self) -> None:
        if not self.origins:  # Simulated specimens come from no file.
            object.__setattr__(self, "origins", (NO_ORIGIN,) * len(self.ids))

    def __len__(self) -> int:
        return len(self.ids)

    def locus(self, name: str) -> Locus | None:
        return next((locus for locus in self.loci if locus.name == name), None)

    @cached_property
    def positions(self) -> dict[str, int]:
        return {specimen: position for position, specimen in enumerate(self.ids)}

    @cached_property
    def distinct_taxa(self) -> tuple[list[Taxon], Ints]:
        """Each taxon object once, since many specimens may share it, and each specimen's index among them."""
        return distinct_objects(self.taxa)

    @cached_property
    def checksum(self) -> str:
        """SHA-256 of all that can decide a call: ids, names, lineages, `DECIDING_META` and sequences."""
        digest = hashlib.sha256()
        for lines in self._checked_lines():
            digest.update(lines)
        for locus in self.loci:
            digest.update(f"{locus.name} {locus.aligned} {locus.diploid} {locus.alignment.sites}".encode())
            digest.update(locus.owners.astype("<i8").tobytes())
            digest.update(np.ascontiguousarray(locus.alignment.codes).reshape(-1).data)
        return digest.hexdigest()

    def _checked_lines(self) -> Iterator[bytes]:
        yield "\n".join(self.ids).encode()
        yield _lines(*self.distinct_taxa, _taxon_line)
        yield _lines(*distinct_objects(self.meta), _meta_line)

    def take(self, chosen: Ints) -> Self:
        """Only these specimens, in this order."""
        indices = np.full(len(self), -1)
        indices[chosen] = np.arange(len(chosen))
        kept = [locus.take(np.flatnonzero(indices[locus.owners] >= 0)) for locus in self.loci]
        picks = chosen.tolist()
        return replace(
            self,
            ids=tuple(self.ids[i] for i in picks),
            taxa=tuple(self.taxa[i] for i in picks),
            meta=tuple(self.meta[i] for i in picks),
            origins=tuple(self.origins[i] for i in picks),
            loci=tuple(replace(locus, owners=indices[locus.owners]) for locus in kept),
        )


@dataclass(frozen=True, eq=False)
class Reference(Specimens):
    """The library. At another `rank`, "species" means subspecies or genus throughout."""

    rank: Rank = Rank.SPECIES
    name: str = ""  # of the files that it came from
    checked: tuple[tuple[str, str], ...] = ()  # `Library.checked`, where only the reference of a library file is kept

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The name that each specimen competes under; empty if it does not compete."""
        return tuple(np.array([*self.species, ""], object)[self.labels].tolist())

    @cached_property
    def _distinct_names(self) -> tuple[list[str], Ints]:
        """`distinct_taxa` as the names that they compete under."""
        taxa, indices = self.distinct_taxa
        known = {taxon.species for taxon in taxa} - {""} if self.rank is not Rank.GENUS else set()
        return ["" if taxon.compared_with in known else taxon.name_at(self.rank) for taxon in taxa], indices

    @cached_property
    def species(self) -> tuple[str, ...]:
        return tuple(sorted(set(self._distinct_names[0]) - {""}))

    @cached_property
    def labels(self) -> Ints:
        """Each specimen's place in `species`, or -1."""
        names, of_specimen = self._distinct_names
        return np.array([self.species_numbers.get(name, -1) for name in names], np.int64)[of_specimen]

    @cached_property
    def taxonomy(self) -> Taxonomy:
        return Taxonomy.of(self.distinct_taxa[0])

    @cached_property
    def species_nodes(self) -> Ints:
        """The node of `taxonomy` for each of `species`."""
        nodes = np.array([self.taxonomy.node(self.rank, name) for name in self.species], np.int64)
        for species in np.flatnonzero(
            nodes < 0
        ).tolist():  # In a library of subspecies, some are named only to species.
            nodes[species] = self.taxonomy.find(self.species[species])
        return nodes

    @cached_property
    def species_numbers(self) -> dict[str, int]:
        """The index of each name in `species`."""
        return {name: index for index, name in enumerate(self.species)}

    def ancestors(self, rank: Rank) -> Ints:
        """`Taxonomy.ancestors`, kept."""
        return self.derived(("ancestors", rank), lambda: self.taxonomy.ancestors(rank))

    def taxon_of(self, species: int) -> Taxon:
        """One of `species` as a taxon, with the lineage that the library agrees on."""
        return self.taxonomy.classified(cut_at(self.taxa[self.first_specimens[species]], self.rank))

    def identification(self, species: Sequence[int], qualifier: Qualifier = Qualifier.NONE) -> Identification:
        """One of `species`, or several as alternatives. Calls of the same name share the object."""
        known: dict[tuple[Qualifier, frozenset[int]], Identification] = self.derived("identifications", dict)
        if (key := (qualifier, frozenset(species))) not in known:
            known[key] = Identification.of(map(self.taxon_of, key[1]), qualifier)
        return known[key]

    @cached_property
    def first_specimens(self) -> Ints:
        labels, first = np.unique(self.labels, return_index=True)
        return first[labels >= 0]

    @cached_property
    def sizes(self) -> Ints:
        """Specimens per species."""
        return np.bincount(self.labels[self.labels >= 0], minlength=len(self.species))

    def curated(self, renamed: Mapping[str, Taxon], excluded: Collection[str]) -> "Reference":
        """The library with some specimens, given by id, renamed or left out."""
        if not renamed and not excluded:
            return self
        positions, taxa, kept = self.positions, list(self.taxa), np.ones(len(self), bool)
        for specimen in renamed.keys() & positions.keys():
            taxa[positions[specimen]] = renamed[specimen]
        kept[[positions[specimen] for specimen in excluded if specimen in positions]] = False
        named = replace(self, taxa=tuple(taxa))
        return named if kept.all() else named.take(np.flatnonzero(kept))


@dataclass(frozen=True, eq=False)
class Samples(Specimens):
    """Samples in input order, with one locus for each of the library's, on the library's columns.

    `ids` are their keys. `taxa` holds the field identifications, which no method sees.
    """

    flags: Mapping[str, tuple[Flag, ...]] = field(default_factory=dict)  # by id
    details: Mapping[str, Sample] = field(default_factory=dict)  # by id: plates, wells and roles, once in a project
    record_keys: tuple[str, ...] = ()  # the sample of each record that was placed, until a project takes them in
    vacancies: tuple[Vacancy, ...] = ()  # the rows of the project's sample sheets that have no sequence

    @cached_property
    def controls(self) -> dict[str, SampleRole]:
        """The role of each control, as the user or a sheet has said, or else by its name."""
        from barcodegui.library.controls import controls_among

        return controls_among(self.ids, self.taxa, self.meta, self.details)

    @cached_property
    def repeats(self) -> list[list[int]]:
        """For each specimen that was sequenced more than once, the indices of its samples."""
        from barcodegui.library.controls import repeated_specimens

        groups = repeated_specimens(self.details.values())
        return [[self.positions[key] for key in group if key in self.positions] for group in groups]

    def _checked_lines(self) -> Iterator[bytes]:
        yield from super()._checked_lines()
        for sample, flags in self.flags.items():
            yield from (f"\n{sample}\t{flag.text}".encode() for flag in flags if flag.kind is FlagKind.CONTAMINANT)
        several = len({(sample.batch, sample.plate) for sample in self.details.values()}) > 1
        for one in self.details.values():
            if several or one.well or one.role:
                yield f"\n{one.key}\t{one.batch}\t{one.plate}\t{one.well}\t{one.role}".encode()
        sequenced = {sample.plate for sample in self.details.values()}
        for row in (vacancy.row for vacancy in self.vacancies):
            if row.well and row.plate in sequenced:
                yield f"\n{row.plate}\t{row.well}\t{_taxon_line(row.taxon)}".encode()


def _lines(distinct: Sequence[T], indices: Ints, line: Callable[[T], str]) -> bytes:
    """A line for each specimen. It is made once for an object that many share."""
    lines = np.array(list(map(line, distinct)), object)
    return "\n".join(["", *lines[indices].tolist()]).encode()


def _taxon_line(taxon: Taxon) -> str:
    return "\t".join([str(taxon), taxon.compared_with, *map("=".join, taxon.path)])


def _meta_line(meta: Mapping[str, str]) -> str:
    return "\t".join([f"{key}={meta[key]}" for key in DECIDING_META if key in meta])
