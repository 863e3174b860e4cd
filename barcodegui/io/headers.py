"""Reading ids, names and loci from the headers of FASTA and of the alignment formats."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

from barcodegui.core.job import Job
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import ACCESSION, are_epithets, guess_fields, heading_role
from barcodegui.io.find_names import find_name, leading_name, name_among_codes, underscored
from barcodegui.io.header_style import MAX_TITLE, HeaderStyle, find_lineage
from barcodegui.io.layout import (
    CLUSTER_AT_UNITE,
    CURATED_MARK,
    CURATION,
    LINEAGE_TAG,
    LOCUS_TAG,
    META_ROLES,
    RENAMED_MARK,
    SPECIES_HYPOTHESIS,
    TAXON_ROLES,
    Fields,
    Role,
)
from barcodegui.io.loci import known_locus, locus_in, locus_name
from barcodegui.io.records import NO_META, NO_ORIGIN, Record
from barcodegui.io.row_reader import RowReader, take_labels_as_species
from barcodegui.taxonomy.lineage import parse_lineage, with_lineage
from barcodegui.taxonomy.names import BIN, parse_name
from barcodegui.taxonomy.ranks import ABOVE_GENUS
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon
from barcodegui.taxonomy.vocabulary import is_blank

_BATCH = 5000
_EXPORT_MARKS = (f"|{RENAMED_MARK}", f"|{CURATED_MARK}")
_HIGHER_TAXA = rf"(?:(?:{'|'.join(ABOVE_GENUS)})__[^;|]+(?:;|$))+"
_EXPORT_TAGS = lazy_pattern(
    rf"(?=\|)(?:\|{LOCUS_TAG}(?P<locus>[^|]+))?(?:\|{LINEAGE_TAG}(?P<lineage>{_HIGHER_TAXA}))?$"
)
_MAX_REMEMBERED = 200_000
_DATABASE_ID = lazy_pattern(
    r"(?<!\S)(?:gi\|\d+\|)?(?:gb|emb|dbj|ref|tpg|lcl|ENA\|\w+)\|([^|\s]+)\|?(?:[^a-z\s]+(?!\S))?"
)
_AFTER_LINEAGE = lazy_pattern(r"\|(?![a-z]__)|\t")
_PLAIN_ID = lazy_pattern(r"[A-Za-z\d.<>-]+")
_SINTAX = lazy_pattern(r"[^\s;|]+;tax=")
# ONTbarcoder writes "ID_all.fa;length;coverage;ambs=0;estgaps=0". Other versions and scripts leave out either end.
_READ_STATISTICS = lazy_pattern(
    r"(?P<id>[^;]+?)(?:_all\.fa(?:sta)?|(?=;\d+;\d+;ambs=));\d+;(?P<coverage>\d+)(?:;(?:ambs|estgaps)=\d+)*;?"
)
_ORGANISM = lazy_pattern(
    r"\b(?:organism|species(?:_name)?|scientific_name)(?:=|\": ?)\"?([^\];=\"]+)(?=[\];\"]|$| \w+=)", re.IGNORECASE
)
_MODIFIER = lazy_pattern(r"\[([\w -]+)=([^\]]+)\]")
_CODE = lazy_pattern(r"[A-Za-z]*[-_.:]?\d[-_.:\d]*(?:[A-Z][-_.:\d]*)?")  # too few words for a name
_GENE = lazy_pattern(r"\[gene=([^\]]+)\]")
_FLAG = lazy_pattern(r"(UNVERIFIED\w*|PREDICTED|TPA\w*|MAG): *")
_VOUCHER = lazy_pattern(r" ?(?:voucher|isolate|strain) ((?:[A-Z]+ (?=\d+ ))?[^\s,;]+)")


def label_records(titles: Sequence[str], sequences: Sequence[str], fields: Fields | None, job: Job) -> list[Record]:
    text = "".join(titles)  # Most files have none of the following, which one search of this shows.
    marks, tags, statistics = {}, {}, []
    if any(mark in text for mark in _EXPORT_MARKS):
        marks = {index: title.rpartition("|") for index, title in enumerate(titles) if title.endswith(_EXPORT_MARKS)}
    if marks and not fields:  # The mark of a curated export stands where a locus could.
        titles = [marks[index][0] if index in marks else title for index, title in enumerate(titles)]
    if "=" in text and not fields:
        tags = {at: tag for at, title in enumerate(titles) if "=" in title and (tag := _EXPORT_TAGS.search(title))}
        titles = [title[: tags[index].start()] if index in tags else title for index, title in enumerate(titles)]
    if ";" in text and not fields:
        statistics = [_READ_STATISTICS.fullmatch(title) if ";" in title else None for title in titles]
        titles = [found["id"] if found else title for found, title in zip(statistics, titles, strict=True)]
    style = HeaderStyle(titles)
    fields = fields or _fields_with_epithets(style)
    headers = _ChosenFields(fields) if fields else _GuessedFields(style)
    records: list[Record] = []
    for start in range(0, len(titles), _BATCH):
        job.report(start / len(titles))
        records += map(headers.record, titles[start : start + _BATCH], sequences[start : start + _BATCH])
    for record, title in zip(records, titles, strict=True):
        record.id = record.id or title
        if "SH" in title and (code := SPECIES_HYPOTHESIS.search(title)):
            record.meta = {**record.meta, CLUSTER_AT_UNITE: code[0]}
    for index, (_, _, mark) in marks.items():
        records[index].meta = {**records[index].meta, CURATION: mark}
    for index, tagged in tags.items():
        if tagged["locus"]:
            records[index].locus = locus_name(tagged["locus"])
        if tagged["lineage"]:
            records[index].taxon = _under(records[index].taxon, tagged["lineage"])
    for record, found in zip(records, statistics, strict=False):
        if found:
            record.meta = {**record.meta, "coverage": found["coverage"]}
    if fields and Role.SPECIES in fields.roles:
        take_labels_as_species(records)
    return records


@lru_cache(maxsize=1 << 17)
def _under(taxon: Taxon, steps: str) -> Taxon:
    """The taxon with the higher taxa that a library's export gave it."""
    ranks = dict(step.split("__", 1) for step in steps.split(";") if step)
    is_higher = not taxon.species and taxon.label in ranks.values()
    return with_lineage(Taxon(taxon.label) if is_higher else taxon, ranks)


