"""Headers that list several species for one sequence, as BLAST databases and dereplicated libraries have."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import compress

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.column_roles import ACCESSION
from barcodegui.io.find_names import find_name, leading_name
from barcodegui.io.header_style import MAX_TITLE, MOST, HeaderStyle, find_lineage
from barcodegui.taxonomy.taxon import NO_TAXON, Taxon

_JOINS = ";,\x01>&+/"
_ID = rf"(?P<id>[^\s{_JOINS}]{{0,40}}?\d[^\s{_JOINS}]{{0,40}}?[ _|]+)"
_NOT_PROSE = r"(?![a-z]+[ ,;]|[a-z]+$)"  # This only saves time, on GenBank's ", partial cds; mitochondrial".
_NEXT_NAME = rf" ?+{_NOT_PROSE}(?={_ID}?[A-Z][a-z]+[ _][a-z]{{2}})"
_AFTER_JOIN = lazy_pattern(rf"[{_JOINS}]{_NEXT_NAME}")
_AFTER_JOIN_OR_BAR = lazy_pattern(rf"[|{_JOINS}]{_NEXT_NAME}")


def merged_titles(titles: Sequence[str]) -> dict[int, list[str]]:
    """For each header that lists several species, its place and one header for each species."""
    style = HeaderStyle(titles)
    if 2 * sum(bool(find_lineage(title)) for title in style.sample) > len(style.sample):
        return {}
    # Most bars part fields, and searching after each takes long, so they count only where the sample shows a need.
    is_joined_by_bars = any(
        _one_for_each_species(title, _AFTER_JOIN_OR_BAR, False)[1:] for title in style.sample if "|" in title
    )
    joins = _AFTER_JOIN_OR_BAR if is_joined_by_bars else _AFTER_JOIN
    text = "".join(titles)
    if not is_joined_by_bars and not any(join in text for join in _JOINS):
        return {}
    candidates = list(compress(range(len(titles)), map(joins.search, titles)))
    if not candidates:
        return {}
    # A second name that nearly every header has is a field, such as a former name.
    sizes = Counter(len(joins.findall(title, max(0, find_name(title)))) for title in style.sample)
    size, count = sizes.most_common(1)[0]
    has_lists = size == 0 or count < MOST * len(style.sample)
    found = {index: _one_for_each_species(titles[index], joins, has_lists) for index in candidates}
    return {index: parts for index, parts in found.items() if len(parts) > 1}


def _one_for_each_species(title: str, joins: re.Pattern[str], has_lists: bool) -> list[str]:
    """A further name counts if it has an id like the first one's, or is in a list of congeners."""
    start = find_name(title[:MAX_TITLE])
    cuts = list(joins.finditer(title, start)) if start >= 0 else []
    if not cuts or find_lineage(title[:MAX_TITLE]):
        return []
    first = title[: cuts[0].start()].strip()
    leading = _taxon_at(first, start)
    parts = {leading.species or leading.label: first}
    for cut, end in zip(cuts, [*(cut.start() for cut in cuts[1:]), len(title)], strict=True):
        part, identifier = title[cut.end() : end].strip(), cut["id"] or ""
        taxon = _taxon_at(part, len(identifier))
        if not taxon.species:
            continue
        if identifier:
            if _shape(identifier) == _shape(title[:start]) or ACCESSION.search(identifier):
                parts.setdefault(taxon.species, part)
        elif start == 0 and "9" in _shape(part) and _shape(part) == _shape(first):  # The ids follow the names.
            parts.setdefault(taxon.species, part)
        elif has_lists and taxon.genus == leading.genus and cut[0][0] not in "/|":
            parts.setdefault(taxon.species, title[:start] + part)
    return list(parts.values())


def _shape(text: str) -> str:
    """The text with "A" for each run of letters and "9" for each number."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d_]+", "A", text)).strip(" _|")


def _taxon_at(title: str, start: int) -> Taxon:
    name = title[start : start + MAX_TITLE]
    return leading_name(name)[0] if find_name(name) == 0 else NO_TAXON
