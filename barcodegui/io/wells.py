"""Wells and plates, and what the names of samples, files and folders say about them."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from pathlib import PurePosixPath

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import heading_key
from barcodegui.io.layout import Role
from barcodegui.io.loci import known_locus
from barcodegui.io.records import Record
from barcodegui.sanger.read_names import tidied

ROW_LETTERS = "ABCDEFGHIJKLMNOP"
SMALL_PLATE, LARGE_PLATE = (8, 12), (16, 24)  # rows and columns
PLATE_HEADINGS = frozenset(
    """plate plateid platename plateno platenumber platecode platebarcode pcrplate dnaplate extractionplate
    sampleplate platte plaque placa""".split()  # noqa: SIM905
)
WELL_HEADINGS = frozenset(
    """well wellid wellposition wellpos wellno wellnumber wellname welllocation position pos platewell plateposition
    samplewell puits pocillo""".split()  # noqa: SIM905
)
_WELL = lazy_pattern(r"([A-P])[ _:.-]?0?(\d\d?)|0?(\d\d?)[ _:.-]?([A-P])", re.IGNORECASE | re.ASCII)
_WELL_IN_NAME = lazy_pattern(r"(?<![^\W_])[A-P](?:0?[1-9]|1[0-9]|2[0-4])(?![^\W_])")
_LEAST_UNPADDED = 6  # "A1" and "B2" are wells only in this much company, since haplotypes and clones have such names

Place = tuple[str, str]  # a plate and a well; either may be empty


@lru_cache(maxsize=4096)
def parse_well(text: str) -> str:
    """The well as "A01", from "a1", "A-01" or "1A"; nothing for what is no well of a 384-well plate."""
    if not (found := _WELL.fullmatch(unicodedata.normalize("NFKC", text).strip())):
        return ""
    row, column = ROW_LETTERS.index((found[1] or found[4]).upper()), int(found[2] or found[3]) - 1
    return well_at(row, column) if 0 <= column < LARGE_PLATE[1] else ""


def well_at(row: int, column: int) -> str:
    return f"{ROW_LETTERS[row]}{column + 1:02}"


def position_of(well: str) -> tuple[int, int]:
    """The row and column, from 0."""
    return ROW_LETTERS.index(well[0]), int(well[1:]) - 1


def plate_shape(wells: Iterable[str]) -> tuple[int, int]:
    """The smaller plate that has all these wells."""
    fits = all(row < SMALL_PLATE[0] and column < SMALL_PLATE[1] for row, column in map(position_of, wells))
    return SMALL_PLATE if fits else LARGE_PLATE


def without_well(name: str, well: str) -> str:
    return tidied(_WELL_IN_NAME.sub(lambda found: "" if parse_well(found[0]) == well else found[0], name))


def with_well(name: str, old: str, new: str) -> str:
    return _WELL_IN_NAME.sub(lambda found: new if parse_well(found[0]) == old else found[0], name)


def plate_numbers(plate: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,18}", plate)]


def plate_title(plate: str) -> str:
    """As the subject of a sentence: "Plate 2" for "2", and "plate2" as it is."""
    return plate if plate.casefold().startswith("plate") else f"Plate {plate}".strip()


def places_of(
    records: Sequence[Record], paths: Mapping[str, str], earlier: Collection[str] = ()
) -> tuple[list[Place], tuple[str, ...]]:
    """The plate and well of each record, from its own columns or else from the names.

    A file of several samples is a plate, and so is a folder of files with one sample each. `paths` gives each file
    with the folder that it lies in. The second result lists these plates as "folder/name", and `earlier` has those of
    other batches, since `May/run.fasta` and `June/run.fasta` are two plates.
    """
    by_file: dict[str, list[int]] = defaultdict(list)
    for index, record in enumerate(records):
        by_file[record.origin.file].append(index)
    lone = {file for file, found in by_file.items() if len({records[index].id for index in found}) == 1}
    full = {file: PurePosixPath(paths.get(file, file)) for file in by_file}
    lone_in = Counter(full[file].parent for file in lone)
    groups: dict[PurePosixPath, list[int]] = defaultdict(list)
    for file, found in by_file.items():
        is_one_of_many = file in lone and (lone_in[full[file].parent] > 1 or records[found[0]].traces)
        groups[full[file].parent if is_one_of_many else _without_endings(full[file])] += found
    places: list[Place] = [("", "")] * len(records)
    for name, found in zip(_plate_names(list(groups), earlier), groups.values(), strict=True):
        members = [records[index] for index in found]
        for index, record, (plate, well) in zip(found, members, _named_places(members, lone), strict=True):
            stated_plate, stated_well = _stated_place(record) if record.origin.headings or record.meta else ("", "")
            places[index] = stated_plate or plate or name, stated_well or well
    return places, tuple(f"{group.parent.name}/{group.name}" for group in groups)


def _without_endings(path: PurePosixPath) -> PurePosixPath:
    return path.parent / re.sub(r"(\.[A-Za-z]\w{1,6})?(\.gz)?$", "", path.name)


def _plate_names(groups: Sequence[PurePosixPath], earlier: Collection[str]) -> list[str]:
    """The last part of each path, without any locus. Namesakes in different folders take their folders' names too."""
    names = [_without_locus(_without_endings(group).name) for group in groups]
    folders: dict[str, set[PurePosixPath]] = defaultdict(set)
    for name, group in zip(names, groups, strict=True):
        folders[name].add(group.parent)
    first = {_without_locus(path.name): path.parent.name for path in map(PurePosixPath, reversed(list(earlier)))}
    return [
        tidied(f"{group.parent.name}/{name}")
        if len(folders[name]) > 1 or first.get(name, group.parent.name) != group.parent.name
        else name
        for name, group in zip(names, groups, strict=True)
    ]


