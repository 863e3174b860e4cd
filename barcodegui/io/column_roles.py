"""Guessing what columns hold, from their headings and from their contents."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.find_names import find_name
from barcodegui.io.layout import Fields, Role
from barcodegui.io.loci import known_locus
from barcodegui.io.read_counts import QUANTITY, mark_read_counts
from barcodegui.io.sequences import looks_like_dna
from barcodegui.taxonomy.lineage import LINEAGE
from barcodegui.taxonomy.names import BIN, is_epithet, parse_name
from barcodegui.taxonomy.ranks import ABOVE_GENUS
from barcodegui.taxonomy.vocabulary import higher_rank, is_blank, is_place, looks_latin

ACCESSION = lazy_pattern(r"(?:[A-Z]{1,2}_?\d{5,9}|[A-Z]{4,6}\d{8,10})(?:\.\d+)?(?:-SUPPRESSED|-WITHDRAWN)?")
_MOST_FIELDS = 16
_NOT_AN_ID = lazy_pattern(rf"identifier|(?:identified|determined)by|det|determiner|{QUANTITY.pattern}")
_PLACE = lazy_pattern(r"[A-Z][a-z]+(?: [A-Za-z]+)*")
_PROCESS_ID = lazy_pattern(r"[A-Z][A-Z0-9]*\d-\d\d")
_PERSON = lazy_pattern(r"(?:[^\W\d_][^\W\d_'’-]*(?:\. ?|,? |-|['’]))+[^\W\d_]+\.?")
_LAT_LON = lazy_pattern(r"\d\d?(?:\.\d+)? [NS] \d{1,3}(?:\.\d+)? [EW]")  # as GenBank writes a place
_MEASUREMENT = lazy_pattern(r"-?\d+[.,]\d+|\d{4}-\d\d-\d\d.*|\d\d?[./]\d\d?[./]\d{2,4}")  # or a date
_NEARLY_AS_DISTINCT = 0.7  # as the column that tells the rows apart best
# These head ids in some tables, and in others the person who named the specimen, or its cluster.
_AMBIGUOUS_ID_HEADINGS = {"identifier", "label", "otu", "otuid", "asv", "zotu", "esv"}

# Headings without case, spaces or punctuation, best first.
_HEADINGS = {
    Role.ID: """processid seqid sequenceid featureid id identifier otuid asvid otu asv zotu esv sequencename seqname
        label header recordid""",
    Role.SAMPLE: """sampleid sample samplename samplecode sampleno samplenumber specimenid specimen specimencode
        specimenno specimennumber individual isolate strain code labcode labid dnaid extractid
        probe muestra echantillon""",
    Role.VOUCHER: """voucher specimenvoucher voucherid voucherno vouchernumber vouchercode museumid catalognum
        catalognumber cataloguenumber catalogno occurrenceid fieldid fieldnum fieldnumber""",
    Role.ACCESSION: "accession genbankaccession insdcacs accessionnumber accessionno genbankaccno genbank acc",
    Role.SPECIES: """species speciesname scientificname organism binomial latinname taxonname specificepithet epithet
        speciesepithet genusspecies sp art artname espece espèce especie espécie specie soort morphospecies""",
    Role.IDENTIFICATION: "identification taxon scientificname determination",
    Role.QUALIFIER: "identificationqualifier qualifier",
    Role.LINEAGE: "taxonomy lineage classification higherclassification",
    Role.GENUS: "genus genusname gattung genre genero género",
    Role.SUBSPECIES: "subspecies subspeciesname subpecies infraspecificepithet ssp subsp",
    **{Role(rank): f"{rank} {rank}name" for rank in ABOVE_GENUS},
    Role.FAMILY: "family familyname familie famille familia família famiglia",
    Role.SEQUENCE: "nucleotides nuc sequence sequences seq dnasequence nucleotidesequence nucraw sequenz secuencia",
    Role.LOCUS: "markercode marker locus gene targetgene genename markername",
    Role.BIN: "binuri bin boldbin",
    Role.COUNTRY: "country countryocean countrywaterbody geolocname",
    Role.LOCALITY: "locality verbatimlocality exactsite site location fundort localité localidad",
    Role.LATITUDE: "lat latitude decimallatitude",
    Role.LONGITUDE: "lon long longitude decimallongitude",
    Role.COORDINATES: "coord latlon coordinates latlong gps decimallatitudedecimallongitude verbatimcoordinates",
    Role.DATE: "collectiondate collectiondatestart eventdate date",
    Role.COLLECTOR: "collectors collector collectedby recordedby",
    Role.TYPE: "sampletype control controltype type",
    Role.INSTITUTION: "institutionstoring inst institution institutioncode",
}
_ROLE_OF = {key: role for role, keys in _HEADINGS.items() for key in keys.split()}


def heading_key(heading: str) -> str:
    return re.sub(r"^dwc:|\(.*\)|[\W_]+", "", heading.lower())


def heading_role(cell: str) -> Role:
    return _ROLE_OF.get(heading_key(cell), Role.IGNORE) if len(cell) < 60 else Role.IGNORE


def is_heading(cell: str) -> bool:
    return heading_role(cell) is not Role.IGNORE


def guess_columns(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> tuple[Role, ...]:
    """Roles by heading. Sequences, and ids or names under unknown headings, are found by content."""
    columns = _columns(rows, len(headings))
    keys = [heading_key(heading) for heading in headings]
    roles = [Role.IGNORE] * len(headings)
    for index, values in enumerate(columns):
        is_marker = known_locus(headings[index]) and (not values or any(map(looks_like_dna, values)))
        if is_marker or (_share(looks_like_dna, values) >= 0.5 and not re.search("primer|tag|index", keys[index])):
            roles[index] = Role.SEQUENCE
    _keep_one_sequence_a_locus(roles, headings)
    for role, wanted in _HEADINGS.items():
        indices = [keys.index(key) for key in wanted.split() if key in keys and roles[keys.index(key)] is Role.IGNORE]
        if indices and role not in roles:
            roles[next((index for index in indices if columns[index]), indices[0])] = role
    if Role.ID in roles and Role.SAMPLE in roles and not columns[roles.index(Role.ID)]:
        roles[roles.index(Role.ID)] = Role.IGNORE
    _check_id(roles, columns, keys)
    _find_names(roles, columns, keys)
    _find_bold_fields(roles, columns, keys)
    mark_read_counts(roles, columns, keys)
    if Role.ID not in roles:
        stand_in = next((role for role in (Role.SAMPLE, Role.VOUCHER, Role.ACCESSION) if role in roles), None)
        if stand_in:
            roles[roles.index(stand_in)] = Role.ID
        else:
            _choose_id(
                roles, [() if _NOT_AN_ID.fullmatch(key) else values for key, values in zip(keys, columns, strict=True)]
            )
    return tuple(roles)


def _check_id(roles: list[Role], columns: Sequence[Sequence[str]], keys: Sequence[str]) -> None:
    """An ambiguous heading is not believed over people's names, or where another id tells the rows apart better."""
    if Role.ID not in roles or keys[index := roles.index(Role.ID)] not in _AMBIGUOUS_ID_HEADINGS:
        return
    others = [len(set(columns[roles.index(role)])) for role in (Role.SAMPLE, Role.VOUCHER) if role in roles]
    values = columns[index]
    has_no_numbers = keys[index] == "identifier" and others and _share(re.compile(r"\d").search, values) < 0.5
    if has_no_numbers or _are_people(values) or len(set(values)) < _NEARLY_AS_DISTINCT * max(others, default=0):
        roles[index] = Role.IGNORE


