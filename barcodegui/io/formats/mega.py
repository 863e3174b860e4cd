"""MEGA's sequence files, interleaved or not."""

import re

from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.formats.named_sequences import NamedSequences
from barcodegui.io.sequences import copy_matches
from barcodegui.io.text import Text

_COMMENT = lazy_pattern(r'\[[^\[\]]*\]|"[^"\n]*"')
_COMMAND = lazy_pattern(r"^[ \t]*![^;]*;?", re.MULTILINE)
_GROUP = lazy_pattern(r"_?\{([^{}]*)\}")


def is_mega(head: str) -> bool:
    return head[:5].upper() == "#MEGA"


def parse_mega(text: Text) -> NamedSequences:
    whole = _COMMENT.sub("", text.whole().lstrip().partition("\n")[2])
    commands = " ".join(command for command in _COMMAND.findall(whole) if "!format" in command.lower())
    options = {key.lower(): value for key, value in re.findall(r"\b(\w+) *= *([^\s;]+)", commands)}
    if options.get("datatype", "").lower().startswith("dist"):
        raise InputError(f"{text.name} is a MEGA table of distances, and holds no sequences.")
    rows: dict[str, list[str]] = {}
    pieces: list[str] = []  # what comes before the first name is an old-style title
    for line in _COMMAND.sub("", whole).split("\n"):
        if named := re.match(r"\s*#(\S+)", line):
            pieces, line = rows.setdefault(named[1], []), line[named.end() :]
        pieces += line.split()
    symbols = str.maketrans(
        {options[key][0]: ours for key, ours in (("missing", "?"), ("indel", "-")) if key in options}
    )
    match = options.get("identical", options.get("matchchar", "."))[0]
    found, first, dotted = NamedSequences(), "", []
    for name, pieces in rows.items():
        letters = "".join(pieces).translate(symbols)
        first = first or letters
        found.add(_GROUP.sub(r" \1", name), copy_matches(letters, first, match))
        dotted += [name] if match in letters else []
    found.remark(f'"{match}" was read as the base of the first sequence', dotted)
    return found
