"""The character matrices of NEXUS files (Maddison, Swofford & Maddison 1997).

Biopython's reader refuses a whole file for one short row, a set of states such as `{AG}` or an UNALIGNED block, and
keeps only the last of several matrices (see `tests/io/test_biopython.py`).
"""

import re
from collections.abc import Iterator

import numpy as np

from barcodegui.core.alphabet import LETTERS, encode
from barcodegui.core.arrays import Bools
from barcodegui.core.errors import InputError
from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.formats.charsets import charset_loci
from barcodegui.io.formats.named_sequences import NamedSequences
from barcodegui.io.limits import MAX_BASES
from barcodegui.io.loci import locus_name
from barcodegui.io.sequences import clean, copy_matches, is_sequence_line
from barcodegui.io.text import Text
from barcodegui.phylo.newick_parser import unquoted

# A quotation mark within a word, as in O'Brien, opens nothing.
_QUOTED = r"(?<![^\s=;\]])(?:'(?:[^'\n]|'')*'|\"[^\"\n]*\")"
# A comment may come first, and a block that was copied out of a file lacks the first line.
_START = lazy_pattern(r"(?:\[[^\]]*\]\s*)*(?:#NEXUS|begin (?:data|taxa|characters) *;)", re.IGNORECASE)
_MARK = lazy_pattern(rf"{_QUOTED}|[\[;]")
_BRACKET = lazy_pattern(r"[\[\]]")
_NAME = lazy_pattern(rf"{_QUOTED}|\S+")
_OPTION = lazy_pattern(r"(\w+)(?:\s*=\s*(\"[^\"]*\"|\S+))?")
_STATE_SET = lazy_pattern(r"[{(]([A-Za-z,/]*)[})]")
_EQUATE = lazy_pattern(r"([A-Za-z]) *= *([{(][A-Za-z ,]*[})]|[A-Za-z])", re.ASCII)


def is_nexus(head: str) -> bool:
    return bool(_START.match(head))


def parse_nexus(text: Text) -> NamedSequences:
    matrices: list[tuple[str, NamedSequences, list[str]]] = []
    options: dict[str, str] = {}
    charsets: dict[str, str] = {}
    for command in _commands(re.sub("(?i)#NEXUS", "", text.whole(), count=1)):
        word, body = [*command.split(maxsplit=1), "", ""][:2]
        match word.lower():
            case "begin":
                options = {"block": body.strip().lower(), "ntax": options.get("ntax", "")}
            case "dimensions" | "format":
                options |= {key.lower(): value.strip("\"'") or "yes" for key, value in _OPTION.findall(body)}
            case "title":
                options["title"] = unquoted(body.strip())
            case "charset":
                name, _, members = re.sub(r"\([^()]*\)", "", body).partition("=")
                charsets[unquoted(name.strip(" *\t\n"))] = members
            case "matrix" if options.get("block") in ("data", "characters", "unaligned") and _is_molecular(options):
                if options.get("transpose", "no").lower() != "no":
                    raise InputError(f"{text.name} has a transposed matrix. Save it with one taxon on each row.")
                if "nolabels" in options or options.get("labels", "").lower() == "no":
                    raise InputError(f"{text.name} has a matrix without labels. Save it with a name on each row.")
                matrices.append(
                    (options.get("title", f"matrix {len(matrices) + 1}"), *_matrix(body, options, text.name))
                )
    if not matrices:
        raise InputError(f"{text.name} is a NEXUS file without a matrix of DNA.")
    _, whole, rows = matrices[0]
    if len(matrices) == 1 and (loci := charset_loci(charsets, min(MAX_BASES, max(map(len, rows), default=0)))):
        return _by_locus(whole, rows, loci)
    found = NamedSequences()
    for title, matrix, _ in matrices:
        found.titles += matrix.titles
        found.sequences += matrix.sequences
        found.remarks += matrix.remarks
        found.loci += [locus_name(title)] * len(matrix.titles) if len(matrices) > 1 else []
    found.remark("The matrix was read whole, since its sets of sites do not divide it into known loci", list(charsets))
    return found


def _by_locus(whole: NamedSequences, rows: list[str], loci: dict[str, Bools]) -> NamedSequences:
    """A record for each locus at which a taxon has bases, or an empty one if it has none at all."""
    found = NamedSequences(remarks=whole.remarks)
    used = np.logical_or.reduce(list(loci.values()))
    for title, row in zip(whole.titles, rows, strict=True):
        letters = np.frombuffer(row.ljust(len(used), "-").encode("ascii", "replace"), np.uint8, len(used))
        pieces = [(locus, letters[sites].tobytes().decode()) for locus, sites in loci.items()]
        for locus, piece in [one for one in pieces if clean(one[1]).strip("-?N")] or pieces[:1]:
            found.add(title, piece)
            found.loci.append(locus)
    found.remark("The matrix was split by its sets of sites", [f"{name} ({loci[name].sum():,})" for name in loci])
    if not used.all():
        found.remark(f"Sites that belong to none of the loci were left out: {np.count_nonzero(~used)}")
    return found


