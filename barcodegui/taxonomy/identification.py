"""What a sample is called, by the program or by a person, and how that is written."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property, lru_cache
from itertools import groupby
from operator import attrgetter
from typing import Self

from barcodegui.taxonomy.hierarchy import Taxonomy
from barcodegui.taxonomy.names import QUALIFIERS, UNITS, UNNAMED, bare, is_epithet, parse_name
from barcodegui.taxonomy.ranks import ABOVE_GENUS, Rank
from barcodegui.taxonomy.taxon import Taxon

Span = tuple[str, bool]  # some text, and whether it is set in italics
OR = " / "
PUNCTUATION = "().,;:"  # that may stand against a name in a sentence
BOTANICAL_MARKERS = {"subsp.": "subspecies", "var.": "variety", "f.": "form"}
_OPEN_MARKS = ("sp.", *dict.fromkeys(QUALIFIERS.values()))
_DEPTH = attrgetter("depth")
_NOT_LATIN = UNITS | {"agg", "gr", "grp"}


class Label(str):
    """Text that knows which of its words are Latin, so that whatever shows it need not parse it."""

    taxa: tuple[Taxon, ...] = ()

    @classmethod
    def naming(cls, text: str, taxa: tuple[Taxon, ...]) -> Self:
        label = cls(text)
        label.taxa = taxa
        return label

    @cached_property
    def spans(self) -> tuple[Span, ...]:
        """Genera, subgenera and epithets are italic; qualifiers, codes, authors and higher taxa are not."""
        latin = {word for taxon in self.taxa for word in _latin_words(taxon)}
        pieces = []
        for piece in re.findall(r"\s*\S+|\s+", self):
            word = piece.strip().strip(PUNCTUATION)
            if piece.strip() in latin or word not in latin:
                pieces.append(piece)
            else:
                before, _, after = piece.partition(word)
                pieces += filter(None, [before, word, after] if before.strip() else [before + word, after])
        runs = groupby(pieces, key=lambda piece: piece.strip() in latin)
        return tuple(("".join(run), italic) for italic, run in runs)


class Qualifier(StrEnum):
    NONE = ""
    COMPARE = "cf."  # probably this taxon
    UNNAMED = "sp."  # some species of this genus


@dataclass(frozen=True)
class Identification:
    """One taxon, or several between which it does not choose. With none it is false, and its label is empty."""

    taxa: tuple[Taxon, ...] = ()  # each with its lineage
    rank: Rank | None = None  # of those taxa; none where a typed name shows no rank
    qualifier: Qualifier = Qualifier.NONE
    typed: str = ""  # the words of the person who gave it, which are shown as they are
    marker: str = ""  # the one of `BOTANICAL_MARKERS` that they put before an infraspecific epithet
    doubted_below: str = ""  # their doubt of a name below the species, such as "cf. var. cus"

    @classmethod
    def of(cls, taxa: Iterable[Taxon], qualifier: Qualifier = Qualifier.NONE) -> "Identification":
        """Alternatives are put in the order of their names."""
        ordered = tuple(sorted(taxa, key=str))
        return cls(ordered, min(filter(None, map(rank_of, ordered)), key=_DEPTH, default=None), qualifier)

    @classmethod
    @lru_cache(maxsize=4096)
    def within(cls, taxon: Taxon, rank: Rank) -> "Identification":
        """Some member of the taxon's genus or higher taxon, as "Aus sp." or "Aidae"; nothing if it has none."""
        if not taxon.name_at(rank):
            return NO_IDENTIFICATION
        return cls((cut_at(taxon, rank),), rank, Qualifier.UNNAMED if rank is Rank.GENUS else Qualifier.NONE)

    @classmethod
    def parse(cls, text: str, taxonomy: Taxonomy | None = None) -> "Identification":
        """Understand what a person typed. This is done once, on entry; the taxonomy supplies the lineages."""
        if not text:
            return NO_IDENTIFICATION
        first, *others = (piece.strip() for piece in text.split(OR))
        genus = parse_name(first).genus
        taxa = [_typed_taxon(name, taxonomy) for name in (first, *(_with_genus(other, genus) for other in others))]
        if others:
            return replace(cls.of(taxa), taxa=tuple(taxa), typed=text)
        (taxon,), words = taxa, taxa[0].label.split()
        if taxon.compared_with and Qualifier.COMPARE in taxon.species.split():
            compared = replace(parse_name(taxon.compared_with), lineage=taxon.lineage)
            return cls((compared,), Rank.SPECIES, Qualifier.COMPARE, text)
        doubt = next((index for index, word in enumerate(words) if bare(word) in QUALIFIERS), None)
        if doubt is not None and taxon.species and not taxon.provisional:
            return cls((cut_at(taxon, Rank.SPECIES),), Rank.SPECIES, typed=text, doubted_below=" ".join(words[doubt:]))
        qualifier = Qualifier.NONE
        if not taxon.species and doubt is not None:
            qualifier = Qualifier.COMPARE
        elif not taxon.species and taxon.genus and any(bare(word) in UNNAMED for word in words):
            qualifier = Qualifier.UNNAMED
        marker = next((word for word in words[::-1] if word in BOTANICAL_MARKERS), "") if taxon.subspecies else ""
        return cls((taxon,), rank_of(taxon), qualifier, text, marker)

    def __bool__(self) -> bool:
        return bool(self.taxa)

    def __str__(self) -> str:
        return self.label

    @cached_property
    def label(self) -> Label:
        """What goes on the specimen's label."""
        return Label.naming(self.typed or OR.join(map(self._written, self.taxa)), self.taxa)

    @cached_property
    def short_label(self) -> Label:
        """With a repeated genus abbreviated, as in "Aus bus / A. cus"."""
        if len(self.taxa) < 2 or self.typed or not (genus := self.taxa[0].genus):
            return self.label
        rest = [f"{genus[0]}. {epithets(t)}" if t.genus == genus and epithets(t) else str(t) for t in self.taxa[1:]]
        return Label.naming(OR.join([str(self.taxa[0]), *rest]), self.taxa)

    @property
    def single(self) -> Taxon | None:
        """The taxon, if there is just one and it is not doubted."""
        return self.taxa[0] if len(self.taxa) == 1 and self.qualifier is not Qualifier.COMPARE else None

    @cached_property
    def certain(self) -> dict[Rank, str]:
        """By rank, highest first, the names that hold whichever alternative is right and despite any "cf."."""
        if not self.taxa:
            return {}
        paths = [_formal_names(taxon) for taxon in self.taxa]
        agreed = {rank: name for rank, name in paths[0].items() if all(path.get(rank) == name for path in paths)}
        if self.qualifier is Qualifier.COMPARE and self.rank:
            doubted = min(self.rank.depth, Rank.SPECIES.depth)
            return {rank: name for rank, name in agreed.items() if rank.depth < doubted}
        return agreed

    def _written(self, taxon: Taxon) -> str:
        if self.qualifier is Qualifier.UNNAMED:
            return f"{taxon} sp."
        if self.qualifier is Qualifier.COMPARE:
            rest = epithets(taxon)
            return f"{taxon.genus} cf. {rest}" if rest and not rest.startswith(_OPEN_MARKS) else f"cf. {taxon}"
        return str(taxon)


