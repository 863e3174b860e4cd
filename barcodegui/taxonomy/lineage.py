"""Taxa from classifications: the strings of UNITE, SINTAX, QIIME, MIDORI, SILVA and PR2, or one column a rank."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

from barcodegui.core.patterns import lazy_pattern
from barcodegui.taxonomy.names import (
    AGGREGATES,
    INFRASPECIFIC,
    ORGANELLE,
    QUALIFIERS,
    UNNAMED,
    bare,
    is_epithet,
    lettered_name,
    parse_name,
)
from barcodegui.taxonomy.ranks import ABOVE_GENUS, MAIN_RANKS, Rank
from barcodegui.taxonomy.taxon import Taxon
from barcodegui.taxonomy.vocabulary import higher_rank, is_blank

QUALIFIER = "qualifier"  # the key of Darwin Core's identificationQualifier, among the ranks for `taxon_from`

_RANK_OF_PREFIX: dict[str, str] = {rank[0]: rank for rank in MAIN_RANKS} | {rank: rank for rank in Rank}
_RANK_OF_PREFIX |= dict.fromkeys(("d", "sk", "domain", "superkingdom"), Rank.KINGDOM)
_RANK_WORD = rf"(?i:(?:super|sub|infra|parv)?(?:{'|'.join(Rank)})|domain|division|clade|no ?rank|rootrank)"
# A rank before a name: "g__", "g:", "g_", "genus_" or "genus=".
_PREFIX = rf"(?:[a-zA-Z]{{1,2}}__|[a-z][:_]|{_RANK_WORD}(?:__|[_:=]))"
_RANKED_STEP = lazy_pattern(rf"(?={_PREFIX})([A-Za-z ]+)(?:__|[_:=])(.*)")
_BEFORE_RANKED_STEP = lazy_pattern(rf"[;,|]\s*(?={_PREFIX})")
_KEY = r"(?i:tax|taxonomy|lineage)="

# What databases add to a name in a classification.
_ADDITIONS = lazy_pattern(
    r"(?<![^;,\s])D_\d+__"  # SILVA's depth
    rf"|{ORGANELLE.pattern}"
    r"|(?<! )\([\d.]+\)"  # a classifier's support
    r"| ?[(\[][A-Z][A-Z_]*\d{4}[\w.]*[)\]]"  # an accession
    r"|_SH\d+\.\d+FU"  # UNITE's species hypothesis
    r"|\""
)
_MARK_OF_ADDITION = lazy_pattern(r'[_:(\["]')  # Each of those has one, which is far quicker to look for.
_TAXON_NUMBER = lazy_pattern(r"_\d+$")
_PLACEHOLDER = lazy_pattern(
    rf"(?i:incertae[_ ]sedis|^un(?:cultured|class|ident)|_unclassified$)|_X+(?:_sp\.?)?$|^{_RANK_WORD}_"
)
_ACCESSION_STEP = lazy_pattern(r"[A-Z][A-Z_]*\d{4}[\w.-]*")
_NAME_AFTER_STEP = lazy_pattern(r"([A-Z][a-z]+) ([A-Z][a-z]+[ _][a-z].*)")

_STEP_END = r"(?::[a-z]+|\([\d.]+\))?\"?[;,] ?\"?"
# The start of a classification.
LINEAGE = lazy_pattern(
    r"(?=[^=;,_]*+[=;,_])"  # Each kind has one of these marks, so a plain name is dismissed at once.
    rf"(?:{_KEY}|(?:[a-z]__|[dk]:|D_0__)[^;,]*[;,]|[a-z]__[^;,|]*\|[a-z]__|[gs]__[A-Z]"
    rf"|{_PREFIX}[A-Z][^;,]*[;,] ?{_PREFIX}"
    rf"|\"?(?:[A-Z][a-z]+|root|cellular organisms)(?:_\d+)?{_STEP_END}(?:[A-Za-z][\w-]*{_STEP_END})[A-Za-z][^;,]*[;,]"
    r"|(?:[A-Z][a-z]+; ?)?(?P<genus>[A-Z][a-z]+); ?(?:(?P=genus)[ _][a-z][^;]*|[a-z][a-z-]{2,});?$"
    r"|(?:[A-Z][a-z]+; ?)?[A-Z][a-z]+(?:idae|aceae); ?[A-Z][a-z]+(?:[ _][a-z][^;]*)?;?$)"
)


@lru_cache(maxsize=1 << 17)
def parse_lineage(text: str) -> Taxon:
    """The taxon of a classification, whether or not it states its ranks."""
    text = re.split(_KEY, text, maxsplit=1)[-1] if "=" in text else text
    text = (_ADDITIONS.sub("", text) if _MARK_OF_ADDITION.search(text) else text).strip()
    steps = [step.strip() for step in text.rstrip(";").split(";" if ";" in text.rstrip(";") else ",")]
    # MIDORI writes "order_Aidae" for a missing order, so a few prefixes do not show that the ranks are stated.
    is_ranked = 2 * sum(map(_states_rank, steps)) > len(steps) or _RANKED_STEP.match(text)
    if is_ranked:
        steps = [step.partition(";")[0].strip(", ") for step in _BEFORE_RANKED_STEP.split(text)]
    steps = [step for step in steps if step]
    if all(_TAXON_NUMBER.search(step) for step in steps):
        steps = [_TAXON_NUMBER.sub("", step) for step in steps]
    if is_ranked:
        stated = [match.groups() for step in steps if (match := _RANKED_STEP.fullmatch(step))]
    elif len(steps) > 1 and all(re.fullmatch(_RANK_WORD, step) for step in steps[1::2]):  # RDP's "Fungi;domain;"
        stated = list(zip(steps[1::2], steps[::2], strict=False))
    else:
        stated = list(_guess_ranks([step for step in steps if step.lower() != "root"]).items())
    ranks = {_RANK_OF_PREFIX.get(prefix.lower(), ""): name.strip() for prefix, name in stated}
    return taxon_from({rank: name for rank, name in ranks.items() if rank and not _is_placeholder(name)})


# The higher steps recur in one classification after another.
@lru_cache(maxsize=4096)
def _states_rank(step: str) -> bool:
    return bool(_RANKED_STEP.match(step))


@lru_cache(maxsize=4096)
def _is_placeholder(step: str) -> bool:
    return bool(_PLACEHOLDER.search(step))


def _guess_ranks(steps: list[str]) -> dict[str, str]:
    """Ranks for a classification that states none."""
    while len(steps) > 2 and _ACCESSION_STEP.fullmatch(steps[-1]):
        steps = steps[:-1]
    if len(steps) > 2 and is_epithet(steps[-1]) and (is_epithet(steps[-2]) or parse_name(steps[-2]).species):
        steps = [*steps[:-2], f"{steps[-2]} {steps[-1]}"]  # a subspecies
    if steps and (both := _NAME_AFTER_STEP.fullmatch(steps[-1])):
        steps = [*steps[:-1], *both.groups()]
    named = [step for step in steps if not is_blank(step) and not _is_placeholder(step)]
    ranks = {rank: step for step in named if " " not in step and (rank := higher_rank(step)) and "_" not in step}
    if _has_main_ranks(steps, ranks):
        return dict(zip(MAIN_RANKS, steps, strict=False))
    if len(named) > 1 and named[-2].istitle() and (is_epithet(first := named[-1].split()[0]) or bare(first) in UNNAMED):
        ranks |= {Rank.GENUS: named[-2], Rank.SPECIES: named[-1]}
    elif named and re.search("[ _]", named[-1]):
        ranks[Rank.SPECIES] = named[-1]
    elif len(named) > 1 and higher_rank(named[-2]) in (Rank.FAMILY, Rank.SUBFAMILY, Rank.TRIBE):
        ranks[Rank.GENUS] = named[-1]
    return ranks


def _has_main_ranks(steps: list[str], recognised: Mapping[str, str]) -> bool:
    """Is there one step for each main rank, from the kingdom to the genus or the species?"""
    if len(steps) not in (len(MAIN_RANKS) - 1, len(MAIN_RANKS)):
        return False
    by_place = dict(zip(MAIN_RANKS, steps, strict=False))
    if parse_name(by_place[Rank.GENUS]).species or is_epithet(by_place[Rank.GENUS]):
        return False
    # Authors differ by a rank over what is a class or an order, but not over what is a family.
    offsets = {
        rank: abs(steps.index(recognised[rank]) - MAIN_RANKS.index(rank)) for rank in by_place if rank in recognised
    }
    return not offsets.get(Rank.FAMILY) and max(offsets.values(), default=0) <= 1


def taxon_from(ranks: Mapping[str, str]) -> Taxon:
    """The taxon with these names by rank. The species and the subspecies may be epithets or whole names."""
    ranks = {rank: name for rank, name in ranks.items() if not is_blank(name) or (rank, name) == (QUALIFIER, "?")}
    genus = ranks.get(Rank.GENUS, "")
    if genus and (lettered := lettered_name(ranks.get(Rank.SPECIES, ""))) and lettered.genus == genus:
        return with_lineage(lettered, ranks)
    name = _whole_name(genus, ranks.get(Rank.SPECIES, "").replace("_", " ").strip())
    below = ranks.get(Rank.SUBSPECIES, "")
    if below and name:
        name = (
            below
            if parse_name(below).subspecies
            else f"{parse_name(name).species or name} subsp. {below.split()[-1].lower()}"
        )
    taxon = with_lineage(_qualified(parse_name(name or below), ranks.get(QUALIFIER, "")), ranks)
    if not taxon.lineage:
        return taxon
    is_higher = not genus and any(taxon.genus == name for _, name in taxon.lineage)
    is_homonym = ranks.get(higher_rank(genus), genus) != genus  # as the moth genus Plecoptera is of an order
    genus = "" if is_higher else taxon.genus or (genus if is_homonym else parse_name(genus).genus)
    if taxon.label and genus == taxon.genus:
        return taxon
    return replace(taxon, label=taxon.label or taxon.lineage[-1][1], genus=genus)


def _qualified(taxon: Taxon, qualifier: str) -> Taxon:
    """Darwin Core keeps open nomenclature apart from the name: "cf.", "cf. var. cus", "sp. 2" or "group"."""
    words = re.sub(r"\?|^(?:sp\. )?inc\b\.?", "cf. ", qualifier).replace(".", ". ").split()
    head = taxon.genus or taxon.label.partition(" ")[0]
    words = words[1:] if words[:1] == [head] else words
    if not words or not head or taxon.provisional:
        return taxon
    if bare(words[0]) not in QUALIFIERS:
        is_open = bare(words[0]) in UNNAMED | AGGREGATES or re.fullmatch(r"sp(?:\d\w*|[A-Z])", words[0])
        named = parse_name(" ".join([taxon.species or head, *words]))
        return named if is_open and named.provisional else taxon
    doubted = [word for word in words[1:] if word != head]
    if doubted and taxon.species and _is_below_species(doubted[0], taxon):
        return replace(taxon, label=" ".join([taxon.species, *words]), subspecies="")
    if not taxon.genus:
        return taxon
    return parse_name(" ".join([head, words[0], *(taxon.species.split()[1:] or doubted)]))


def _is_below_species(word: str, taxon: Taxon) -> bool:
    return bare(word) in INFRASPECIFIC or (taxon.subspecies.endswith(f" {word}") and word not in taxon.species.split())


def with_lineage(taxon: Taxon, ranks: Mapping[str, str]) -> Taxon:
    lineage = _joined_lineage(taxon.lineage, tuple(map(ranks.get, ABOVE_GENUS)))
    return replace(taxon, lineage=lineage) if lineage else taxon


@lru_cache(maxsize=1 << 14)
def _joined_lineage(known: tuple[tuple[Rank, str], ...], names: tuple[str | None, ...]) -> tuple[tuple[Rank, str], ...]:
    """`names` has an entry for each rank above the genus. The species of a family then share one lineage."""
    stated = {rank: _capitalised(name) for rank, name in zip(ABOVE_GENUS, names, strict=True) if name is not None}
    above = dict(known) | stated
    return tuple((rank, above[rank]) for rank in ABOVE_GENUS if rank in above)


def _whole_name(genus: str, species: str) -> str:
    if not genus or not species:
        return species or genus
    first, _, rest = species.partition(" ")
    is_tautonym = (first.islower() and genus.istitle()) or not (rest or first.istitle())  # "Pica" and "pica"
    if first.lower() == genus.lower() and not is_tautonym:
        return species
    if rest and first.rstrip(".") == genus[0]:
        return f"{genus} {rest}"
    is_open = bare(first) in UNNAMED or bare(first) in QUALIFIERS
    if rest and first[0].isupper() and not is_open and (rest[0].islower() or higher_rank(first)):
        return species
    return f"{genus} {species}"


@lru_cache(maxsize=4096)
def _capitalised(name: str) -> str:
    word = unicodedata.normalize("NFKC", name).rstrip(".")
    return word.capitalize() if word.isalpha() else name