def _are_people(values: Sequence[str]) -> bool:
    return (
        _share(
            lambda value: len(value) < 60 and _PERSON.fullmatch(value) and value[0].isupper() and find_name(value) < 0,
            values,
        )
        > 0.5
    )


def _find_bold_fields(roles: list[Role], columns: Sequence[Sequence[str]], keys: Sequence[str]) -> None:
    """BOLD's Darwin Core has the process id, sample id and BIN under terms that mean other things elsewhere."""
    if "materialsampleid" not in keys or _share(_PROCESS_ID.fullmatch, columns[keys.index("materialsampleid")]) < 0.5:
        return
    for key, role in {"materialsampleid": Role.ID, "recordnumber": Role.SAMPLE, "measurementmethod": Role.BIN}.items():
        if key in keys and (role is Role.ID or role not in roles):
            roles[:] = [Role.IGNORE if other is role else other for other in roles]
            roles[keys.index(key)] = role


def _find_names(roles: list[Role], columns: Sequence[Sequence[str]], keys: Sequence[str]) -> None:
    """By content, where the headings promise no names, or "species" holds common names, or "ID" identifications."""
    shares = [_share(is_latin_binomial, values) for values in columns]
    if Role.ID in roles and not {Role.SAMPLE, Role.VOUCHER, Role.ACCESSION}.isdisjoint(roles):
        index = roles.index(Role.ID)
        if shares[index] >= 0.5 and _share(re.compile(r"\d").search, columns[index]) < 0.5:
            roles[index] = Role.IGNORE
    named = [index for index, role in enumerate(roles) if role in (Role.SPECIES, Role.IDENTIFICATION, Role.LINEAGE)]
    if named and (Role.GENUS in roles or Role.LINEAGE in roles or any(shares[index] >= 0.5 for index in named)):
        return
    candidates = [
        index
        for index, role in enumerate(roles)
        if role is Role.IGNORE and shares[index] >= 0.5 and not re.search("host|prey|food|diet|hit|match", keys[index])
    ]
    if named:
        candidates = [index for index in candidates if is_heading(keys[index])]

    def merit(index: int) -> tuple[bool, bool, float]:
        return "plant" not in keys[index], bool(re.search("final|accepted|valid|current", keys[index])), shares[index]

    if candidates:
        roles[:] = [Role.IGNORE if role is Role.SPECIES else role for role in roles]
        roles[max(candidates, key=merit)] = Role.SPECIES


