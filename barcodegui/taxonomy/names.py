"""Parsing of scientific names, with their authorities, open nomenclature and interim codes."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache

from barcodegui.core.patterns import lazy_pattern
from barcodegui.taxonomy.ranks import ABOVE_GENUS, Rank
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon
from barcodegui.taxonomy.vocabulary import (
    AUTHOR_WORDS,
    DESCRIPTIONS,
    GENE_WORDS,
    LATIN_LOOKING,
    STAGES,
    higher_rank,
    is_blank,
    is_place,
    is_plain,
    looks_latin,
)

QUALIFIERS = {"aff": "aff."} | dict.fromkeys(("cf", "cfr", "conf"), "cf.")
QUALIFIERS |= dict.fromkeys(("nr", "near", "pr", "prope"), "nr.")
UNNAMED = {"sp", "spp", "spec", "species", "indet", "undet", "gen", "n", "nov"}
BIN = lazy_pattern(r"BOLD:[A-Z]{3}\d{4}(?!\d|-\d\d\b)")  # with a year after it, it is a process id
SHORT_CODE = lazy_pattern(r"[A-Za-z]\d?|\d{1,2}[a-z]?")  # as in "sp. A" and "sp. 2"
SPLIT_CODE = lazy_pattern(rf"PS-?\d+|DHJ\d+|{BIN.pattern}")  # makes an interim species of a binomial

# The ways to write "sp. nov." as one word, as in "spnov1" and "n.sp.A".
NEW_SPECIES = lazy_pattern(r"(?:sp\.?n(?:ov)?|n(?:ov|ew)?\.?sp)(?![a-z])")

INFRASPECIFIC = {"subsp", "ssp", "var", "f", "forma", "fo", "subvar", "subspecies"}
AGGREGATES = {"complex", "group", "agg", "gr", "grp", "hybrid"}  # not the species itself, nor its rival
_SPLITS = {"clade", "lineage", "motu", "otu"}
_PREFIXES = {"uncultured", "unverified:", "candidatus", "x", "×"}
# In the place of an epithet these are nothing without the code that follows, as in "Aus clade 2".
UNITS = _SPLITS | {"morph", "morphospecies", "morphotype", "msp", "taxon", "form", "type", "group", "complex"}
RESERVED = {*UNITS, *QUALIFIERS, *UNNAMED, *AUTHOR_WORDS, *_PREFIXES}  # never a genus or an epithet
_MAX_NAME = 400
_UNSEEN = str.maketrans("_", " ", "\0\u00ad\u200b\u200e\ufeff")

_BINOMIAL = lazy_pattern(r"([A-Z][a-z]+\d*) ((?!cf|nr)[a-z]{3,}|sp\d+)")  # most names, which need no more work
# GTDB marks the parts into which it has split a genus or a species with letters: "Bacillus_A cereus_B".
_LETTERED = lazy_pattern(
    r"(?P<genus>(?P<stem>[A-Z][a-z]+)(?:_[A-Z]{1,2})?) (?P<epithet>[a-z]{3,}|sp\d+)(?:_[A-Z]{1,2})?"
)
_TWO_BINOMIALS = lazy_pattern(r"([A-Z][a-z]+) ([a-z]{3,})(?: ?/ ?| or )([A-Z][a-z]{2,}) ([a-z]{3,})\b")
_GENUS = lazy_pattern(r"×?[^\W\d_](?:[^\W\d_]|-)*\d*\.?")
_SUBGENUS = lazy_pattern(r"\([A-Z][a-z]+\)")
_EPITHET = lazy_pattern(r"×?(?:\d+-?(?=[a-z]{5}))?[a-zà-ÿ][a-zà-ÿ'-]*[a-zà-ÿ]")
_INTERIM = lazy_pattern(r"(?=.*[A-Za-z])(?:[A-Z]{2,}|[a-z][\w/-]+|(?=.*\d)[\w:-]{3,})")
_INTERIM_SUBSPECIES = lazy_pattern(r"[a-z]{3,}[A-Z][A-Za-z]+\d+")
_FIELD_CODE = lazy_pattern(r"[A-E]|[A-Z]{3}0\d|\d\d?[A-Z]{2,3}")  # elsewhere these would as likely be vouchers
_SUBMITTER_TAG = lazy_pattern(r"[A-Za-z]+-\d{4}[a-z]?")
_MORPHOSPECIES = lazy_pattern(
    rf"(?i:m?sp|species|morpho(?:species)?|m?otu|taxon)(?:[. -]*\d\w*|[. -]+\w|[A-Z])|{BIN.pattern}"
)
_NUMBERED_UNIT = lazy_pattern(rf"(?i:sp|{'|'.join(sorted(UNITS))})-?\d\w*|(?:sp|{'|'.join(sorted(UNITS))})[A-Z]")
ORGANELLE = lazy_pattern(r":(?:plas|mito|nucl|apic|chro)\w*")  # PR2 adds this to the names of such sequences.
_MARKUP = lazy_pattern(rf"{ORGANELLE.pattern}|</?(?:[biup]|em|strong|br ?/?)>|[\[\]\"“”‘’*]|(?<!\w)'|'(?!\w)")

# Other ways to write a name, each with the usual way. They are applied in this order.
_RESPELLINGS = [
    (lazy_pattern(pattern), usual)
    for pattern, usual in (
        (r"^(\S+ [a-z]{4,}),?(?=[A-Z][a-zà-ÿ]*(?:\.(?!\d)|,? \d{4}))", r"\1 "),  # Aus busLinnaeus, 1758
        (r"[,;](?= |$)", ""),
        (r"(?<=[A-Za-z][a-z]{2})\(", " ("),  # Aus bus(L.)
        (r"^(\S+ \([A-Z][a-z]+\))(?=[a-z])", r"\1 "),  # Aus (Cus)bus
        (r" c\.f\.", " cf."),
        (r"(?:-| species[ -])(?=(?:group|complex)\b)", " "),  # Aus bus-group
        (r"(?<=[a-z])×(?=[a-zA-Z])", " × "),
        (r"\((cf|aff|nr)\.?\)", r"\1."),
        (r"^(\S+) ([a-z]{3,}) ((?:cf|aff|nr)\.?)$", r"\1 \3 \2"),  # Aus bus cf.
        (r"^(\S+) (?:sp\.? )?(?:ex )?(?:gr\.?|group) ([a-z]{3,})", r"\1 \2 group"),  # Aus ex gr. bus
        (r"(?<=[a-z])(?: ?/ ?| or )(?:[A-Z][a-z]*\.? )?(?=[a-z]{3})", "/"),  # Aus bus or A. cus
        (r"^([A-Z]\.)(?=[a-z])", r"\1 "),  # A.bus
        (rf"(?<= ){NEW_SPECIES.pattern}[.-]?", "sp. nov. "),
        (r"(?<= )(sp|cf|aff|nr|ssp|subsp|var|n|nov)\.(?=\w)", r"\1. "),  # Aus sp.2
        (r"^\?? ?(\S+) (?:\? ?([a-z]+)|([a-z]+) ?\?)", r"\1 cf. \2\3"),  # Aus ?bus
    )
]


@lru_cache(maxsize=1 << 17)
def parse_name(text: str, embedded: bool = False) -> Taxon:
    """`embedded` says that the text comes from a header, where a voucher or a remark may follow the name."""
    if (plain := _BINOMIAL.fullmatch(text)) and _is_ordinary(plain[1], plain[2]):
        return Taxon(text, plain[1], text, provisional=not plain[2].isalpha())
    if (lettered := lettered_name(text)) and "_" in lettered.genus:
        return lettered
    label = " ".join(html.unescape(text[:_MAX_NAME]).translate(_UNSEEN).split())
    if is_blank(label):
        return NO_TAXON
    if _MORPHOSPECIES.fullmatch(label):
        return Taxon(label, species=label, provisional=True)
    if (two := _TWO_BINOMIALS.match(label)) and _are_of_two_genera(*two.groups()):
        return Taxon(label, species=f"{two[1]} {two[2]}/{two[3]} {two[4]}", provisional=True)  # No genus is sure.
    words = _split(label)
    doubted = len(words) > 1 and bare(words[0]) in QUALIFIERS
    if doubted:
        words = [words[1], words[0], *words[2:]]
    if not words or not _GENUS.fullmatch(words[0]) or is_plain(words[0]) or bare(words[0]) in UNNAMED:
        return Taxon(label)
    words = _recased(words, embedded)
    head, rest = words[0], words[1:]
    if rest and _SUBGENUS.fullmatch(rest[0]):
        rest = rest[1:]
    if head.islower() and (head.isalpha() or embedded):
        return Taxon(label)
    rank = "" if _is_genus_despite_ending(head, rest) else higher_rank(head)
    genus, lineage = ("" if rank else head), ((Rank(rank), head),) if rank in ABOVE_GENUS else ()
    epithet, provisional, compared = _specific_part(rest, embedded)
    if not epithet or (rank and not provisional):
        is_code = not head.isalpha() or head.isupper()
        return Taxon(label, "" if is_code else genus, lineage=lineage)
    species = f"{head} {epithet}"
    below = "" if provisional else _subspecies(rest[1:], embedded)
    return Taxon(
        label=label,
        genus=genus,
        species=species,
        subspecies=f"{species} {below}" if below else "",
        provisional=provisional,
        compared_with=f"{head} {compared}" if compared else "",
        lineage=lineage,
    )


def lettered_name(text: str) -> Taxon | None:
    """A name of GTDB's, as it is spelt. Outside a classification, a letter on the epithet alone may be a read's."""
    name = _LETTERED.fullmatch(text) if "_" in text else None
    if name is None or not _is_ordinary(name["stem"], name["epithet"]):
        return None
    is_numbered = not name["epithet"].isalpha()
    if not is_numbered and not looks_latin(name["epithet"]):
        return None
    return Taxon(text, name["genus"], text, provisional=is_numbered)


def _are_of_two_genera(genus: str, epithet: str, other_genus: str, other_epithet: str) -> bool:
    return (
        _is_ordinary(genus, epithet) and _is_ordinary(other_genus, other_epithet) and not genus.startswith(other_genus)
    )


def starts_with_gene(words: Sequence[str]) -> bool:
    """As in "alpha tubulin" and "beta-tubulin", of which the first word could be a subspecies."""
    first, second, *_ = [*" ".join(words[:2]).lower().replace("-", " ").split(), "", ""]
    return first in GENE_WORDS and second.rstrip(",") in ("tubulin", "actin", "globin", "fibrinogen", "kinase")


def bare(word: str) -> str:
    return word.lower().rstrip(".")


def is_epithet(word: str) -> bool:
    return _EPITHET.fullmatch(word) is not None and not is_plain(word) and word not in AUTHOR_WORDS


def is_split_code(word: str) -> bool:
    """Does this word, after a binomial, mark an interim species? "DHJ02", "sp2" and "cladeA" do."""
    return bool(SPLIT_CODE.fullmatch(word) or _NUMBERED_UNIT.fullmatch(word)) and not is_plain(word)


def _is_ordinary(genus: str, epithet: str) -> bool:
    return _is_ordinary_genus(genus) and not (
        epithet in RESERVED or is_plain(epithet) or NEW_SPECIES.fullmatch(epithet)
    )


@lru_cache(maxsize=1 << 16)
def _is_ordinary_genus(genus: str) -> bool:
    return not (genus.lower() in RESERVED or is_plain(genus) or higher_rank(genus))


def _is_genus_despite_ending(head: str, rest: list[str]) -> bool:
    """Only a genus takes an epithet, so "Plecoptera reflexa" is a moth. No genus ends as a family does."""
    epithet = next((word for word in rest[:2] if bare(word) not in QUALIFIERS), "")
    is_family = higher_rank(head) in (Rank.FAMILY, Rank.SUBFAMILY)
    return not is_family and is_epithet(epithet) and looks_latin(epithet) and epithet not in RESERVED


def _split(label: str) -> list[str]:
    text = _MARKUP.sub("", label)
    for pattern, usual in _RESPELLINGS:
        text = pattern.sub(usual, text)
    words = text.split()
    while words and words[0].lower() in _PREFIXES:
        words = words[1:]
    if len(words) > 2 and words[1] in ("x", "X", "×") and words[2].islower():
        words[1:3] = [f"×{words[2]}"]
    return words


def _recased(words: list[str], embedded: bool) -> list[str]:
    """Undo lower case, upper case and title case."""
    head, second = words[0], words[1] if len(words) > 1 else ""
    if not head.isalpha() or len(head) < 3:
        return words
    if embedded and head.isupper() and second.istitle():  # "COI Aus bus" or "USA Aus bus"
        return words
    if head.islower() or head.isupper():
        is_open = bare(second) in UNNAMED or bare(second) in QUALIFIERS
        sure = is_open or looks_latin(second) or higher_rank(head)
        if sure or (not embedded and (second.isalpha() or looks_latin(head))):
            lowered = [word.lower() if re.fullmatch(r"\D{2,}", word) else word for word in words[1:]]
            return [head.capitalize(), *(lowered if head.isupper() else words[1:])]
    elif not embedded and len(words) == 2 and second.istitle() and looks_latin(second):
        return words if second.lower() in LATIN_LOOKING or is_place(second) else [head, second.lower()]
    return words


def _specific_part(words: list[str], embedded: bool) -> tuple[str, bool, str]:
    """What follows the genus in the species' label, whether it is provisional, and the epithet compared with."""
    if not words:
        return "", False, ""
    first, rest = words[0], words[1:]
    if bare(first) in UNNAMED:
        return _unnamed(words, embedded)
    if bare(first) in UNITS:
        return f"{first} {rest[0]}" if rest else "", bool(rest), ""
    if qualifier := QUALIFIERS.get(bare(first)):
        if not rest or bare(rest[0]) in UNNAMED or not rest[0].replace("-", "").isalnum() or is_plain(rest[0]):
            return "", False, ""
        epithet = rest[0].lower() if rest[0].isalpha() else rest[0]
        # "aff." and "nr." assert another species; "cf." only doubts this one.
        is_numbered = not embedded and len(rest) == 2 and SHORT_CODE.fullmatch(rest[1])
        code = rest[1] if is_numbered else _split_code(rest[1:], embedded)
        return f"{qualifier} {epithet} {code}".strip(), True, epithet if qualifier == "cf." else ""
    if run_together := re.fullmatch(r"cf([a-z]{4,})|nr[a-z]{4,}", first):  # provisional, and kept as it is spelt
        return first, True, run_together[1] or ""
    if not is_epithet(first):
        if not _INTERIM.fullmatch(first) or is_plain(first) or is_place(first) or first in AUTHOR_WORDS:
            return "", False, ""
        return first, True, first.partition("/")[0] if "/" in first else ""
    if len(rest) > 1 and rest[0] in ("x", "X", "×"):
        parent = rest[1:3] if rest[1][0].isupper() else rest[1:2]
        if is_epithet(parent[-1]):
            return " ".join([first, "x", *parent]), False, ""
    if rest and bare(rest[0]) in AGGREGATES:
        code = _split_code(rest[1:], embedded)
        return f"{first} {rest[0].lower()} {code}".strip(), True, "" if code else first
    code = _split_code(rest, embedded)
    return f"{first} {code}".strip(), bool(code), ""