NO_IDENTIFICATION = Identification()


def rank_of(taxon: Taxon) -> Rank | None:
    """The lowest rank at which the taxon has a name."""
    path = taxon.path
    return path[-1][0] if path else None


def cut_at(taxon: Taxon, rank: Rank) -> Taxon:
    """The taxon as far down as this rank, under its bare name there."""
    name = taxon.name_at(rank)
    if rank.depth > Rank.GENUS.depth:
        below = taxon.subspecies if rank is Rank.SUBSPECIES else ""
        unchanged = (name, below) == (taxon.label, taxon.subspecies)
        return taxon if unchanged else replace(taxon, label=name, subspecies=below)
    lineage = tuple(step for step in taxon.lineage if step[0].depth <= rank.depth)
    return Taxon(name, taxon.genus if rank is Rank.GENUS else "", lineage=lineage)


def epithets(taxon: Taxon) -> str:
    """What follows the genus in the name of a species or subspecies."""
    name = taxon.subspecies or taxon.species
    return name.removeprefix(f"{taxon.genus} ") if taxon.genus and name.startswith(f"{taxon.genus} ") else ""


def hybrid_parents(taxon: Taxon) -> tuple[str, ...]:
    """The two species of a hybrid formula, each with its genus; nothing for any other taxon."""
    first, cross, second = taxon.species.partition(" x ")
    return (first, _with_genus(second, taxon.genus)) if cross else ()


def name_spans(name: str) -> tuple[Span, ...]:
    """A name in pieces, each with whether it is italic. Plain text is taken for a name from the user's files."""
    return (name if isinstance(name, Label) else _label_of_input(name)).spans


@lru_cache(maxsize=4096)
def _label_of_input(name: str) -> Label:
    return Identification.parse(name).label


def _latin_words(taxon: Taxon) -> list[str]:
    if not taxon.genus.removesuffix(".").isalpha():
        return []
    subgenus = [word for word in taxon.label.split()[1:2] if word[0] == "(" and word[-1] == ")"]
    latin = [taxon.genus, f"{taxon.genus[0]}.", *subgenus]
    latin += [word for parent in hybrid_parents(taxon) for word in parent.split()]
    for word in epithets(taxon).split():
        if bare(word) in QUALIFIERS:
            continue
        if bare(word) in UNNAMED or not is_epithet(word) or (taxon.provisional and word in _NOT_LATIN):
            break
        latin.append(word)
    return latin


def _formal_names(taxon: Taxon) -> dict[Rank, str]:
    return {rank: name for rank, name in taxon.path if not taxon.provisional or rank.depth <= Rank.GENUS.depth}


def _with_genus(name: str, genus: str) -> str:
    """Spell out "cus" or "A. cus" where it follows a species of Aus."""
    name = name.removeprefix(f"{genus[:1]}. ")
    return f"{genus} {name}" if genus and name[:1].islower() else name


def _typed_taxon(name: str, taxonomy: Taxonomy | None) -> Taxon:
    taxon = parse_name(name)
    if taxonomy is None:
        return taxon
    # An order, say, looks like a genus, but the library knows better.
    node = taxonomy.find(taxon.genus) if taxon.genus and not taxon.species else -1
    if node >= 0 and taxonomy.ranks[node] in ABOVE_GENUS:
        return replace(taxonomy.taxon(node), label=taxon.label)
    return taxonomy.classified(taxon)
