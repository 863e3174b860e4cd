"""Finding a name in a header where nothing marks its place."""

import re
from functools import lru_cache

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.loci import known_locus
from barcodegui.taxonomy.names import (
    AGGREGATES,
    INFRASPECIFIC,
    NEW_SPECIES,
    QUALIFIERS,
    RESERVED,
    SHORT_CODE,
    SPLIT_CODE,
    UNITS,
    UNNAMED,
    bare,
    is_epithet,
    is_split_code,
    lettered_name,
    parse_name,
    starts_with_gene,
)
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon
from barcodegui.taxonomy.vocabulary import DESCRIPTIONS, GENE_WORDS, is_place, is_plain, looks_english, looks_latin

_PAIR = lazy_pattern(
    r"(?<![^\W_])(?=([A-Z][a-z]+(?:\d+(?=[ _]sp\d))?|[A-Z]\.?)(?:[ _]+|(?<=[A-Z]\.))"  # genus
    r"(?:\([A-Z][a-z]+\)[ _]+)?(?:[x×][ _]|×)?"  # subgenus, hybrid sign
    r"(?:n[._ ]+(?=sp))?"  # as in "n. sp."
    r"([a-z][a-zà-ÿ-]*[a-zà-ÿ])([^\W_]*))"  # epithet, and any code joined to it
)
_CASELESS_PAIR = lazy_pattern(r"(?<![^\W_])(?=([a-z]{4,})[ _]+([a-z]{4,}|sp|cf|aff)(?![^\W_]))")
_INTERIM_PAIR = lazy_pattern(r"(?<![^\W_])([A-Z][a-z]{3,})[ _]([A-Z]{3,}|[A-Z][a-z]{3,}\d\d|[a-z]{2,}[A-Z])(?![^\W_])")
_PUNCTUATED_PAIR = lazy_pattern(r"(?<![^\W_])([A-Z][a-z]{2,})([.-])([a-z]{3,})(?![^\W_])")
# "Aus_bus1" numbers the specimens of one species, and "Aus_clade1" the species.
_OPEN_WORD = "|".join([*sorted(UNITS | UNNAMED), "new", "nova", "novum", "cryptic", "undescribed", "unknown", "unk"])
_NUMBERED_EPITHET = lazy_pattern(rf"^(?!(?:(?:{_OPEN_WORD})-?){{1,3}}\d)([a-z-]{{3,}}[a-z])-?\d+$")
_NUMBERED_CODE = lazy_pattern(r"\d{1,2}[A-Z]{1,3}")  # as in "sp. 2AB"
_INTERIM_TAIL = lazy_pattern(r"[A-Z][A-Za-z]+\d+")
# A slash between two epithets or two binomials is part of the name.
_DELIMITER = lazy_pattern(r"[|;\t]|, (?!\d{4})|,(?! )| - |(?<=[a-z])/(?! ?(?:[A-Z][a-z]*\.?[ _])?[a-z]{3})")
_DESCRIBES_MOLECULE = lazy_pattern(r" (?:genes?|complete|partial|protein|[a-z]+ase|tubulin)\b")
_SUFFIX = lazy_pattern(
    r"\.(?:ab1|scf|seq|fa|fas|fasta)\b.*|(?<=[a-z]{2})-(?!DHJ|PS)[A-Z]{2,}-?\d{2}.*"
)  # a file's, a voucher


def find_name(text: str) -> int:
    """Where the first plausible binomial or "Genus sp." starts, or -1. A common name gives way to a Latin one."""
    if " " not in text and "_" not in text and "." not in text:  # An id alone has no two words.
        return -1
    first = -1
    for match in _PAIR.finditer(text):
        if _is_name(match[1], match[2], match[3]) or _is_doubted_after_initial(match):
            is_sure = looks_latin(match[2]) or text[match.start() - 1] == "("
            if (looks_latin(match[1]) or len(match[1]) == 3) and (first < 0 or is_sure):
                return match.start()
            first = match.start() if first < 0 else first
    if first >= 0:
        return first
    if text.isascii() and (text.islower() or text.isupper()):
        for match in _CASELESS_PAIR.finditer(text.lower()):
            if looks_latin(match[1]) and (len(match[2]) < 4 or looks_latin(match[2])):
                return match.start()
    return -1


def find_interim(text: str) -> re.Match[str] | None:
    """A genus and a code such as SENNOV or Burns11, which only the rest of the file can show to be a name."""
    pairs = _INTERIM_PAIR.finditer(text)
    return next((pair for pair in pairs if _is_interim(pair[1], pair[2])), None)


def _is_interim(genus: str, code: str) -> bool:
    return looks_latin(genus) and not is_place(genus) and not is_plain(code) and not known_locus(code)


def _is_doubted_after_initial(pair: re.Match[str]) -> bool:
    """An initial and "cf." make a name only if an epithet follows, as in `A_cf_bus`."""
    if pair[2] not in QUALIFIERS or len(pair[1].rstrip(".")) > 1:
        return False
    epithet = re.match(r"[._ ]+([a-z]{4,})", pair.string[pair.end(2) :])
    return epithet is not None and looks_latin(epithet[1])


def underscored(text: str) -> str:
    """The text with underscores for the hyphens or stops that join a binomial, as in `Aus-bus-EX1`."""
    pair = _PUNCTUATED_PAIR.search(text) if "-" in text or "." in text else None
    return text.replace(pair[2], "_") if pair and looks_latin(pair[1]) and looks_latin(pair[3]) else text