def _fields_with_epithets(style: HeaderStyle) -> Fields | None:
    """The fields of headers that name no genus, but an id and an epithet, as in `MUS1|aurora`."""
    separator = "|" if style.has_bars else " "
    rows = [title.split(separator) for title in style.sample]
    if len(set(map(len, rows))) != 1 or style.has_names:
        return None
    columns = list(zip(*rows, strict=True))
    index = next((index for index, values in enumerate(columns) if are_epithets(values)), None)
    if index is None or len(columns) == 1:
        return None
    # Spaces also part the words of a remark, so there the epithets must recur.
    if separator == " " and (len(columns) > 2 or len(set(columns[index])) > len(rows) / 2):
        return None
    if Role.GENUS in guess_fields(rows):
        return None
    roles = guess_fields([[*row[:index], "", *row[index + 1 :]] for row in rows])
    roles = tuple(Role.IGNORE if role in TAXON_ROLES else role for role in roles)
    return Fields(roles, separator).with_role(index, Role.SPECIES)


class _ChosenFields:
    """Reads titles whose fields are known."""

    def __init__(self, fields: Fields) -> None:
        self._fields, self._reader = fields, RowReader(fields.roles, fields.separator)

    def record(self, title: str, sequence: str) -> Record:
        return self._reader.record(self._fields.split(title), sequence)


