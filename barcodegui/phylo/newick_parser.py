"""Reading a tree from Newick or NEXUS text."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from barcodegui.core.arrays import Floats
from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.phylo.rooting import prune
from barcodegui.phylo.tree import Tree

_QUOTED = r"""'(?:[^']++|'')*+'|"[^"]*+"(?=[\s,):;\[])"""  # double quotes are not standard, but ete3 writes them
_NEWICK_TOKEN = lazy_pattern(rf"{_QUOTED}|[(),:;\[]|[^\s(),:;\[]+")
_NEXUS_TOKEN = lazy_pattern(rf"{_QUOTED}|[(),:;=\[]|[^\s(),:;=\[]+")
_SQUARE_BRACKET = lazy_pattern(r"[\[\]]")
_NUMBER = lazy_pattern(r"[+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?", re.ASCII)
# MrBayes, BEAST, NHX and RAxML state support in a comment. FigTree moves a clade's label there, under a name of choice.
_SUPPORT_COMMENTS = (
    lazy_pattern(r"(?:[&,:](?:prob|posterior|B)=|^\[)([\d.eE+-]++)[,:\]]"),
    lazy_pattern(r'[&,](?:label|bootstrap|support|bs)="?([\d.eE+/-]++)"?[,\]]', re.IGNORECASE),
)
_CHAIN_STATE = lazy_pattern(r"(?:gen\.|rep\.|STATE_)\d+")  # how MrBayes and BEAST name the trees that they sample
_LARGEST = 1e30  # so that sums of lengths stay finite


def parse_tree(text: str, source: str = "The tree") -> Tree:
    """The first tree of a Newick or NEXUS text. Underscores stay, and a node with one child is passed over."""
    text = text.lstrip("\ufeff \t\r\n")
    try:
        if text[:6].upper() == "#NEXUS":
            return _parse_nexus(_tokens(text[6:], _NEXUS_TOKEN), source)
        return _parse_newick(_tokens(text, _NEWICK_TOKEN))
    except ValueError as error:
        raise InputError(f"{source} is not a Newick or NEXUS tree: {error}.") from None


def _tokens(text: str, pattern: re.Pattern[str]) -> Iterator[str]:
    """A comment is one token. It may hold other comments, and quotes mean nothing within it."""
    end = 0
    while found := pattern.search(text, end):
        end, depth = found.end(), int(found[0] == "[")
        while depth:
            if not (bracket := _SQUARE_BRACKET.search(text, end)):
                raise ValueError("it ends within a comment")
            end, depth = bracket.end(), depth + (1 if bracket[0] == "[" else -1)
        yield text[found.start() : end]


def _words(tokens: Iterator[str], end: str) -> list[str]:
    """The names up to a sign, which is read too."""
    return [unquoted(token) for token in iter(lambda: next(tokens, end), end) if token[0] not in "[,"]


def _parse_nexus(tokens: Iterator[str], source: str) -> Tree:
    commands = (token.lower() for token in tokens if token[0] not in "[;")
    names: dict[str, str] = {}
    for command in commands:
        if command in ("tree", "utree"):
            is_sampled = any(map(_CHAIN_STATE.fullmatch, _words(tokens, "=")))
            tree = _parse_newick(tokens)
            if is_sampled and next(commands, "") == command:  # the first is where the chain started, often at random
                raise InputError(
                    f"{source} holds the trees that a Markov chain sampled. Give their consensus instead: "
                    "the .con.tre file of MrBayes, or the output of TreeAnnotator."
                )
            return replace(tree, names=tuple(names.get(name, name) for name in tree.names))
        words = _words(tokens, ";")
        if command == "taxlabels":  # a tree may give a taxon by its place in this list
            names = {str(number): name for number, name in enumerate(words, 1)} | {name: name for name in words}
        elif command == "translate":
            if len(words) % 2:
                raise ValueError("its TRANSLATE command does not hold pairs of a number and a name")
            names |= zip(words[::2], words[1::2], strict=True)
    raise ValueError("it has no TREE command")