def _unnamed(words: list[str], embedded: bool) -> tuple[str, bool, str]:
    """The "sp." names: a species of its own with a code or as "sp. nov.", otherwise none."""
    count = next((index for index, word in enumerate(words) if word.rstrip(".") not in UNNAMED and index), len(words))
    is_new = not {"n", "nov"}.isdisjoint(map(bare, words[:count]))
    rest = words[count:]
    if rest and bare(rest[0]) in QUALIFIERS:
        return _specific_part(rest, embedded)
    code: list[str] = []
    for word in rest:
        is_remark = bare(word) in DESCRIPTIONS or bare(word) in STAGES or word[0] == "(" or not word.strip("?-.")
        if is_remark or (embedded and code and not _continues_code(code[0], word)):
            break
        code.append(word)
    if not code and not is_new:
        return "", False, ""
    return " ".join(["sp. nov." if is_new else "sp.", *code]), True, ""


def _continues_code(first: str, word: str) -> bool:
    """Both "sp. CBS 123" and "sp. 1 VML-2021a" are names, whereas "sp. A EX004" ends in a voucher."""
    if SHORT_CODE.fullmatch(first):
        return _SUBMITTER_TAG.fullmatch(word) is not None
    return word.isupper() or any(map(str.isdigit, word))


def _split_code(words: list[str], embedded: bool) -> str:
    """The words after a binomial that mark one of the interim species into which it has been split."""
    if not words:
        return ""
    first = words[0]
    if is_split_code(first) or _INTERIM_SUBSPECIES.fullmatch(first):
        return first
    if len(words) == 3 and {bare(first), bare(words[1])} <= UNNAMED and SHORT_CODE.fullmatch(words[2]):
        return f"sp. nov. {words[2]}"
    if len(words) > 1:
        unit, code = bare(first), words[1]
        is_short = SHORT_CODE.fullmatch(code) is not None
        is_code = is_short or code.isupper() or any(map(str.isdigit, code))
        if unit in _SPLITS or (unit == "sp" and is_code) or (unit in UNITS - {"form", "type"} and is_short):
            return f"sp. {code}" if unit == "sp" else f"{first} {code}"
    return first if not embedded and len(words) == 1 and _FIELD_CODE.fullmatch(first) else ""


def _subspecies(words: list[str], embedded: bool) -> str:
    for index, word in enumerate(words[:-1]):
        if bare(word) in QUALIFIERS:  # "Aus bus cf. var. cus" is sure only of the species.
            return ""
        # "f." after an author is "filius", not a form.
        if word.rstrip(".") in INFRASPECIFIC and (is_epithet(words[index + 1]) or words[index + 1].isdigit()):
            return words[index + 1]
    third = words[0] if words else ""
    if re.fullmatch(r"ssp\d+", third):
        return third
    if not is_epithet(third) or len(third) < 3 or third in UNNAMED | UNITS | INFRASPECIFIC | QUALIFIERS.keys():
        return ""
    if starts_with_gene(words) or (embedded and is_place(third.title())):
        return ""
    return third if not embedded or len(words) == 1 or looks_latin(third) else ""
