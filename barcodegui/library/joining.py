"""Joining records into specimens by their ids."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from barcodegui.core.arrays import Bools, Ints
from barcodegui.io.records import Record, joined_origin
from barcodegui.io.wells import plate_numbers
from barcodegui.library.controls import is_local_id
from barcodegui.taxonomy.taxon import Taxon


@dataclass(frozen=True, eq=False)
class Joined:
    """Specimens in the order of their first records."""

    owners: Ints  # the specimen of each record
    specimens: list[Record]  # a record with each one's unique id, fullest name and all its metadata
    renamed: list[str]  # the ids that were given a suffix, but for wells and controls that recur on another plate


def repeated_ids(records: Sequence[Record]) -> dict[str, list[int]]:
    """The places of the records whose id is not theirs alone."""
    indices: dict[str, list[int]] = defaultdict(list)
    hashes = np.fromiter((hash(record.id) for record in records), np.int64, len(records))
    _, kinds, counts = np.unique(hashes, return_inverse=True, return_counts=True)
    for index in np.flatnonzero(counts[kinds] > 1).tolist():
        indices[records[index].id].append(index)
    return {name: found for name, found in indices.items() if len(found) > 1}


def join_records(
    records: Sequence[Record], locus_of: Callable[[int], Hashable], are_alleles: Callable[[int, int], bool]
) -> Joined:
    """Records of one id are one specimen if their names agree and they are of different loci, or alleles."""
    repeats = repeated_ids(records).values()
    groups = [group for indices in repeats for group in _specimens_among(indices, records, locus_of, are_alleles)]
    owners, specimens = _gathered(records, groups)
    if not groups:
        return Joined(owners, specimens, [])
    return _under_ids(_unique_ids(specimens, [""] * len(specimens)), owners, specimens)


def join_samples(
    records: Sequence[Record],
    locus_of: Callable[[int], Hashable],
    are_alleles: Callable[[int, int], bool],
    usable: Bools,
    decided: Collection[str],
) -> Joined:
    """As `join_records`, for records of which some may have been placed before, perhaps on another library.

    Samples keep their keys. A record that this library cannot use stays in its sample, and a sample with a suffixed
    key that is among the `decided` is not merged with its namesake.
    """
    groups = []
    for indices in repeated_ids(records).values():
        pools: dict[tuple[str, str], list[int]] = defaultdict(list)
        apart = _on_several_plates(indices, records, locus_of)
        followers = _unusable_followers(indices, records, usable)
        following = {index for found in followers.values() for index in found}
        for index in indices:
            if index not in following:
                record = records[index]
                pools[record.sample if record.sample in decided else record.id, record.plate if apart else ""].append(
                    index
                )
        for pool in pools.values():
            for group in _specimens_among(pool, records, locus_of, are_alleles):
                groups.append([*group, *(index for leader in group for index in followers.get(leader, ()))])
    owners, specimens = _gathered(records, groups)
    keys = _former_keys(records, owners, len(specimens), decided)
    return _under_ids(_unique_ids(specimens, keys, decided), owners, specimens)


def _on_several_plates(indices: list[int], records: Sequence[Record], locus_of: Callable[[int], Hashable]) -> bool:
    """Whether an id such as "A01" stands for a sample on each plate, and not for one with a file for each locus."""
    plates = {records[index].plate for index in indices}
    if len(plates) < 2 or not is_local_id(records[indices[0]].id, records[indices[0]].well):
        return False
    loci = {(locus_of(index), records[index].plate) for index in indices}
    numbers = {tuple(plate_numbers(plate)) for plate in plates} - {()}
    return len(numbers) > 1 or len({locus for locus, _ in loci}) < len(loci)


def _unusable_followers(indices: list[int], records: Sequence[Record], usable: Bools) -> dict[int, list[int]]:
    """The unusable records of each sample that was placed before, by the record that they stay with."""
    leaders: dict[str, int] = {}
    followers: dict[int, list[int]] = defaultdict(list)
    for index in sorted(indices, key=lambda index: not usable[index]):
        if sample := records[index].sample:
            leader = leaders.setdefault(sample, index)
            if leader != index and not usable[index]:
                followers[leader].append(index)
    return followers


def _gathered(records: Sequence[Record], groups: list[list[int]]) -> tuple[Ints, list[Record]]:
    """The specimen of each record, and one record for each specimen. A record in no group is a specimen by itself."""
    leaders, merged = np.arange(len(records)), {}
    for group in groups:
        leaders[group] = min(group)
        merged[min(group)] = merged_record([records[index] for index in group])
    firsts, owners = np.unique(leaders, return_inverse=True)
    return owners, [merged.get(index) or records[index] for index in firsts.tolist()]


def _former_keys(records: Sequence[Record], owners: Ints, count: int, decided: Collection[str]) -> list[str]:
    """The key that each sample had, or "". Of a sample that is split, the first part keeps it."""
    keys, taken = [""] * count, set()
    placed = [(record.sample, owner) for record, owner in zip(records, owners.tolist(), strict=True) if record.sample]
    for key, owner in sorted(placed, key=lambda pair: pair[0] not in decided):
        if not keys[owner] and key not in taken:
            keys[owner] = key
            taken.add(key)
    return keys


def _unique_ids(specimens: list[Record], given: list[str], reserved: Collection[str] = ()) -> list[str]:
    """Fill the blanks of `given` with the specimens' own ids or, where those are taken, "A01_plate2" or "id_2"."""
    ids, taken = list(given), {*given, *reserved}
    for index, specimen in enumerate(specimens):
        if not ids[index] and specimen.id not in taken:
            ids[index] = specimen.id
            taken.add(specimen.id)
    suffixes: dict[str, int] = {}
    plates = {specimen.id: specimen.plate for specimen in reversed(specimens)}
    for index, specimen in enumerate(specimens):
        if (
            not ids[index]
            and specimen.plate not in ("", plates[specimen.id])
            and is_local_id(specimen.id, specimen.well)
        ):
            unique = "_".join([specimen.id, *specimen.plate.replace("/", " ").split()])
            if unique not in taken:
                ids[index] = unique
                taken.add(unique)
        while not ids[index]:
            suffixes[specimen.id] = suffix = suffixes.get(specimen.id, 1) + 1
            if (unique := f"{specimen.id}_{suffix}") not in taken:
                ids[index] = unique
                taken.add(unique)
    return ids


