"""A library or a set of samples as named arrays, for projects and the cache.

What is read back is checked, since the kernels trust their input; a fault raises one of `plain.MALFORMED`.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from barcodegui.core.alignment import Alignment
from barcodegui.core.alphabet import N
from barcodegui.core.arrays import Ints, distinct_objects
from barcodegui.core.notices import Notice, NoticeKind
from barcodegui.core.plain import (
    TEXT,
    TRUTH,
    WHOLE,
    Arrays,
    Codec,
    by_name,
    choice,
    get_list,
    listed,
    optional,
    put_list,
    record,
    require,
    row,
    shared,
)
from barcodegui.io.records import Origin
from barcodegui.library.specimens import Effect, Flag, FlagKind, Locus, Reference, Samples, Specimens
from barcodegui.taxonomy.ranks import Rank
from barcodegui.taxonomy.taxon import Taxon

Stored = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class _LocusHead:
    name: str
    aligned: bool
    diploid: bool
    ids: tuple[str, ...] | None = None  # of the rows, if they are not those of their specimens


@dataclass(frozen=True)
class _Head:
    loci: tuple[_LocusHead, ...]
    notices: tuple[Notice, ...]
    rank: Rank
    name: str = ""
    flags: Mapping[str, tuple[Flag, ...]] = field(default_factory=dict)


# These keys are part of the project format: see `project.storage.schema`.
TAXON = record(
    Taxon,
    label=TEXT,
    genus=TEXT,
    species=TEXT,
    subspecies=TEXT,
    provisional=TRUTH,
    compared_with=TEXT,
    lineage=listed(row(choice(Rank), TEXT)),
)
ORIGIN = record(
    Origin,
    file=TEXT,
    headings=shared("headings", listed(TEXT)),
    packed_cells=TEXT,
    sites=shared("sites", listed(TEXT)),
    reads=listed(WHOLE),
)
NOTICE = record(
    Notice,
    text=TEXT,
    records=listed(TEXT),
    source=TEXT,
    kind=choice(NoticeKind),
)
FLAG = record(
    Flag,
    kind=choice(FlagKind),
    text=TEXT,
    effect=choice(Effect),
    locus=TEXT,
    span=optional(row(WHOLE, WHOLE)),
    related=listed(TEXT),
    references=listed(TEXT),
)
_LOCUS_HEAD = record(
    _LocusHead,
    name=TEXT,
    aligned=TRUTH,
    diploid=TRUTH,
    ids=optional(listed(TEXT)),
)
_HEAD = record(
    _Head,
    loci=listed(_LOCUS_HEAD),
    notices=listed(NOTICE),
    rank=choice(Rank),
    name=TEXT,
    flags=by_name(listed(FLAG)),
)


def to_arrays(specimens: Specimens) -> Arrays:
    arrays: Arrays = {}
    put_list(arrays, "ids", specimens.ids, TEXT)
    _put_shared(arrays, "taxa", specimens.taxa, TAXON)
    _put_shared(arrays, "meta", specimens.meta, by_name(TEXT))
    _put_shared(arrays, "origins", specimens.origins, ORIGIN)
    loci = []
    for index, locus in enumerate(specimens.loci):
        arrays[f"codes{index}"], arrays[f"owners{index}"] = locus.alignment.codes, locus.owners
        usual = locus.alignment.ids == _pick(specimens.ids, locus.owners)
        loci.append(_LocusHead(locus.name, locus.aligned, locus.diploid, None if usual else locus.alignment.ids))
    rank, name = (specimens.rank, specimens.name) if isinstance(specimens, Reference) else (Rank.SPECIES, "")
    flags = specimens.flags if isinstance(specimens, Samples) else {}
    put_list(arrays, "head", [_Head(tuple(loci), specimens.notices, rank, name, flags)], _HEAD)
    return arrays


def reference_from(arrays: Stored) -> Reference:
    head, fields = _read(arrays)
    require(head.loci, "a library has no locus")
    return Reference(*fields, rank=head.rank, name=head.name, origins=_origins(arrays))


def samples_from(arrays: Stored) -> Samples:
    head, fields = _read(arrays)
    return Samples(*fields, flags=head.flags, origins=_origins(arrays))


def _origins(arrays: Stored) -> tuple[Origin, ...]:
    if "origins_places" not in arrays:
        return ()
    return _pick(get_list(arrays, "origins", ORIGIN), arrays["origins_places"])


def _read(arrays: Stored) -> tuple[_Head, tuple[Any, Any, Any, Any, Any]]:
    (head,) = get_list(arrays, "head", _HEAD)
    ids = tuple(get_list(arrays, "ids", TEXT))
    taxa = _pick(get_list(arrays, "taxa", TAXON), arrays["taxa_places"])
    meta = _pick(get_list(arrays, "meta", by_name(TEXT)), arrays["meta_places"])
    require(len(ids) == len(set(ids)) == len(taxa) == len(meta), "names do not match ids")
    loci = []
    for index, locus in enumerate(head.loci):
        codes, owners = arrays[f"codes{index}"], arrays[f"owners{index}"]
        rows = _pick(ids, owners)
        require(codes.dtype == np.uint8 and codes.ndim == 2 and codes.max(initial=0) <= N, "not sequences")
        require(len(codes) == len(rows) == len(locus.ids or rows), "sequences do not match ids")
        loci.append(Locus(locus.name, Alignment(locus.ids or rows, codes), owners, locus.aligned, locus.diploid))
    return head, (ids, taxa, meta, tuple(loci), head.notices)


def _put_shared(arrays: Arrays, name: str, values: Sequence[Any], codec: Codec) -> None:
    """Store each object once, however many specimens share it."""
    distinct, indices = distinct_objects(values)
    put_list(arrays, name, distinct, codec)
    arrays[f"{name}_places"] = indices.astype(np.int32)


def _pick(values: Sequence[Any], indices: Ints) -> tuple[Any, ...]:
    require(indices.ndim == 1 and indices.dtype.kind == "i" and indices.min(initial=0) >= 0, "not places in a list")
    return tuple(np.fromiter(values, object, len(values))[indices].tolist())
