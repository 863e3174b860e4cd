"""Trees as Newick, NEXUS and NHX."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from barcodegui.core.arrays import Ints
from barcodegui.core.atomic import replacing
from barcodegui.core.errors import InputError
from barcodegui.phylo.tree import Tree

NEWICK, NEXUS, NHX = "Newick", "NEXUS", "NHX"
TREE_FORMATS = {
    ".nwk": NEWICK, ".newick": NEWICK, ".tre": NEWICK, ".tree": NEWICK, ".treefile": NEWICK,
    ".nex": NEXUS, ".nexus": NEXUS, ".nhx": NHX,
}  # fmt: skip
Features = Sequence[Mapping[str, str]]  # for each tip, such as its species and verdict

_TOKEN = re.compile(r"\[[^\]]*\]|'(?:[^']|'')*'|[(),:;]|[^\s(),:;\[]+|\[")
_NEXUS_TOKEN = re.compile(r"\[[^\]]*\]|'(?:[^']|'')*'|[(),:;=]|[^\s(),:;=\[]+|\[")
_SUPPORT_COMMENT = re.compile(r"[&,:](?:prob|posterior|B)=([\d.eE+-]+)")  # MrBayes, BEAST, NHX
_NEEDS_NO_QUOTES = re.compile(r"[A-Za-z0-9.]+")
_NOT_PLAIN = re.compile(r"[^A-Za-z0-9._]+")
_NOT_IN_NHX = re.compile(r"[\[\]():;,='\"\s]+")


def read_tree(path: Path) -> Tree:
    try:
        return parse_tree(path.read_text("utf-8-sig", "replace"), path.name)
    except OSError as error:
        raise InputError(f"{path} could not be read: {error.strerror or error}.") from error


def parse_tree(text: str, source: str = "The tree") -> Tree:
    """The first tree of a Newick or NEXUS text. Underscores stay as they are."""
    text = text.lstrip("\ufeff \t\r\n")
    try:
        if text[:6].upper() == "#NEXUS":
            return _parse_nexus(_NEXUS_TOKEN.findall(text[6:]))
        return _parse_newick(iter(_TOKEN.findall(text)))
    except ValueError as error:
        raise InputError(f"{source} is not a Newick or NEXUS tree: {error}.") from None


def write_tree(tree: Tree, path: Path, plain: bool = False, features: Features = ()) -> None:
    """The extension chooses the format; an unknown one gives Newick."""
    text = tree_text(tree, TREE_FORMATS.get(path.suffix.lower(), NEWICK), plain, features)
    with replacing(path) as scratch:
        scratch.write_text(text, "utf-8")


def tree_text(tree: Tree, form: str = NEWICK, plain: bool = False, features: Features = ()) -> str:
    """Names are quoted so that they stay exact, or else made `plain`. Support is a percentage; NHX holds features."""
    labels = plain_labels(tree.names) if plain else [_quoted(name) for name in tree.names]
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
    labels: dict[str, None] = {}
    repeats: dict[str, int] = {}
    for name in names:
        label = stem = _plain(name)
        while label in labels:
            repeats[stem] = repeats.get(stem, 1) + 1
            label = f"{stem}_{repeats[stem]}"
        labels[label] = None
    return list(labels)


def find_tips(tree: Tree, ids: Sequence[str]) -> Ints:
    """Each id's tip, or -1. Other programs change punctuation, and a name may follow the id."""
    exact = {name: tip for tip, name in enumerate(tree.names)}
    wanted: dict[str, list[str]] = defaultdict(list)
    for unmatched in set(ids).difference(exact):
        wanted[_plain(unmatched)].append(unmatched)
    found: dict[str, list[tuple[bool, int]]] = defaultdict(list)
    for name in exact.keys() - set(ids):
        start = whole = _plain(name)
        while start and start not in wanted:
            start = start.rpartition("_")[0]
        found[start].append((start != whole, exact[name]))
    for start, tips in found.items():
        tips.sort()
        if len(wanted[start]) == 1 and (len(tips) == 1 or tips[0][0] < tips[1][0]):  # never guess between two
            exact[wanted[start][0]] = tips[0][1]
    return np.array([exact.get(name, -1) for name in ids], np.int64)


