"""Finding a name in a header where nothing marks its place."""

import re
from functools import lru_cache

from barcodegui.core.taxon import NO_TAXON, Taxon
from barcodegui.io.loci import known_locus
from barcodegui.io.names import QUALIFIERS, SHORT_CODE, SPLIT_CODE, UNNAMED, bare, is_epithet, parse_name
from barcodegui.io.vocabulary import DESCRIPTIONS, is_plain, looks_latin

_PAIR = re.compile(
    r"(?<![^\W_])(?=([A-Z][a-z]+|[A-Z]\.?)[ _]+(?:\([A-Z][a-z]+\)[ _]+)?(?:[x×][ _]|×)?([a-z][a-zà-ÿ-]+)([^\W_]*))"
)
_CASELESS_PAIR = re.compile(r"(?<![^\W_])(?=([a-z]{4,})[ _]+([a-z]{4,}|sp|cf|aff)(?![^\W_]))")
_INTERIM_TAIL = re.compile(r"[A-Z][A-Za-z]+\d+")
_DELIMITER = re.compile(r"[|;\t]|, (?!\d{4})|,(?! )| - ")


def find_name(text: str) -> int:
    """Where the first plausible binomial or "Genus sp." starts, or -1."""
    for match in _PAIR.finditer(text):
        if _is_name(match[1], match[2], match[3]):
            return match.start()
    if text.isascii() and (text.islower() or text.isupper()):
        for match in _CASELESS_PAIR.finditer(text.lower()):
            if looks_latin(match[1]) and (len(match[2]) < 4 or looks_latin(match[2])):
                return match.start()
    return -1


@lru_cache(maxsize=1 << 16)
def _is_name(genus: str, second: str, tail: str) -> bool:
    if is_plain(genus) or (len(genus) == 2 and genus.isalpha()):
        return False
    if second in UNNAMED or second in QUALIFIERS:
        return len(genus) > 2
    if not is_epithet(second) or known_locus(second + tail):
        return False
    if tail and not (len(second) > 3 and (tail.isdigit() or _INTERIM_TAIL.fullmatch(tail))):
        return False
    return len(genus) > 2 or (len(second) > 3 and looks_latin(second))


def leading_name(text: str) -> tuple[Taxon, str]:
    """The name with which a description starts, and the rest of it."""
    name = _DELIMITER.split(text, maxsplit=1)[0]
    words = name.replace("_", " ").split(" ")
    count = next((place for place, word in enumerate(words) if _ends_name(word, place)), len(words))
    name = " ".join(words[:count])
    is_title_case = count == 2 and name.istitle() and len(name) == len(text)
    taxon = parse_name(name, not is_title_case)
    return taxon if taxon.genus or taxon.species or taxon.lineage else NO_TAXON, text[len(name) :]


@lru_cache(maxsize=1 << 16)
def _ends_name(word: str, place: int) -> bool:
    return word.lower().rstrip(",:") in DESCRIPTIONS or "=" in word or (place > 0 and bool(known_locus(word)))


def name_among_codes(text: str, ends_in_voucher: bool) -> Taxon:
    """The name at the start of a label such as `Aus_bus_MNHN_12`, in which any code is likelier a voucher."""
    words = _DELIMITER.split(text, maxsplit=1)[0].replace("_", " ").split()
    if len(words) > 2 and ends_in_voucher and not (len(words[-1]) > 4 and looks_latin(words[-1])):
        words.pop()
    kept = words[:1]
    for place, word in enumerate(words[1:], 1):
        if bare(kept[-1]) in UNNAMED and bare(word) not in UNNAMED and bare(word) not in QUALIFIERS:
            if SHORT_CODE.fullmatch(word) or SPLIT_CODE.fullmatch(word) or not ends_in_voucher:
                kept.append(word)
            break
        if place == 1 and not word[0].islower() and word[0] not in "(×" and len(words) == 2 and ends_in_voucher:
            is_voucher = len(text.replace("_", " ").split()) == 2 and not word.isalpha()
            if is_voucher:
                break
        if place > 1 and not (word.rstrip(".").isalpha() or word[0] == "×" or _continues_name(word)):
            break
        # "Aus_bus1" numbers the specimens of one species.
        kept.append(re.sub(r"^([a-z]{4,})-?\d+$", r"\1", word) if place == 1 else word)
    taxon = leading_name(" ".join(kept) + " ")[0]
    return parse_name(str(taxon), True) if len(kept) > 2 and not taxon.provisional else taxon


def _continues_name(word: str) -> bool:
    return is_epithet(word) or bool(SPLIT_CODE.fullmatch(word) or SPLIT_CODE.search(word[3:]))