def guess_fields(rows: Sequence[Sequence[str]]) -> tuple[Role, ...]:
    """Roles by content alone, for the pieces of headers and for tables without headings."""
    columns = _columns(rows, max(map(len, rows)))
    roles = [_role_by_content(values) for values in columns]
    scores = [_name_score(values, index) if roles[index] is Role.IGNORE else 0 for index, values in enumerate(columns)]
    if Role.LINEAGE not in roles:
        whole = max(_share(is_latin_binomial, values) for values in columns)
        if whole < 0.5 and (index := _genus_before_epithet(rows, roles)) >= 0:
            roles[index : index + 2] = Role.GENUS, Role.SPECIES
        elif max(scores) > 0:
            roles[scores.index(max(scores))] = Role.SPECIES
    mark_read_counts(roles, columns, [""] * len(roles))
    _choose_id(roles, columns)
    if roles[:3] == [Role.ID, Role.SPECIES, Role.IGNORE] and len(roles) <= 4:
        is_bold = _share(_PROCESS_ID.fullmatch, columns[0]) > 0.5 and _share(_PLACE.fullmatch, columns[2]) < 0.5
        roles[2] = Role.LOCUS if is_bold else Role.IGNORE
    for index, values in enumerate(columns):
        if roles[index] is Role.IGNORE and _share(ACCESSION.fullmatch, values) > 0.5:
            roles[index] = Role.ACCESSION
    return tuple(roles)


def suggest_fields(titles: Sequence[str], separator: str, from_end: bool) -> Fields:
    """A start for the user who has chosen where to cut the headers."""
    counts = Counter(len(title.split(None if separator == " " else separator)) for title in titles)
    count = min(max(1, counts.most_common(1)[0][0]), _MOST_FIELDS)
    rows = [Fields((Role.IGNORE,) * count, separator, from_end).split(title) for title in titles]
    if (index := _genus_before_epithet(rows, [Role.IGNORE] * count)) >= 0:
        after = Role.IGNORE if index else Role.ID
        roles = (*[Role.ID] * index, Role.GENUS, Role.SPECIES, *[after] * (count - index - 2))
        return Fields(roles, separator, from_end)
    return Fields(guess_fields(rows), separator, from_end)


def _genus_before_epithet(rows: Sequence[Sequence[str]], roles: Sequence[Role]) -> int:
    """The first of two free fields that make a binomial together, or -1."""
    for index in range(len(roles) - 1):
        if roles[index] is roles[index + 1] is Role.IGNORE:
            pairs = [[cell.strip() for cell in row[index : index + 2]] for row in rows if len(row) > index + 1]
            if 2 * sum(pair[0].isalpha() and is_latin_binomial(" ".join(pair)) for pair in pairs) > len(rows):
                return index
    return -1