def _plain(name: str) -> str:
    return _NOT_PLAIN.sub("_", name).strip("_") or "unnamed"


def _quoted(name: str) -> str:
    return name if _NEEDS_NO_QUOTES.fullmatch(name) else "'" + re.sub(r"[\r\n]+", " ", name).replace("'", "''") + "'"


def _unquoted(token: str) -> str:
    return token[1:-1].replace("''", "'") if len(token) > 1 and token[0] == token[-1] == "'" else token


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


def _parse_nexus(tokens: list[str]) -> Tree:
    stream = iter(tokens)
    translation: dict[str, str] = {}
    for command in stream:
        if command[0] == "[" or command == ";":
            continue
        if command.lower() in ("tree", "utree") and "=" in stream:  # the test reads up to the sign
            tree = _parse_newick(stream)
            return replace(tree, names=tuple(translation.get(name, name) for name in tree.names))
        words = [_unquoted(token) for token in iter(lambda: next(stream, ";"), ";") if token[0] not in "[,"]
        if command.lower() == "translate":
            translation = dict(zip(words[::2], words[1::2], strict=False))
    raise ValueError("it has no TREE command")


def _parse_newick(tokens: Iterator[str]) -> Tree:
    labels: list[str] = []  # nodes are numbered as they end, so children come first
    parent: list[int] = []
    length: list[float] = []
    comments: dict[int, str] = {}
    inner: list[int] = []
    open_clades: list[list[int]] = []
    node, last = -1, ""

    def add() -> int:
        labels.append("")
        parent.append(-1)
        length.append(0.0)
        if open_clades:
            open_clades[-1].append(len(labels) - 1)
        return len(labels) - 1

    for token in tokens:
        if token[0] == "[":
            comments[node] = comments.get(node, "") + token
            continue
        if token == ";":
            break
        if not last and token != "(":
            raise ValueError(f"it starts with '{token[:30]}', not with a bracket")
        if token == "(":
            if node >= 0:
                raise ValueError(f"a comma or semicolon is missing after '{last[:30]}'")
            open_clades.append([])
        elif token in ",)" or last == ":" or token == ":":
            if node < 0:
                raise ValueError("a tip has no name")
            if last == ":":
                length[node] = _number(token)
                if math.isnan(length[node]):
                    raise ValueError(f"'{token[:30]}' is not a branch length")
            elif token != ":":
                if not open_clades:
                    raise ValueError("its brackets do not match")
                members = open_clades.pop() if token == ")" else []
                node = add() if members else -1
                inner += [node] if members else []
                for member in members:
                    parent[member] = node
        else:
            node = add() if node < 0 else node
            labels[node] = f"{labels[node]} {_unquoted(token)}" if labels[node] else _unquoted(token)
        last = token
    if open_clades or not inner:
        raise ValueError("it ends before its brackets close" if open_clades else "it is empty")

    support = np.full(len(labels), math.nan)
    for node in inner:
        stated = _SUPPORT_COMMENT.search(comments.get(node, ""))
        support[node] = _number(stated[1] if stated else labels[node].rpartition("/")[2])  # IQ-TREE: aLRT/bootstrap
    support /= 100 if (support > 1).any() else 1
    tips = np.setdiff1d(np.arange(len(labels)), inner)
    length[-1] = 0.0
    tree = Tree(np.array(parent), np.maximum(length, 0.0), (), support if (support >= 0).any() else None)
    return replace(tree.renumbered(np.concatenate([tips, inner])), names=tuple(labels[tip] for tip in tips.tolist()))


def _number(text: str) -> float:
    try:
        return float(text) if math.isfinite(float(text)) else math.nan
    except ValueError:
        return math.nan
