"""Tree files: Newick, NEXUS and NHX, and the names at their tips."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np

from barcodegui.core.arrays import Ints
from barcodegui.core.atomic import replacing
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.text import file_text
from barcodegui.phylo.newick_parser import parse_tree
from barcodegui.phylo.tree import Tree

NEWICK, NEXUS, NHX = "Newick", "NEXUS", "NHX"
TREE_FORMATS = {
    **dict.fromkeys((".nwk", ".newick", ".tre", ".tree", ".treefile"), NEWICK),
    **dict.fromkeys((".nex", ".nexus"), NEXUS),
    ".nhx": NHX,
}
Features = Sequence[Mapping[str, str]]  # for each tip, such as its species and verdict

_MOST_FIELDS = 30  # of a tip's name, in which an id is looked for
_LEAST_DIGITS = 4
_NEEDS_NO_QUOTES = lazy_pattern(r"[A-Za-z0-9.]+")
_NOT_PLAIN = lazy_pattern(r"[^A-Za-z0-9._]+")
_LINE_BREAKS = lazy_pattern(r"[\r\n]+")
_NOT_IN_NHX = lazy_pattern(r"[\[\]():;,='\"\s]+")


def read_tree(path: Path) -> Tree:
    """The first tree of a Newick or NEXUS file, in any encoding that sequence files may have."""
    return parse_tree(file_text(path), path.name)


def write_tree(tree: Tree, path: Path, plain: bool = False, features: Features = ()) -> None:
    """The extension chooses the format; an unknown one gives Newick."""
    text = tree_text(tree, TREE_FORMATS.get(path.suffix.lower(), NEWICK), plain, features)
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def tree_text(tree: Tree, form: str = NEWICK, plain: bool = False, features: Features = ()) -> str:
    """Names are quoted so that they stay exact, or else made `plain`. Support is a percentage; NHX holds features."""
    names = [_LINE_BREAKS.sub(" ", name) for name in tree.names]
    labels = plain_labels(names) if plain else list(map(_quoted, _distinct(names) if form == NEXUS else names))
    if form != NEXUS:
        return _newick(tree, labels, features if form == NHX else None) + "\n"
    taxa = "".join(f"\t\t{label}\n" for label in labels)
    numbers = [str(tip + 1) for tip in range(tree.tips)]
    translation = ",\n".join(f"\t\t{number} {label}" for number, label in zip(numbers, labels, strict=True))
    return (
        f"#NEXUS\nBEGIN TAXA;\n\tDIMENSIONS NTAX={tree.tips};\n\tTAXLABELS\n{taxa}\t;\nEND;\n"
        f"BEGIN TREES;\n\tTRANSLATE\n{translation}\n\t;\n\tTREE tree1 = [&R] {_newick(tree, numbers, None)}\nEND;\n"
    )


def plain_labels(names: Sequence[str]) -> list[str]:
    """Distinct labels of letters, digits, full stops and underscores, for programs that mishandle quotes."""
    return _distinct([_plain(name) for name in names])


def find_tips(tree: Tree, ids: Sequence[str]) -> Ints:
    """Each id's tip, or -1. Other programs change punctuation, and other fields may stand after or before the id."""
    uses, known = Counter(tree.names), set(ids)
    exact = {name: tip for tip, name in enumerate(tree.names) if uses[name] == 1}
    wanted: dict[str, list[str]] = defaultdict(list)
    for unmatched in known.difference(uses):
        wanted[_plain(unmatched)].append(unmatched)
    found: dict[str, list[tuple[bool, int]]] = defaultdict(list)
    taken = {_plain(name) for name in known.intersection(uses)}
    for tip, name in enumerate(tree.names):
        if name not in known:
            start = whole = _plain(name)
            while start and start not in wanted and start not in taken:
                start = start.rpartition("_")[0]
            found[start].append((start != whole, tip))
    for start, tips in found.items():
        tips.sort()
        if len(wanted[start]) == 1 and (len(tips) == 1 or tips[0][0] < tips[1][0]):  # never guess between two
            exact[wanted[start][0]] = tips[0][1]
    unplaced = {start: names[0] for start, names in wanted.items() if len(names) == 1 and start not in found}
    exact |= _ids_within({tip: tree.names[tip] for _, tip in found[""]}, unplaced)
    return np.array([exact.get(name, -1) for name in ids], np.int64)


def _ids_within(tip_names: Mapping[int, str], ids: Mapping[str, str]) -> dict[str, int]:
    """The tips that hold one id, and are alone in holding it. `ids` are keyed by their plain form.

    A short number is not looked for, since it could be any field of a name.
    """
    tips_of: dict[str, list[int]] = defaultdict(list)
    for tip, name in tip_names.items() if ids else ():
        words = _plain(name).split("_")[:_MOST_FIELDS]
        runs = {"_".join(words[start:stop]) for start, stop in combinations(range(len(words) + 1), 2)}
        held = [run for run in runs if run in ids and not (run.isdigit() and len(run) < _LEAST_DIGITS)]
        if held and all(run in max(held, key=len) for run in held):
            tips_of[ids[max(held, key=len)]].append(tip)
    return {name: tips[0] for name, tips in tips_of.items() if len(tips) == 1}


def with_ids(tree: Tree, ids: Sequence[str]) -> Tree:
    """The tree with each tip that stands for one of these ids renamed to it."""
    found = dict(zip(find_tips(tree, ids).tolist(), ids, strict=True))
    return replace(tree, names=tuple(found.get(tip, name) for tip, name in enumerate(tree.names)))


def _distinct(names: Iterable[str]) -> list[str]:
    """Repeats are numbered. NEXUS takes no account of case, so neither does this."""
    labels: dict[str, str] = {}
    repeats: Counter[str] = Counter()
    for name in names:
        label, key = name, name.lower()
        while label.lower() in labels:
            repeats[key] += 1
            label = f"{name}_{repeats[key] + 1}"
        labels[label.lower()] = label
    return list(labels.values())


def _plain(name: str) -> str:
    return _NOT_PLAIN.sub("_", name).strip("_") or "unnamed"


def _quoted(name: str) -> str:
    return name if _NEEDS_NO_QUOTES.fullmatch(name) else "'" + name.replace("'", "''") + "'"


def _newick(tree: Tree, labels: Sequence[str], features: Features | None) -> str:
    children, length = tree.children(), tree.length.tolist()
    support = [math.nan] * len(tree) if tree.support is None else tree.support.tolist()

    def ending(node: int) -> str:
        percent = "" if math.isnan(support[node]) else f"{100 * support[node]:.4g}"
        text = labels[node] if node < tree.tips else f"){percent}"
        if node == tree.root:
            return text
        tags = {"B": percent} if node >= tree.tips else features[node] if features else {}
        listed = "".join(f":{key}={_NOT_IN_NHX.sub('_', value)}" for key, value in tags.items() if value)
        return f"{text}:{length[node]:.10g}" + (f"[&&NHX{listed}]" if listed and features is not None else "")

    parts: list[str] = []
    waiting: list[int | str] = [tree.root]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            parts.append(item)
            continue
        waiting.append(ending(item))
        for child in reversed(children[item]):
            waiting += [child, "(" if child == children[item][0] else ","]
    return ("".join(parts) if len(tree) > 1 else f"({parts[0]}:0)") + ";"
