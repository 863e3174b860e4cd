"""Words that tell a scientific name from the text around it."""

from functools import lru_cache

from barcodegui.core.patterns import lazy_pattern
from barcodegui.taxonomy.ranks import Rank


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


BLANKS = _words("none null na n/a #n/a nan - -- ? . unknown unidentified unassigned unclassified undetermined missing")

# What follows the name in a GenBank definition line.
DESCRIPTIONS = _words("""
    voucher isolate strain clone haplotype specimen culture cultivar breed ecotype biotype personal bio-material from
    cytochrome mitochondrial mitochondrion chloroplast plastid nuclear gene genes genomic genome partial complete
    internal ribosomal small large ribulose maturase elongation histone tubulin nadh dna rna rrna mrna trna barcode
    sequence sequences region subunit environmental sample unverified consensus contig reversed forward reverse
    assembly alignment extraction trimmed edited length size
    apicoplast kinetoplast nucleomorph cyanelle chromatophore plasmid chromosome maxicircle minicircle organelle
    microsatellite mitogenome plastome putative hypothetical intergenic spacer similar genotype serovar
    macronuclear micronuclear
""")

# The first words of some genes' names, which would pass for epithets.
GENE_WORDS = _words("alpha beta gamma delta arginine isocitrate malate triose glucose")

STAGES = _words("male female adult juv juvenile imm immature larva larvae pupa pupae exuviae nymph egg eggs")

# Everyday words of the laboratory and the field, which are neither genus nor epithet.
PLAIN_WORDS = (
    DESCRIPTIONS
    | BLANKS
    | STAGES
    | _words("""
    samples plate well tube run lane read reads seq query test control blank negative positive neg pos pcr primer
    extract batch lot box tray vial site plot station transect trap malaise pitfall pool mix mock library ref reference
    individual ind indiv id no not new old my our the and for with without of in on at to by or is this that
    one two three four five six seven eight nine ten eleven twelve first second third last other same
    fwd rev copy repeat rerun redo replicate rep dup duplicate final raw clean good bad poor failed fail short long
    leg legs wing tissue muscle blood fin skin hair
    feather scat faeces feces gut stomach leaf root seed soil water sediment swab filter fillet steak product market
    lake river pond stream forest field garden beach island sea bay cave north south east west upper lower
    united sri puerto san santa saint mystery unnamed uncultured unlabelled undescribed undet indet incertae sedis
    fish bird insect beetle moth butterfly fly bee wasp ant spider snail worm frog plant fungus fungal animal
    alga algae archaeon bacterium eukaryote organism metagenome endophyte symbiont endosymbiont
    hybrid holotype paratype type mycorrhiza ectomycorrhiza ascomycete basidiomycete parasite
    quality data file name note notes untitled example project cluster node scaffold amplicon marker locus
    red green blue black white brown yellow big little left right top bottom here there
""")
)

AUTHOR_WORDS = _words("de del della der den des di du da van von la le et ex auct sensu nec non emend nom comb stat")
# Authors and places that would pass for an epithet in title case.
LATIN_LOOKING = _words("linnaeus fabricius walker cramer muller scopoli latreille pallas fries rica guinea africa")
# Countries and regions. With a capital, after a genus, they say where it was found; a few are genera too.
_PLACES = _words("""
    usa uk uae drc png nz rsa europe asia america antarctica oceania alaska alberta albania algeria andorra angola
    argentina arizona armenia australia austria bahamas belarus belgium belize bermuda bolivia borneo bosnia botswana
    bulgaria california cambodia cameroon canada chile china colombia congo corsica costa crete croatia cuba cyprus
    czechia dominica ecuador eritrea estonia ethiopia fiji florida france gabon galapagos gambia georgia ghana greece
    guatemala guiana guyana haiti hawaii honduras india indonesia jamaica java kenya korea laos latvia lebanon liberia
    libya lithuania macedonia madagascar madeira malawi malaysia mali malta manitoba mauritius mexico moldova mongolia
    montenegro morocco mozambique namibia nicaragua niger nigeria ontario panama papua peru philippines romania russia
    rwanda samoa sardinia serbia seychelles siberia singapore slovakia slovenia somalia sulawesi sumatra suriname syria
    tanzania tasmania texas togo tonga tunisia uganda ukraine venezuela virginia zambia zimbabwe netherlands
""")

_HIGHER_TAXA = {
    Rank.KINGDOM: "animalia metazoa plantae viridiplantae fungi bacteria archaea eukaryota protista chromista",
    Rank.PHYLUM: """arthropoda chordata mollusca annelida cnidaria echinodermata nematoda porifera platyhelminthes
        rotifera bryozoa nemertea tardigrada""",
    Rank.CLASS: """insecta arachnida collembola malacostraca copepoda ostracoda branchiopoda diplopoda chilopoda aves
        actinopterygii actinopteri teleostei elasmobranchii mammalia amphibia reptilia gastropoda bivalvia cephalopoda
        polychaeta clitellata oligochaeta anthozoa hydrozoa""",
    Rank.ORDER: """lepidoptera diptera coleoptera hymenoptera hemiptera orthoptera trichoptera ephemeroptera
        plecoptera odonata neuroptera psocodea psocoptera thysanoptera blattodea mantodea dermaptera araneae opiliones
        mesostigmata decapoda amphipoda isopoda anura squamata rodentia chiroptera""",
}
_RANK_OF = {name: rank for rank, names in _HIGHER_TAXA.items() for name in names.split()}
_RANK_ENDING = lazy_pattern(
    r"[a-z]{2}(?:(?P<family>idae|aceae)|(?P<subfamily>inae|oideae)|(?P<tribe>[a-z]ini)|"
    r"(?P<order>[a-z](?<!eph)ales|iformes)|(?P<class>mycetes|phyceae)|(?P<phylum>mycota)|(?P<subphylum>mycotina))$"
)
_LATIN = lazy_pattern(r"(?=.*[aeiouy].)[a-z-]{2,}(?:[aeosx]|(?<!a)i|um|[aeou]r|on)")
# The endings of the words that describe genes, such as "reductase" and "transcription".
_ENGLISH = lazy_pattern(
    r"[a-z-]{3,}(?:ase|some|plast|[st]ion|(?:ei|[lpst]i)n|ial|[cmnr]al|[lmnrt]ic|ive|ated|ing|like)"
)


def is_blank(text: str) -> bool:
    return not text or text.lower() in BLANKS


def is_plain(word: str) -> bool:
    """Is this an everyday word, perhaps numbered, such as "Plate1"?"""
    return word.lower().rstrip("0123456789-.,:;#") in PLAIN_WORDS


def is_place(word: str) -> bool:
    return not word.islower() and word.lower() in _PLACES


def looks_english(word: str) -> bool:
    return _ENGLISH.fullmatch(word) is not None


@lru_cache(maxsize=1 << 16)
def looks_latin(word: str) -> bool:
    return _LATIN.fullmatch(word.lower()) is not None and not is_plain(word)


@lru_cache(maxsize=1 << 16)
def higher_rank(name: str) -> str:
    """The rank of a name above the genus, where its ending or the list of well-known taxa shows it."""
    ending = _RANK_ENDING.search(name.lower())
    return _RANK_OF.get(name.lower()) or (ending and ending.lastgroup) or ""
