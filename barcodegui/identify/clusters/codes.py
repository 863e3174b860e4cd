"""The codes of clusters, such as KTB4821, which outlast new samples and new libraries; and the user's edits."""

import hashlib
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from barcodegui.core.components import components
from barcodegui.core.errors import InputError
from barcodegui.identify.clusters.clustering import Change, Clustering

_LETTERS = "BCDFGHJKLNPQRSTVXZ"  # No three of these spell a word, or a month that a spreadsheet would make a date of.
_DIGITS = re.compile(r"\d+")
_PADDED_DIGITS = 20


def give_codes(
    groups: Sequence[Sequence[str]], sequences: Mapping[str, str], before: Mapping[str, str], retired: Collection[str]
) -> tuple[list[str], tuple[Change, ...]]:
    """A code for each group of keys, and the merges and splits since the samples had the codes `before`.

    An old code goes to the group that holds most of its samples. A new one is a digest of the sequence of the group's
    earliest sample, so that even without `before` it stays the same when samples with later ids are added.
    """
    shared = Counter((before[key], number) for number, keys in enumerate(groups) for key in keys if key in before)
    founders = [min(map(_id_order, keys)) for keys in groups]
    codes, passed_on = [""] * len(groups), set()
    for code, number in sorted(shared, key=lambda pair: (-shared[pair], founders[pair[1]], pair[0])):
        if code not in passed_on and not codes[number]:
            codes[number] = code
            passed_on.add(code)
    taken = {*before.values(), *retired}
    for number in sorted(range(len(groups)), key=founders.__getitem__):
        if not codes[number]:
            codes[number] = _new_code(sequences.get(founders[number][1], ""), taken)
            taken.add(codes[number])
    return codes, _changes([(code, codes[number]) for code, number in shared])


def split_off(clustering: Clustering, samples: Collection[str]) -> Clustering:
    """Make these samples of one cluster a cluster of their own. The larger part keeps the code."""
    codes = {clustering.code_of.get(sample, "") for sample in samples}
    if len(codes) != 1 or "" in codes:
        raise InputError("To split a cluster, choose samples of that cluster alone.")
    (code,), chosen = codes, set(samples)
    rest = set(clustering.members[code]) - chosen
    if not rest:
        raise InputError(f"These are all the samples of {code}. To split it, choose only some.")
    leaving = min(chosen, rest, key=len)
    new = _new_code(min(leaving), {*clustering.codes, *clustering.retired})
    return replace(
        clustering,
        codes=tuple(new if key in leaving else old for key, old in zip(clustering.keys, clustering.codes, strict=True)),
        edited=tuple(dict.fromkeys((*clustering.edited, code, new))),
        changes=(*clustering.changes, Change((code,), (code, new))),
    )


def merge(clustering: Clustering, codes: Collection[str]) -> Clustering:
    """Make one cluster of several, under the code of the largest."""
    kept, *others = sorted(set(codes), key=lambda code: (-len(clustering.members[code]), code))
    if not others:
        raise InputError("To merge clusters, choose two or more.")
    gone = set(others)
    return replace(
        clustering,
        codes=tuple(kept if code in gone else code for code in clustering.codes),
        edited=tuple(dict.fromkeys(code for code in (*clustering.edited, kept) if code not in gone)),
        retired=(*clustering.retired, *others),
        changes=(*clustering.changes, Change((kept, *others), (kept,))),
    )


def _id_order(key: str) -> tuple[str, str]:
    """S9 comes before S10."""
    stem = key.rstrip("0123456789")
    if stem != key and stem.isalpha():  # Most ids are letters and then a number, and need no search.
        return stem + key[len(stem) :].zfill(_PADDED_DIGITS), key
    return _DIGITS.sub(lambda digits: digits[0].zfill(_PADDED_DIGITS), key), key


def _new_code(seed: str, taken: Collection[str]) -> str:
    bases = seed.upper().replace("-", "").encode(errors="replace")
    while (code := _digest(bases)) in taken:
        bases += b" "
    return code


def _digest(text: bytes) -> str:
    rest, digits = divmod(int.from_bytes(hashlib.blake2b(text, digest_size=8).digest()), 10_000)
    rest, first = divmod(rest, len(_LETTERS))
    third, second = divmod(rest, len(_LETTERS))
    return f"{_LETTERS[first]}{_LETTERS[second]}{_LETTERS[third % len(_LETTERS)]}{digits:04}"


def _changes(pairs: Sequence[tuple[str, str]]) -> tuple[Change, ...]:
    """From the pairs of an old and a new code that share samples."""
    if not pairs:
        return ()
    old, new = (np.unique(side, return_inverse=True)[1] for side in zip(*pairs, strict=True))
    linked = components(2 * len(pairs), old, new + len(pairs))[old]
    events: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for event, pair in zip(linked.tolist(), pairs, strict=True):
        events[event].append(pair)
    return tuple(
        Change(tuple(sorted({before for before, _ in held})), tuple(sorted({after for _, after in held})))
        for _, held in sorted(events.items())
        if len(held) > 1
    )