def _without_locus(name: str) -> str:
    return tidied(re.sub(r"[^_. ]+", lambda word: "" if known_locus(word[0]) else word[0], name))


def _stated_place(record: Record) -> Place:
    plate, well = record.meta.get(Role.PLATE, ""), record.meta.get(Role.WELL, "")
    plate_column, well_column = _place_columns(record.origin.headings)
    if plate_column is not None and not plate:
        plate = record.origin.cells[plate_column].strip()
    if well_column is not None and not well:
        well = record.origin.cells[well_column]
    return plate, parse_well(well)


@lru_cache(maxsize=64)
def _place_columns(headings: tuple[str, ...]) -> tuple[int | None, int | None]:
    keys = [heading_key(heading) for heading in headings]
    plate = next((index for index, key in enumerate(keys) if key in PLATE_HEADINGS), None)
    return plate, next((index for index, key in enumerate(keys) if key in WELL_HEADINGS), None)


def _named_places(records: Sequence[Record], lone_files: set[str]) -> list[Place]:
    """The wells in the ids or file names of one file or folder, if they look like a plate's."""
    written = [_written_well(record, record.origin.file in lone_files) for record in records]
    tokens = [token for token in written if token]
    wells = set(map(parse_well, tokens))
    rows = {well[0] for well in wells}
    is_padded = all(len(token) == len("A01") for token in tokens) and bool(wells)
    if is_padded:
        looks_like_plate = len(rows) > 1 or rows == {"A"} or (len(wells) == 1 and plate_shape(wells) == SMALL_PLATE)
    else:
        looks_like_plate = len(wells) >= _LEAST_UNPADDED and len(rows) > 1
    if not looks_like_plate or 2 * len(tokens) < len(records):
        return [("", "")] * len(records)
    found = [parse_well(token) for token in written]
    rests = [without_well(record.id, well) if well else "" for record, well in zip(records, found, strict=True)]
    # In "P1_A01" the rest is the plate, which many wells share. In "MT7_A01" it is the specimen.
    wells_of: dict[str, set[str]] = defaultdict(set)
    for rest, well in zip(rests, found, strict=True):
        wells_of[rest].add(well)
    names_plates = 3 * len(wells_of) <= len(tokens) and len(wells_of.keys() - {""}) > 0
    plates = [rest if names_plates and len(wells_of[rest]) > 1 else "" for rest in rests]
    samples = {(record.id, plate, well) for record, plate, well in zip(records, plates, found, strict=True) if well}
    if 2 * len({sample[1:] for sample in samples}) <= len(samples):  # A code that many share is a site, not a well.
        return [("", "")] * len(records)
    return list(zip(plates, found, strict=True))


def _written_well(record: Record, has_own_file: bool) -> str:
    """The last word that could be a well. "A01" is likelier than "A1", and "P01" is rather a plate."""
    words: list[str] = _WELL_IN_NAME.findall(record.id)
    if not words and has_own_file:
        words = _WELL_IN_NAME.findall(PurePosixPath(record.origin.file).name)
    if len(words) > 1:
        words.sort(key=lambda word: (len(word) == len("A01"), word[0] != "P"))
    return words[-1] if words else ""