class _GuessedFields:
    """Reads each title by its own style; the rest of the file settles what one title leaves open."""

    def __init__(self, style: HeaderStyle) -> None:
        self._style = style
        self._cut = "|" if style.has_bars else " "  # what ends the id
        if all(_SINTAX.match(title) for title in style.sample):
            self._cut = ";"
        self._known: dict[str, Record] = {}  # by what follows the id, which most records share with others
        self._readers: dict[int, tuple[RowReader, bool]] = {}  # by number of fields

    def record(self, title: str, sequence: str) -> Record:
        head, _, rest = title.partition(self._cut)
        if known := self._known.get(rest):
            return Record(head.rstrip(), sequence, known.taxon, known.locus, known.meta, (), NO_ORIGIN, known.marker)
        if not rest and _CODE.fullmatch(title) and not self._style.has_names:
            return Record(title, sequence, NO_TAXON, "", NO_META)
        record = self._read(title[:MAX_TITLE], sequence)
        if not record.taxon.label and not record.meta and record.id != title:  # such as "negative control"
            record.meta = {"note": title[:MAX_TITLE].replace(record.id, "", 1).strip(" \t|;,")}
        elif "BOLD:" in title and (found := BIN.search(title)):
            record.meta = {**record.meta, Role.BIN.value: found[0]}
        is_shared = record.id == head and record.taxon.genus in rest and record.taxon.species
        if is_shared and rest and "accession" not in record.meta and len(self._known) < _MAX_REMEMBERED:
            self._known[rest] = record
        return record

    def _read(self, title: str, sequence: str) -> Record:
        if (match := find_lineage(title)) and (record := self._classified(title, match, sequence)):
            return record
        if ("=" in title or "{" in title) and (match := _ORGANISM.search(title)):
            gene = _GENE.search(title)
            locus = locus_name(gene[1]) if gene else locus_in(title[match.end() :])
            roles = ((heading_role(key), value) for key, value in _MODIFIER.findall(title))
            meta = {role.value: value for role, value in roles if role in META_ROLES}
            return Record(re.split(r"[\s;\[]", title)[0], sequence, parse_name(match[1]), locus, meta or NO_META)
        if "|" not in title:
            return self._free(title, sequence)
        if match := _DATABASE_ID.search(title):
            return _described(match[1], (title[: match.start()] or title[match.end() :]).strip(), sequence)
        return self._piped(title, sequence)

    def _classified(self, title: str, separator: re.Match[str], sequence: str) -> Record | None:
        """A record whose header has a classification, or nothing if that turns out to be other text."""
        front = title[: separator.start()]
        taxon, after = _taxon_and_rest(title[separator.end() :])
        if taxon is None:
            return None
        if taxon.species and _PLAIN_ID.fullmatch(front):
            return Record(front, sequence, taxon, "", NO_META)
        record = _listed_details([cell.strip() for cell in front.replace("__", "|").split("|")] if front else [title])
        if len(record.id.split()) > 1 and front and (described := self._free(record.id, "")).taxon.genus:
            record.id, record.locus = described.id, record.locus or described.locus
        record.sequence = sequence
        record.taxon = taxon if taxon.species else _with_name_beside(taxon, f"{front}|{after}")
        return record

    def _piped(self, title: str, sequence: str) -> Record:
        cells = title.split("|")
        if len(cells) not in self._readers:
            alike = [other.split("|") for other in self._style.sample if other.count("|") == len(cells) - 1]
            roles = guess_fields([cells, *alike])
            self._readers[len(cells)] = RowReader(roles), Role.SPECIES in roles and Role.ID in roles
        reader, is_named = self._readers[len(cells)]
        record = reader.record(cells, sequence)
        if not is_named and (free := self._free(title, sequence)).taxon.species:
            return replace(free, locus=record.locus or free.locus)
        return record

    def _free(self, title: str, sequence: str) -> Record:
        """A record whose header has no marked fields."""
        record = self._by_shape(title, sequence)
        record.taxon = self._style.corrected(record.taxon, title)
        return record

    def _by_shape(self, title: str, sequence: str) -> Record:
        head, _, rest = title.replace("\t", " ").partition(" ")
        rest = rest.strip()
        if rest and ACCESSION.fullmatch(head) and (record := _described(head, rest, sequence)).taxon is not NO_TAXON:
            return record
        text = title if rest else underscored(title)
        start = self._style.name_start(text) if self._style.has_latin else -1
        if start == 0 or (start < 0 and self._style.names_come_first):
            whole = head if "_" in head and self._style.first_words_differ else title
            return Record(whole, sequence, name_among_codes(text, self._style.ends_in_voucher))
        if start > 1 and text[start - 1] in "([":
            before = title[: start - 1].strip()
            identifier = head if self._style.first_words_differ and len(head) < start and not head.isalpha() else before
            return _described(identifier, re.split(r"[)\]]", title[start:])[0], sequence)
        if start > 0 and text[start - 1] not in " \t;,":
            taxon = name_among_codes(text[start:], self._style.ends_in_voucher)
            return Record(head if "_" in text[start : len(head)] else title, sequence, taxon)
        record = _described(head, rest, sequence)
        if start > 0 and not record.taxon.species:
            before = title[:start].rstrip(" \t;,-:")
            is_id = self._style.first_words_differ and len(head) < start and not head.isalpha()
            record = _described(head if is_id else before, title[start:], sequence)
            return replace(record, locus=record.locus or locus_in(before[len(head) :]))
        if record.taxon.species and (self._style.has_latin or record.taxon.provisional):
            return replace(record, id=head.rstrip(";,")) if head[-1:] in ";," else record
        is_id = self._style.first_words_differ and not head.isalpha()
        taxon = record.taxon if is_id and not record.taxon.species else NO_TAXON
        return Record(head if is_id else title, sequence, taxon, record.locus, record.meta)