@lru_cache(maxsize=1 << 16)
def _is_name(genus: str, second: str, tail: str) -> bool:
    if is_plain(genus) or (len(genus) == 2 and genus.isalpha()):
        return False
    if second in UNNAMED or second in QUALIFIERS or NEW_SPECIES.fullmatch(second):
        return len(genus) > 2
    if not is_epithet(second) or known_locus(second + tail):
        return False
    is_coded = SPLIT_CODE.fullmatch(tail) or (len(second) > 3 and (tail.isdigit() or _INTERIM_TAIL.fullmatch(tail)))
    if tail and not is_coded:
        return False
    return len(genus) > 2 or (len(second) > 3 and looks_latin(second))


def leading_name(text: str, may_be_title_case: bool = True) -> tuple[Taxon, str]:
    """The name with which a description starts, and the rest of it."""
    before, voucher, after = text.partition(" voucher ")
    taxon, length = _leading_name(before, may_be_title_case and not voucher)
    return taxon, before[length:] + voucher + after


@lru_cache(maxsize=1 << 16)
def _leading_name(text: str, may_be_title_case: bool) -> tuple[Taxon, int]:
    field = _DELIMITER.split(text, maxsplit=1)[0]
    if lettered := _lettered_genus(field):
        return lettered, len(lettered.label)
    words = field.replace("_", " ").split(" ")
    count = next((index for index, word in enumerate(words) if _ends_name(word, index)), len(words))
    if count > 2 and _DESCRIBES_MOLECULE.search(text) and _starts_description(words[1], words[2], words[3:]):
        count = 2
    name = " ".join(words[:count])
    is_title_case = may_be_title_case and count == 2 and name.istitle() and len(name) == len(text)
    taxon = parse_name(name, not is_title_case)
    return taxon if taxon.genus or taxon.species or taxon.lineage else NO_TAXON, len(name)


def _lettered_genus(text: str) -> Taxon | None:
    """The name at the start of the text, if its genus has one of GTDB's letters."""
    taxon = lettered_name(" ".join(text.split(" ", 2)[:2])) if "_" in text else None
    return taxon if taxon and "_" in taxon.genus else None


def _starts_description(second: str, third: str, rest: list[str]) -> bool:
    """Is the third word of a GenBank title the start of what was sequenced, as in "Aus bus actin gene"?"""
    if third == "or":
        return False
    is_in_name = (
        bare(third) in RESERVED | INFRASPECIFIC | AGGREGATES or is_split_code(third) or SPLIT_CODE.search(third)
    )
    if is_in_name or not third[:1].islower() or not is_epithet(second) or bare(second) in RESERVED:
        return False
    if starts_with_gene([third, *rest]):
        return True
    if not is_epithet(third):
        return not _INTERIM_TAIL.search(third)
    following = rest[0].lower().rstrip(",") if rest else ""
    if following in DESCRIPTIONS - {"gene", "genes"} or known_locus(following):
        return False
    return not looks_latin(third) or third in GENE_WORDS


@lru_cache(maxsize=1 << 16)
def _ends_name(word: str, index: int) -> bool:
    if word.lower().rstrip(",:") in DESCRIPTIONS:
        return True
    return "=" in word or (index > 0 and bool(known_locus(word))) or (index > 1 and looks_english(word))


def name_among_codes(text: str, ends_in_voucher: bool) -> Taxon:
    """The name at the start of a label such as `Aus_bus_MNHN_12`, in which any code is likelier a voucher."""
    words = _DELIMITER.split(text, maxsplit=1)[0].replace("_", " ").split()
    if words and (initial := re.fullmatch(r"([A-Z]\.)([a-z].+)", words[0])):
        words[:1] = initial.groups()
    if len(words) > 1 and not words[1].startswith(("sp-", *UNITS)):
        words[1] = _SUFFIX.sub("", words[1])
    if ends_in_voucher and _is_voucher(words):
        words.pop()
    return _name_in(tuple(words), ends_in_voucher)


@lru_cache(maxsize=1 << 16)
def _name_in(words: tuple[str, ...], ends_in_voucher: bool) -> Taxon:
    kept = list(words[:1])
    for index, word in enumerate(words[1:], 1):
        last = bare(kept[-1])
        wants_code = last in UNNAMED or NEW_SPECIES.fullmatch(last) or (index in (2, 3) and last in UNITS)
        if wants_code and bare(word) not in UNNAMED and bare(word) not in QUALIFIERS:
            is_code = SHORT_CODE.fullmatch(word) or SPLIT_CODE.fullmatch(word) or _NUMBERED_CODE.fullmatch(word)
            if is_code or not (ends_in_voucher or is_place(word)):
                kept.append(word)
            break
        if index > 1 and not _continues_name(kept[-1], word):
            break
        kept.append(_NUMBERED_EPITHET.sub(r"\1", word) if index == 1 else word)
    return leading_name(" ".join(kept), may_be_title_case=False)[0]


def _is_voucher(words: list[str]) -> bool:
    """Is the last word a voucher, and not an epithet?"""
    if len(words) == 2:
        return not words[1][0].islower() and not words[1].isalpha()
    return len(words) > 2 and not (len(words[-1]) > 4 and words[-1].islower() and looks_latin(words[-1]))


def _continues_name(previous: str, word: str) -> bool:
    if is_split_code(word):
        return True
    if word.rstrip(".").isalpha():
        return word.islower() or (word.isupper() and previous.isupper()) or previous in ("x", "×")
    return word.startswith(("×", "ssp")) or SPLIT_CODE.search(word) is not None
