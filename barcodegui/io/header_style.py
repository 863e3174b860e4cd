"""What the headers of one file have in common, which settles what a single header leaves open."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.find_names import find_interim, find_name, underscored
from barcodegui.taxonomy.lineage import LINEAGE
from barcodegui.taxonomy.names import SPLIT_CODE, parse_name
from barcodegui.taxonomy.taxon import Taxon
from barcodegui.taxonomy.vocabulary import higher_rank, is_place, looks_latin

T = TypeVar("T")

MAX_TITLE = 2000  # characters that are looked at
SAMPLED = 200  # headers
MOST = 0.8  # the share of the headers that makes something the file's rule
_BEFORE_LINEAGE = lazy_pattern(rf"(?:^|[|\s;]|###|(?<=[^\W_]{{2}})__|_(?=[dk]__))(?={LINEAGE.pattern})")
_LONGEST_TWO_STEPS = 70  # characters; GenBank's titles have one semicolon too, and are longer
_WORD = lazy_pattern(r"[^\s_|;,]+")
_INITIAL_AND_SP = lazy_pattern(r"(?<![^\W_])([A-Z])(?:\.[ _]*|[ _]+)sp(?![a-z])")


def spread(items: Sequence[T], count: int) -> Sequence[T]:
    """About `count` items from all over the list, since the first few may be untypical."""
    return items[:: max(1, len(items) // count)]


def find_lineage(title: str) -> re.Match[str] | None:
    """The separator before the classification in a header."""
    semicolons = title.count(";")
    has_steps = semicolons > 1 or (semicolons and len(title) < _LONGEST_TWO_STEPS) or title.count(",") > 3
    return _BEFORE_LINEAGE.search(title) if has_steps or "__" in title or "tax=" in title else None


@dataclass(frozen=True)
class _Named:
    """The words of a header that has a name."""

    before: int  # how many come before the genus
    words: list[str]  # from the genus on


class HeaderStyle:
    def __init__(self, titles: Sequence[str]) -> None:
        self._titles = titles
        self.sample = [title[:MAX_TITLE] for title in spread(titles, SAMPLED)]
        self._confirmed: set[str] = set()  # names that needed no correction
        self.has_bars = 2 * sum("|" in title for title in self.sample) > len(self.sample)

    def name_start(self, title: str) -> int:
        """Where the name starts in a header, or -1."""
        if (start := find_name(title)) >= 0:
            return start
        if "sp" in title and (short := _INITIAL_AND_SP.search(title)) and short[1] in self._initials:
            return short.start()
        return interim.start() if self._has_interims and (interim := find_interim(title)) else -1

    def corrected(self, taxon: Taxon, title: str) -> Taxon:
        """A record known only to genus has its genus where the others do, and what follows it is no epithet."""
        if taxon.label in self._confirmed:
            return taxon
        words = _WORD.findall(title)
        if self._genus_position is not None and self._genus_position < len(words):
            word = words[self._genus_position]
            is_taxon = word.istitle() and word.isalpha() and (looks_latin(word) or higher_rank(word))
            is_missed = is_taxon and not is_place(word) and not taxon.label and self._is_mostly_named
            if is_missed or (word in self._genera and word not in taxon.label):
                return parse_name(word)
        genus, *rest = taxon.label.split() or [""]
        if rest and genus in words and self._is_detail(words[words.index(genus) + 1 :], taxon):
            return parse_name(genus)
        if taxon.species and not taxon.provisional:
            self._confirmed.add(taxon.label)
        return taxon

    def _is_detail(self, after_genus: list[str], taxon: Taxon) -> bool:
        """Is the word after the genus a place or a voucher, such as other headers have after their epithets?"""
        if not after_genus or SPLIT_CODE.fullmatch(word := after_genus[0]):
            return False
        if word[0].islower():
            return is_place(word.title()) and word in self._details
        has_no_room = (taxon.provisional or word.istitle()) and len(after_genus) <= (self._detail_count or 0)
        return has_no_room or _stem(word) in self._details

    @cached_property
    def _named(self) -> list[_Named]:
        starts = [(title, self.name_start(title)) for title in map(underscored, self.sample)]
        return [
            _Named(len(_WORD.findall(title[:start])), _WORD.findall(title[start:]))
            for title, start in starts
            if start >= 0
        ]

    @cached_property
    def _is_mostly_named(self) -> bool:
        return 2 * len(self._named) >= len(self.sample)

    @cached_property
    def _binomials(self) -> list[_Named]:
        """The headers whose names are not provisional."""
        taxa = [parse_name(" ".join(named.words[:3]), True) for named in self._named]
        return [named for named, taxon in zip(self._named, taxa, strict=True) if not taxon.provisional]

    @cached_property
    def _with_epithet(self) -> list[_Named]:
        return [named for named in self._binomials if parse_name(" ".join(named.words[:2]), True).species]

    @cached_property
    def _genera(self) -> set[str]:
        genera = {named.words[0] for named in self._with_epithet if named.before == self._genus_position}
        return genera or {named.words[0] for named in self._with_epithet}

    @cached_property
    def _initials(self) -> set[str]:
        """The abbreviated genera."""
        starts = [(title, find_name(title)) for title in self.sample]
        return {title[start] for title, start in starts if start >= 0 and not title[start + 1].isalpha()}

    @cached_property
    def _genus_position(self) -> int | None:
        counts = Counter(named.before for named in self._with_epithet)
        # A phrase further on may pass for a name where the real one stops at the genus.
        usual = [position for position, count in counts.items() if 2 * count > counts.total()]
        return usual[0] if usual else None

    @cached_property
    def _detail_count(self) -> int | None:
        """How many words follow a binomial, if that is nearly always the same."""
        counts = Counter(len(named.words) - 2 for named in self._with_epithet)
        return next((size for size, count in counts.items() if count >= MOST * counts.total() > 1), None)

    @cached_property
    def _details(self) -> set[str]:
        """The words that follow binomials, without their numbers."""
        return {_stem(word) for named in self._with_epithet for word in named.words[2:]} - {""}

    @cached_property
    def _has_interims(self) -> bool:
        """Codes after a genus are species if most headers have binomials, or if several codes recur."""
        pairs = [pair[0] for title in self.sample if (pair := find_interim(title))]
        recur = 1 < len(set(pairs)) < len(pairs) and 2 * len(pairs) > len(self.sample)
        return recur or 2 * sum(find_name(title) >= 0 for title in self.sample) >= len(self.sample)

    @cached_property
    def has_names(self) -> bool:
        return bool(self._named)

    @cached_property
    def first_words_differ(self) -> bool:
        """Is the first word enough to tell records apart? Not in "Plate1 A01", "Plate1 A02"."""
        titles = set(self._titles[: 50 * SAMPLED])
        return len({title.partition(" ")[0] for title in titles}) > MOST * len(titles)

    @cached_property
    def has_latin(self) -> bool:
        """Are the capitalised pairs of words in this file names, or phrases such as "Kitchen shelf"?"""
        pairs = [re.split(r"[ .]+", " ".join(named.words[:2])) for named in self._named]
        latin = sum(any(looks_latin(word) or word.startswith(("sp", "cf", "aff")) for word in pair) for pair in pairs)
        return 2 * latin >= len(pairs)

    @cached_property
    def names_come_first(self) -> bool:
        return self.has_latin and 2 * sum(self.name_start(title) == 0 for title in self.sample) > len(self.sample)

    @cached_property
    def ends_in_voucher(self) -> bool:
        """Do plain binomials in this file have something after them?"""
        named = self._binomials or self._named
        return 2 * sum(len(one.words) > 2 for one in named) > len(named)


def _stem(word: str) -> str:
    return re.split(r"[-.:]?\d", word, maxsplit=1)[0]