def _parse_newick(tokens: Iterator[str]) -> Tree:
    words: list[list[str]] = []  # of each node's label; nodes are numbered as they end, so children come first
    parent: dict[int, int] = {}
    length: dict[int, float] = {}
    comments: dict[int, list[str]] = defaultdict(list)
    open_clades: list[list[int]] = []
    node, last = -1, ""

    def add(members: list[int]) -> int:
        new = len(words)
        words.append([])
        parent.update(dict.fromkeys(members, new))
        if open_clades:
            open_clades[-1].append(new)
        return new

    for token in tokens:
        if token[0] == "[":
            comments[node].append(token)
            continue
        if token == ";":
            break
        if not last and token != "(":
            raise ValueError(f"it starts with '{token[:30]}', not with a bracket")
        if last == ":":
            length[node] = _number(token)
            if math.isnan(length[node]):
                raise ValueError(f"'{token[:30]}' is not a branch length")
        elif token in (",", ")", ":") and node < 0:
            raise ValueError("a tip has no name")
        elif token in (",", ")"):
            if not open_clades:
                raise ValueError("its brackets do not match")
            node = add(open_clades.pop()) if token == ")" else -1
        elif node in length or (token == "(" and node >= 0):
            raise ValueError(f"a comma or semicolon is missing after '{last[:30]}'")
        elif token == "(":
            open_clades.append([])
        elif token != ":":
            node = add([]) if node < 0 else node
            words[node].append(unquoted(token))
        last = token
    if open_clades or not parent:
        raise ValueError("it ends before its brackets close" if open_clades else "it is empty")

    nodes, inner = range(len(words)), sorted(set(parent.values()))
    stated = np.full(len(nodes), math.nan)
    stated[inner[:-1]] = _supports([_support_text(words[node], comments[node]) for node in inner[:-1]])
    tips = np.setdiff1d(nodes, inner)
    tree = Tree(
        np.array([parent.get(node, -1) for node in nodes]),
        np.maximum([length.get(node, 0.0) for node in nodes], 0.0),
        (),
        _as_shares(stated),
    ).renumbered(np.concatenate([tips, inner]))
    return prune(replace(tree, names=tuple(" ".join(words[tip]) for tip in tips.tolist())), np.ones(len(tips), bool))


def _support_text(words: list[str], comments: list[str]) -> str:
    stated = (found[1] for pattern in _SUPPORT_COMMENTS for comment in comments if (found := pattern.search(comment)))
    return next(stated, " ".join(words))


def _supports(labels: list[str]) -> list[float]:
    """Each clade's support. Of several measures separated by slashes, the same one is taken throughout the tree."""
    rows = [[_number(part) for part in label.split("/")] for label in labels]
    width = max(map(len, rows), default=1)
    column = _bootstrap_column(np.array([row for row in rows if len(row) == width])) if width > 1 else 0
    return [row[column] if len(row) == width else row[-1] for row in rows]


def _bootstrap_column(measures: Floats) -> int:
    """IQ-TREE writes SH-aLRT/aBayes/bootstrap/gCF/sCF, or some of them, and does not say which.

    Only the bootstrap is always a whole number, and only aBayes is never above 1.
    """
    count = measures.shape[1]
    is_whole = [not (column % 1 > 0).any() for column in measures.T]
    if count > 2 and not (measures[:, 1] > 1).any():
        return 2
    if count == 3:  # bootstrap/gCF/sCF, or SH-aLRT/bootstrap and one concordance factor
        return 1 if is_whole[1] and not is_whole[0] else 0
    return 0 if is_whole[0] and not is_whole[1] else 1


def _as_shares(stated: Floats) -> Floats | None:
    """Numbers that are neither shares nor percentages, such as counts or node numbers, are no support."""
    known = stated[~np.isnan(stated)]
    if not len(known) or known.min() < 0 or known.max() > 100:
        return None
    return stated / 100 if known.max() > 1 else stated


def _number(text: str) -> float:
    return float(text) if _NUMBER.fullmatch(text) and abs(float(text)) < _LARGEST else math.nan


def unquoted(token: str) -> str:
    """A NEXUS or Newick word without its quotes."""
    is_quoted = len(token) > 1 and token[0] == token[-1] and token[0] in "'\""
    return token[1:-1].replace("''", "'") if is_quoted else token
