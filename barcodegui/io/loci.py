"""One name for each locus, whatever the file calls it."""

import re
from functools import lru_cache

from barcodegui.core.patterns import lazy_pattern

# The loci of mitochondria and plastids, of which a specimen has one haplotype.
MITOCHONDRIAL = lazy_pattern(r"CO.*|CYTB|1[26]S|ND.*|ATP.|D-loop")
ORGANELLAR = lazy_pattern(MITOCHONDRIAL.pattern + r"|rbcL|matK|trn.*|rp[lo].*|ycf1|ndhF|atpB|tufA|psbA|UPA|23S")

_SYNONYMS = {
    "COI": "co1 cox1 coxi coi5p coi5 co15p mtco1 mtcoi",
    "COI-3P": "coi3 co13p",
    "COII": "co2 cox2 coxii mtco2",
    "COIII": "co3 cox3 coxiii mtco3",
    "CYTB": "cob cyb mtcyb",
    "12S": "rrns mtrnr1",
    "16S": "rrnl mtrnr2",
    "18S": "ssu 18s5p",
    "28S": "lsu 25s 26s",
    "ITS": "nrits its12 its158sits2",
    "rbcL": "rbcla",
    "trnH-psbA": "psbatrnh",
    "trnL-F": "trnltrnf trnftrnl",
    "EF1-alpha": "ef1a ef1α ef1 tef1 tef1a tef1alpha tef",
    "Wnt1": "wg wingless",
    "D-loop": "controlregion",
    "TUB2": "bena betatubulin btub",
    **{f"ND{number}": f"nad{number} nadh{number} mtnd{number}" for number in ("1", "2", "3", "4", "4L", "6")},
    "ND5": "nad5 nadh5 mtnd5 nd50",
}
_OTHERS = """ITS1 ITS2 rbcS matK trnL rpl16 rpoB rpoC1 ycf1 ndhF atpB tufA psbA UPA 23S CAD H3 RAG1 RAG2 RPB1 RPB2
    ATP6 ATP8 GAPDH IDH MDH RpS2 RpS5 ArgKin"""

# In order of precedence: a record that spans a spacer or COI also names the genes beside it.
_PHRASES = [
    (locus, lazy_pattern(pattern, re.IGNORECASE))
    for locus, pattern in (
        ("ITS", r"internal transcribed spacer|\bITS ?[12]\b"),
        ("trnH-psbA", r"psbA\W.*(?:trnH|tRNA-His)|(?:trnH|tRNA-His)\W.*psbA"),
        ("trnL-F", r"trnL(?:\W?UAA\)?)?[-–/ ]+(?:trn)?F\b"),
        ("COI", r"oxidase,? (?:c )?(?:subunit |polypeptide )?(?:1|I|one)\b"),
        ("COII", r"oxidase,? (?:c )?(?:subunit |polypeptide )?(?:2|II)\b"),
        ("COIII", r"oxidase,? (?:c )?(?:subunit |polypeptide )?(?:3|III)\b"),
        ("CYTB", r"cytochrome[ -]b\b"),
        ("rbcS", r"\brbcS|(?:carboxylase|rubisco)[^;]*small (?:subunit|chain)"),
        ("rbcL", r"bis?phosphate carboxylase|rubisco large"),
        ("matK", r"maturase K"),
        ("EF1-alpha", r"elongation factor[ -]1"),
        ("D-loop", r"control region"),
        ("12S", r"small subunit ribosomal RNA.*mitochondrial"),
        ("16S", r"large subunit ribosomal RNA.*mitochondrial"),
        *(
            (f"ND{number}", rf"NADH dehydrogenase,? subunit {number}\b")
            for number in ("1", "2", "3", "4", "4L", "5", "6")
        ),
    )
]
_LARGE_SUBUNIT = lazy_pattern(r"\brbcL|large (?:subunit|chain)", re.IGNORECASE)
_SPACER = lazy_pattern(r"\b([a-z]{3}[A-Z\d]\w*)[-–]([a-z]{3}[A-Z\d]\w*) (?:intergenic )?spacer")
_FILLER = lazy_pattern(r"[\W_]+|r[dr]na|mtdna|gene|sequences?|seq|barcode|marker|dna")


def _key(text: str) -> str:
    return _FILLER.sub("", text.lower())


_LOCI = {_key(name): name for name in (*_SYNONYMS, *_OTHERS.split())}
_LOCI |= {synonym: name for name, synonyms in _SYNONYMS.items() for synonym in synonyms.split()}


@lru_cache(maxsize=4096)
def known_locus(text: str) -> str:
    """The usual name of the locus that the whole text names, or nothing."""
    return _LOCI.get(_key(text), "")


def locus_name(text: str) -> str:
    """The name under which a locus is analysed: "COI" for CO1, COX1 and COI-5P. Others stay as written."""
    return known_locus(text) or locus_in(text) or text.strip()


@lru_cache(maxsize=4096)
def locus_in(description: str) -> str:
    """The locus that a description such as GenBank's definition line names, or nothing.

    Of several it gives the likeliest barcode. The sequence has the last word, when a library is built.
    """
    for locus, phrase in _PHRASES:
        if phrase.search(description):
            return "rbcL" if locus == "rbcS" and _LARGE_SUBUNIT.search(description) else locus
    if spacer := _SPACER.search(description):  # its two genes are named in either order
        return "-".join(sorted(spacer.groups()))
    # Short symbols such as H3 or CAD are as often wells and vouchers, unless called genes.
    words = re.findall(r"[^\s_,;()\[\]=|]+", description)
    loci = [locus for word in words if (locus := known_locus(word))]
    if "gene" not in words:
        loci = [locus for locus in loci if locus in _SYNONYMS or locus == "matK"]
    return "COI" if "COI" in loci else next(iter(loci), "")


def locus_among_words(name: str) -> str:
    """The one locus that the name of a file or of a set of sites holds, as in `moths_ITS2`, or nothing."""
    for words in ([name], re.split(r"[_. ]", name), re.split(r"[_. -]", name)):
        if found := set(map(known_locus, words)) - {""}:
            return found.pop() if len(found) == 1 else ""
    return ""


def may_be_diploid(locus: str) -> bool:
    return not ORGANELLAR.fullmatch(known_locus(locus))