def _columns(rows: Sequence[Sequence[str]], width: int) -> list[list[str]]:
    return [
        [value for row in rows if index < len(row) and not is_blank(value := row[index].strip())]
        for index in range(width)
    ]


def _share(test: Callable[[str], object], values: Sequence[str]) -> float:
    return sum(bool(test(value)) for value in values) / max(1, len(values))


def _keep_one_sequence_a_locus(roles: list[Role], headings: Sequence[str]) -> None:
    """Beside a column called "sequence", others that name no marker are raw reads, primers or copies."""
    unnamed = [index for index, role in enumerate(roles) if role is Role.SEQUENCE and not known_locus(headings[index])]
    usual = [index for index in unnamed if is_heading(headings[index]) or "consensus" in headings[index].lower()]
    for index in unnamed if usual else ():
        roles[index] = Role.SEQUENCE if index == usual[0] else Role.IGNORE


def _role_by_content(values: Sequence[str]) -> Role:
    tests: dict[Role, Callable[[str], object]] = {
        Role.SEQUENCE: looks_like_dna,
        Role.LINEAGE: LINEAGE.match,
        Role.LOCUS: lambda value: known_locus(value) not in ("", "H3"),  # H3 is also a well
        Role.BIN: BIN.fullmatch,
        Role.COORDINATES: _LAT_LON.fullmatch,
        Role.FAMILY: lambda value: value.isalpha() and higher_rank(value) == "family",
    }
    role = next((role for role, test in tests.items() if _share(test, values) >= 0.5), Role.IGNORE)
    return Role.IGNORE if role is Role.FAMILY and any(map(is_latin_binomial, values)) else role


def is_latin_binomial(value: str) -> bool:
    return find_name(value) == 0 and any(map(looks_latin, value.replace("_", " ").split()[:2]))


def are_epithets(values: Sequence[str]) -> bool:
    """Are these the epithets of several species, with no genus?"""
    words = [value.strip() for value in values]
    latin = {word for word in words if is_epithet(word) and looks_latin(word) and not is_place(word.title())}
    return len(latin) > 1 and _share(latin.__contains__, words) >= 0.5


def _is_bare_name(value: str) -> bool:
    return value.replace(" ", "").isalpha() and is_latin_binomial(value)


def _name_score(values: Sequence[str], index: int) -> float:
    """A binomial counts most, then an interim name, then a lone genus. The first field needs a binomial."""
    binomials = _share(is_latin_binomial, values)
    taxa = [parse_name(value) for value in values]
    weaker = sum(bool(taxon.species) + 0.1 * bool(taxon.lineage or looks_latin(taxon.genus)) for taxon in taxa)
    score = 3 * binomials + weaker / max(1, len(values)) if index or binomials else 0
    score *= 0.95 if len(set(values)) == 1 else 1  # a host or a place that all records share
    return score * (1 - 0.1 * _share(lambda value: re.search(r"\d", value), values))  # `Aus_bus_1` is the id


def _choose_id(roles: list[Role], columns: Sequence[Sequence[str]]) -> None:
    """The first free column that tells the rows apart about as well as any."""
    counts = {index: len(set(values)) for index, values in enumerate(columns) if roles[index] is Role.IGNORE and values}
    rows = max(map(len, columns), default=0)
    doubtful = {
        index for index in counts if _are_people(columns[index]) or _share(_MEASUREMENT.fullmatch, columns[index]) > 0.5
    }
    counts = {
        index: count
        for index, count in counts.items()
        if index not in doubtful or (index == 0 and count > _NEARLY_AS_DISTINCT * rows and doubtful == counts.keys())
    }
    if Role.READS in roles:  # Each row is another variant, so a column that repeats itself does not name them.
        counts = {index: count for index, count in counts.items() if count > _NEARLY_AS_DISTINCT * rows}
    counts = {index: count for index, count in counts.items() if not all(map(_is_bare_name, columns[index]))} or counts
    if counts:
        most = max(counts.values())
        index = next(
            index
            for index, count in counts.items()
            if count >= _NEARLY_AS_DISTINCT * most or _PROCESS_ID.fullmatch(columns[index][0])
        )
        roles[index] = Role.ID