def _under_ids(ids: list[str], owners: Ints, specimens: list[Record]) -> Joined:
    pairs = list(zip(ids, specimens, strict=True))
    suffixed = [(unique, specimen) for unique, specimen in pairs if unique != specimen.id]
    on_plate = Counter((specimen.id, specimen.plate) for specimen in specimens if suffixed)
    renamed = [
        unique
        for unique, one in suffixed
        if not (one.plate and is_local_id(one.id, one.well) and on_plate[one.id, one.plate] == 1)
    ]
    return Joined(owners, [one if one.id == unique else replace(one, id=unique) for unique, one in pairs], renamed)


def _specimens_among(
    indices: list[int],
    records: Sequence[Record],
    locus_of: Callable[[int], Hashable],
    are_alleles: Callable[[int, int], bool],
) -> list[list[int]]:
    by_locus: dict[Hashable, list[int]] = defaultdict(list)
    for index in indices:
        by_locus[locus_of(index)].append(index)

    def agree(ours: list[int], theirs: list[int]) -> bool:
        return all(names_agree(records[a].taxon, records[b].taxon) for a in ours for b in theirs)

    groups: list[list[int]] = []
    for found in by_locus.values():
        paired = len(found) == 2 and agree(found[:1], found[1:]) and are_alleles(*found)
        open_groups = groups[:8]  # an id that more specimens share says nothing about which is which
        for part in [found] if paired else [[index] for index in found]:
            home = next((group for group in open_groups if agree(group, part)), None)
            if home is None:
                groups.append(list(part))
            else:
                open_groups.remove(home)
                home += part
    return sorted(groups, key=min)


def names_agree(ours: Taxon, theirs: Taxon) -> bool:
    """A name that stops at the genus, or is absent, agrees with any that goes further."""
    pairs = ((ours.genus, theirs.genus), (ours.species, theirs.species), (ours.subspecies, theirs.subspecies))
    return all(a == b or not a or not b for a, b in pairs)


def merged_record(records: list[Record]) -> Record:
    taxon = max(
        (record.taxon for record in records),
        key=lambda taxon: (bool(taxon.subspecies), bool(taxon.species), bool(taxon.genus), len(taxon.lineage)),
    )
    meta = {key: value for record in reversed(records) for key, value in record.meta.items()}
    origin = joined_origin([record.origin for record in records])
    return Record(records[0].id, "", taxon, meta=meta, origin=origin, plate=records[0].plate, well=records[0].well)
