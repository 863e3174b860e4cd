"""Choosing records by taxon, marker and country, and the causes for which one is left out."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

from barcodegui.core.notices import Notice
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.loci import locus_name
from barcodegui.taxonomy.names import parse_name
from barcodegui.taxonomy.ranks import Rank
from barcodegui.taxonomy.taxon import Taxon

_AUTHORITY = lazy_pattern(r"(?: \(?(?:de |van |von )?[A-ZÀ-Þ]\D*(?:\d{4}\)?)?)?")
_WORD = lazy_pattern(r"[^\W\d_]+")


class Omission(StrEnum):
    OTHER_TAXON = "of another taxon, or of none"
    OTHER_MARKER = "of another marker, or of none"
    OTHER_COUNTRY = "from another country, or from none"
    NO_SEQUENCE = "without a sequence"
    DAMAGED = "damaged"


@dataclass(frozen=True)
class RecordFilter:
    """Keeps the records of any of the taxa, any of the markers and any of the countries. An empty list keeps all."""

    taxa: tuple[str, ...] = ()  # of any rank; "order:Plecoptera" names the rank
    markers: tuple[str, ...] = ()
    countries: tuple[str, ...] = ()


class Matcher:
    """Applies a filter to one file, and notes which of its terms were met, so that a misspelt one can be told."""

    def __init__(self, wanted: RecordFilter) -> None:
        self.taxa, self.markers, self.countries = wanted.taxa, wanted.markers, wanted.countries
        self._met: set[str] = set()
        self._terms: dict[tuple[Rank | None, str], list[str]] = {}
        for typed in self.taxa:
            rank, name = split_rank(typed)
            self._terms.setdefault((rank, _folded(parse_name(name).subspecies or plain_name(name))), []).append(typed)
        self._first_words = {word for _, name in self._terms for word in _WORD.findall(name)[:1]}

    def may_keep_taxon(self, text: str) -> bool:
        """A quick test of the text that holds a record's names, which spares most records their parsing."""
        return not self.taxa or not self._first_words.isdisjoint(_WORD.findall(_folded(text)))

    def keeps_taxon(self, taxon: Taxon) -> bool:
        names = [*taxon.lineage, (Rank.GENUS, taxon.genus), (Rank.SPECIES, taxon.species)]
        names.append((Rank.SUBSPECIES, taxon.subspecies))
        keys = ((stated, _folded(name)) for rank, name in names for stated in (rank, None))
        return not self.taxa or self._meet([typed for key in keys for typed in self._terms.get(key, ())])

    def keeps_marker(self, marker: str) -> bool:
        return not self.markers or self._meet([typed for typed in self.markers if is_same_marker(marker, typed)])

    def keeps_country(self, place: str) -> bool:
        return not self.countries or self._meet([typed for typed in self.countries if is_from(place, [typed])])

    def unmet(self) -> tuple[str, ...]:
        return tuple(typed for typed in (*self.taxa, *self.markers, *self.countries) if typed not in self._met)

    def _meet(self, terms: list[str]) -> bool:
        self._met.update(terms)
        return bool(terms)


def _folded(text: str) -> str:
    """Without case, accents or a closing full stop, which databases and people write differently."""
    if not text.isascii():
        text = "".join(sign for sign in unicodedata.normalize("NFKD", text) if not unicodedata.combining(sign))
    return text.strip(" .").casefold()


def split_rank(typed: str) -> tuple[Rank | None, str]:
    """The rank and the name in "order:Plecoptera". A name such as "Aus sp. BOLD:AAA1234" states no rank."""
    prefix, colon, name = typed.partition(":")
    if colon and prefix.strip().lower() in tuple(Rank):
        return Rank(prefix.strip().lower()), name.strip()
    return None, typed.strip()


def plain_name(typed: str) -> str:
    """A name as databases list it: in the usual case, and without subgenus or authority."""
    taxon = parse_name(typed)
    # Anything else after the epithet, such as a strain or a host, narrows the name and must stay.
    if taxon.species and not (taxon.provisional or taxon.subspecies):
        epithet = re.search(rf"[ _]{re.escape(taxon.species.split()[-1])}\b", typed, re.IGNORECASE)
        if epithet and _AUTHORITY.fullmatch(typed, epithet.end()):
            return taxon.species
    return typed.capitalize() if typed.isalpha() else typed


@lru_cache(maxsize=4096)
def is_same_marker(first: str, second: str) -> bool:
    return locus_name(first).casefold() == locus_name(second).casefold()


def is_from(place: str, countries: Iterable[str]) -> bool:
    """The place is a country, or one with a locality as in GenBank's "Canada: Ontario"."""
    country = _folded(place.partition(":")[0])
    return any(country == _folded(wanted) for wanted in countries)


def omission_notices(omitted: Mapping[Omission, int]) -> list[Notice]:
    return [Notice(f"Records left out, {cause}: {omitted[cause]:,}") for cause in Omission if omitted.get(cause)]
