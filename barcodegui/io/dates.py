"""When a specimen was collected, from the ways in which people write dates. Nothing is guessed."""

import re
from datetime import date
from typing import NamedTuple

from anyascii import anyascii

from barcodegui.core.patterns import lazy_pattern

MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
FIRST_YEAR = 1700
# In English, German, French, Spanish, Portuguese, Italian and Dutch. Any abbreviation that fits one month will do.
_MONTH_NAMES = (
    "january januar janner janvier enero janeiro gennaio januari",
    "february februar fevrier febrero fevereiro febbraio februari",
    "march marz maerz mrz mars marzo marco maart mrt",
    "april avril abril aprile",
    "may mai mayo maio maggio mei",
    "june juni juin junio junho giugno",
    "july juli juillet julio julho luglio",
    "august aout agosto augustus",
    "september septembre septiembre setembro settembre",
    "october oktober octobre octubre outubro ottobre",
    "november novembre noviembre novembro",
    "december dezember decembre diciembre dezembro dicembre",
)
_ROMAN = ("i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x", "xi", "xii")
_TIME = lazy_pattern(r"(?:t|,? +)\d\d?:\d\d(?::\d\d(?:\.\d+)?)? ?(?:[ap]m|z|utc|[+-]\d\d:?\d\d)?")
_FILLER = lazy_pattern(r"(?<=\d)(?:st|nd|rd|th|er)\b|\b(?:of|de|del)\b")
_RANGE_MARK = lazy_pattern(r"[-/]+| (?:to|bis|au|al) ")


class DateError(ValueError):
    """Its message ends a sentence that starts with the date."""


class AmbiguousDateError(DateError):
    """The date has two readings, or lacks its century."""


class Day(NamedTuple):
    year: int
    month: int = 0  # 0 if only the year is known
    day: int = 0  # 0 if only the month is

    @property
    def iso(self) -> str:
        return "-".join(f"{part:02}" for part in self if part)

    @property
    def spelt(self) -> str:
        """Such as 03-Apr-2021, Apr-2021 or 2021."""
        parts = [f"{self.day:02}" if self.day else "", MONTHS[self.month - 1] if self.month else "", str(self.year)]
        return "-".join(filter(None, parts))


def read_date(text: str, day_first: bool | None = None, century: int | None = None) -> tuple[Day, ...]:
    """One day, month or year, or the first and last of a range.

    `day_first` settles dates such as 03/04/2021, and `century`, such as 1900, those with a year of two digits.
    """
    plain = _FILLER.sub(" ", _TIME.sub("", anyascii(text).lower())).strip()
    if re.search(r"[^a-z\d ./,'_-]", plain) or len(plain) > 60:
        raise DateError("is not understood as a date")
    tokens = _tokens(plain)
    is_range = len(tokens) > 3 or (len(tokens) == 2 and all(map(_is_year, tokens)))
    is_range = is_range or sum(map(str.isalpha, tokens)) == 2
    days = _range(plain, day_first, century) if is_range else (_day(tokens, day_first, century),)
    if days[-1] > Day(*date.today().timetuple()[:3]):
        raise DateError("is in the future")
    return days


def _tokens(text: str) -> list[str]:
    if compact := re.fullmatch(r"((?:1[7-9]|20)\d\d)(\d\d)(\d\d)", text.strip()):
        return list(compact.groups())
    return re.findall(r"\d+|[a-z]+", text)


def _is_year(token: str) -> bool:
    return token.isdigit() and len(token) == 4


def _month(word: str) -> int:
    if word in _ROMAN:
        return _ROMAN.index(word) + 1
    fitting = [
        number
        for number, names in enumerate(_MONTH_NAMES, 1)
        if len(word) >= 3 and any(name.startswith(word) for name in names.split())
    ]
    if len(fitting) != 1:
        raise DateError("is not understood as a date")
    return fitting[0]


def _day(tokens: list[str], day_first: bool | None, century: int | None) -> Day:
    if len(tokens) == 1 and tokens[0].isdigit() and len(tokens[0]) == 5:
        raise DateError("may be a spreadsheet's number for a date; format its cell as a date")
    if not tokens or len(tokens) > 3 or any(token.isdigit() and len(token) not in (1, 2, 4) for token in tokens):
        raise DateError("is not understood as a date")
    year_first = _is_year(tokens[0])
    year, rest = (tokens[0], tokens[1:]) if year_first else (tokens[-1], tokens[:-1])
    if not _is_year(year):
        if len(tokens) < 3 or not year.isdigit() or len(year) < 2:
            raise DateError("has no year that is certain")
        if century is None:
            raise AmbiguousDateError("has a year of two digits; write it in full, or set the century")
        if day_first is None and all(map(str.isdigit, rest)):
            raise AmbiguousDateError("may start with its day, month or year; set the order of day and month")
        year = str(century + int(year))
    months = [_month(token) for token in rest if token.isalpha()]
    numbers = [int(token) for token in rest if token.isdigit()]
    if len(months) > 1:
        raise DateError("is not understood as a date")
    if len(numbers) < 2 or year_first:
        readings = [Day(int(year), *months, *numbers)]
    else:
        orders = [True, False] if day_first is None else [day_first]
        readings = [Day(int(year), *(numbers[::-1] if order else numbers)) for order in orders]
    possible = sorted({reading for reading in readings if _exists(reading)})
    if not possible:
        stated = f" with the {'day' if day_first else 'month'} first" if len(numbers) == 2 and not year_first else ""
        raise DateError(f"is not a possible date{'' if day_first is None else stated}")
    if len(possible) > 1:
        either = " or ".join(reading.spelt for reading in possible)
        raise AmbiguousDateError(f"may be {either}; set the order of day and month")
    return possible[0]


def _exists(reading: Day) -> bool:
    try:
        date(reading.year, reading.month or 1, reading.day or 1)
    except ValueError:
        return False
    return reading.year >= FIRST_YEAR and bool(reading.month or not reading.day)


def _range(text: str, day_first: bool | None, century: int | None) -> tuple[Day, ...]:
    """Try each dash or slash as the middle. The start may leave out what it shares with the end, as in 3-5.vi.2021."""
    found: set[tuple[Day, ...]] = set()
    doubt = None
    for mark in _RANGE_MARK.finditer(text):
        first, last = _tokens(text[: mark.start()]), _tokens(text[mark.end() :])
        if not first or not last:
            continue
        if len(first) == 3 and _is_year(first[0]) and len(last) < 3 and text[mark.start()] == "/":
            last = first[: 3 - len(last)] + last  # ISO 8601 shortens the end instead.
        elif len(first) < len(last) and not any(map(_is_year, [*first, last[0]])):
            if len(first) == 1 and len(last) == 3 and (last[0].isalpha() or day_first is False):
                continue
            first = first + last[len(first) :]
        if len(first) != len(last):
            continue
        try:
            start, end = _day(first, day_first, century), _day(last, day_first, century)
        except AmbiguousDateError as error:
            doubt = error
        except DateError:
            continue
        else:
            if start <= end:
                found.add(tuple(dict.fromkeys((start, end))))
    if doubt or len(found) != 1:
        raise doubt or DateError("is not understood as a date")
    return found.pop()