def _is_molecular(options: dict[str, str]) -> bool:
    """Protein passes, to be refused by name when the sequences are screened."""
    return options.get("datatype", "dna").lower() not in ("standard", "continuous", "restriction")


def _commands(whole: str) -> Iterator[str]:
    """Each command up to its semicolon, without comments, which nest."""
    pieces: list[str] = []
    start = index = 0
    while mark := _MARK.search(whole, index):
        index = mark.end()
        if mark[0] not in "[;":
            continue
        pieces.append(whole[start : mark.start()])
        if mark[0] == ";":
            yield "".join(pieces)
            pieces = []
        depth = int(mark[0] == "[")
        while depth and (bracket := _BRACKET.search(whole, index)):
            depth += 1 if bracket[0] == "[" else -1
            index = bracket.end()
        start = index
    yield "".join([*pieces, whole[start:]])


def _matrix(body: str, options: dict[str, str], file_name: str) -> tuple[NamedSequences, list[str]]:
    """The records, and their rows with one character for each site."""
    count, sites = (_number(options.get(key, "")) for key in ("ntax", "nchar"))
    symbols = {
        ord(options[key][0]): ours
        for key, ours in (("missing", "?"), ("gap", "-"))
        if options.get(key, "N") not in "Nn"
    }
    for symbol, states in _EQUATE.findall(options.get("equate", "")):
        symbols |= dict.fromkeys(map(ord, (symbol.upper(), symbol.lower())), LETTERS[_union(states)])
    match = options.get("matchchar", "")[:1]
    found = NamedSequences()
    rows: list[str] = []
    if options["block"] == "unaligned":  # a comma ends each row
        body = "\n".join(" ".join(row.split()) for row in re.findall(rf"(?:{_QUOTED}|[^,])+", body))
    for name, pieces in _rows(body, options.get("interleave", "no").lower() != "no", count, sites or 0):
        letters = "".join(pieces).translate(symbols)
        rows.append(copy_matches(letters, rows[0] if rows else letters, match) if match else letters)
        found.add(name, rows[-1])
    if _runs_together(rows, count, sites):
        raise InputError(f"{file_name} has a NEXUS matrix with several taxa on one line. Start each on a new line.")
    found.check_size(count, sites)
    return found, rows


def _runs_together(rows: list[str], count: int | None, sites: int | None) -> bool:
    """Whether a row has swallowed the taxa that follow it on its line."""
    if count is not None and len(rows) >= count:
        return False
    if sites:
        return any(len(row) > 2 * sites for row in rows)
    return len(rows) == 1 and (count is not None or not is_sequence_line(rows[0]))


def _number(text: str) -> int | None:
    return int(text) if re.fullmatch("[0-9]{1,9}", text) else None


def _rows(body: str, interleaved: bool, count: int | None, sites: int) -> list[tuple[str, list[str]]]:
    rows: list[tuple[str, list[str]]] = []
    by_name: dict[str, list[str]] = {}
    pieces: list[str] = []
    missing = lines = 0
    for line in filter(None, map(str.strip, body.split("\n"))):
        token = _NAME.findall(line[:1000])[0]
        name = unquoted(token)
        key = _taxon_key(name)
        if key in by_name or missing <= 0 or len(letters := _letters(line)) > missing or not is_sequence_line(letters):
            line = line[len(token) :]
            if count and len(rows) >= count and _taxon_key(rows[lines % count][0]) == key:
                pieces = rows[lines % count][1]  # by position, so that repeated names stay apart
            elif key in by_name and (len(rows) >= count if count else interleaved):
                pieces = by_name[key]
            else:
                pieces = []
                rows.append((name, pieces))
                by_name[key] = pieces
            lines += 1
            missing = sites
        pieces.append(_letters(line))
        missing = 0 if interleaved and pieces[-1] else missing - len(pieces[-1])
    return rows


def _taxon_key(name: str) -> str:
    """NEXUS takes no account of case, and reads an underscore as a space."""
    return name.replace("_", " ").casefold()


def _letters(line: str) -> str:
    """Without spaces, and with an ambiguity code for each set of states such as {AG}."""
    return _STATE_SET.sub(lambda states: LETTERS[_union(states[1])], "".join(line.split()))


def _union(states: str) -> int:
    code = 0
    for state in encode(states).tolist():
        code |= state
    return code