def _described(identifier: str, description: str, sequence: str) -> Record:
    """A record whose description starts with the name, as at GenBank."""
    meta = {}
    if flag := _FLAG.match(description):
        description = description[flag.end() :]
        if flag[1].startswith("UNVERIFIED"):
            meta["flag"] = "unverified"
    taxon, rest = leading_name(description)
    if voucher := _VOUCHER.match(rest):
        meta["voucher"], rest = voucher[1], rest[voucher.end() :]
    return Record(identifier, sequence, taxon, locus_in(rest) if rest else "", meta or NO_META)


@lru_cache(maxsize=1 << 17)
def _taxon_and_rest(text: str) -> tuple[Taxon | None, str]:
    """The taxon of the classification with which the text starts, if it is one, and the text after it."""
    lineage, *after = _AFTER_LINEAGE.split(text, maxsplit=1)
    taxon = parse_lineage(lineage)
    is_classification = taxon.species or taxon.genus or taxon.lineage or lineage.count(";") + lineage.count(",") > 2
    return taxon if is_classification else None, "".join(after)


def _listed_details(cells: Sequence[str]) -> Record:
    """The pieces before a classification: UNITE has the name and then the id, and BOLD the id, marker and country."""
    if len(cells) > 1 and (cells[0].endswith("_sp") or find_name(cells[0]) == 0):
        cells = cells[1:]
    marker, locus, meta = _marker_and_country(tuple(cells[1:]))
    return Record(cells[0].partition(";size=")[0], "", locus=locus, meta=meta, marker=marker)


@lru_cache(maxsize=4096)
def _marker_and_country(cells: tuple[str, ...]) -> tuple[str, str, Mapping[str, str]]:
    """The marker, its locus and the country among the pieces that follow an id."""
    marker = next(filter(known_locus, cells), "")
    has_country = len(cells) == 2 and cells[0] == marker and not is_blank(cells[1])
    return marker, known_locus(marker), {Role.COUNTRY.value: cells[1]} if has_country else NO_META


def _with_name_beside(taxon: Taxon, text: str) -> Taxon:
    """A classification that stops short of the species is completed by a name beside it, if the two agree."""
    start = find_name(text)
    if start < 0:
        return taxon
    beside = name_among_codes(text[start:].partition("__")[0], ends_in_voucher=True)
    if not beside.species or beside.genus != (taxon.genus or beside.genus):
        return taxon
    return with_lineage(beside, dict(taxon.lineage))
