"""Where a specimen was collected, from the ways in which people write coordinates."""

import re
from collections.abc import Iterator, Mapping

from barcodegui.core.patterns import lazy_pattern
from barcodegui.io.layout import Role

_NUMBER = r"\d{1,3}(?:[.,]\d+)?"
_MARKS = r"[\s°º˚d:'′’´\"″”]"
_ANGLE = lazy_pattern(
    rf"(?P<before>[NSEW+-])?\s*(?P<degrees>{_NUMBER})"
    rf"(?:{_MARKS}+(?P<minutes>{_NUMBER})(?:{_MARKS}+(?P<seconds>{_NUMBER}))?)?{_MARKS}*(?P<after>[NSEW])?"
)
_DASHES = str.maketrans("−–", "--")
_LONGEST = 80  # characters in a pair of coordinates


def coordinates_of(meta: Mapping[str, str]) -> tuple[float, float] | None:
    """Latitude and longitude in decimal degrees, or nothing if they are absent, ambiguous or off the globe.

    0, 0 counts as absent, since databases write it for "not recorded".
    """
    point = _point(meta.get(Role.LATITUDE, ""), meta.get(Role.LONGITUDE, ""))
    if point is None:
        text = meta.get(Role.COORDINATES, "")[:_LONGEST].strip("[]() ")
        if re.fullmatch(r"-?\d+,\d+", text):  # This may be one number with a decimal comma.
            return None
        readings = {found for halves in _halves(text) if (found := _point(*halves))}
        point = readings.pop() if len(readings) == 1 else None
    return None if point == (0, 0) else point


def _halves(text: str) -> Iterator[tuple[str, str]]:
    """The ways to cut a pair in two, at the clearest kind of separator that it has."""
    for separator in (r"[;/|]|,\s", r"(?<=[NSEW]),?(?=.)" if text[:1].isdigit() else r",?(?=[NSEW].)", r"\s+", ","):
        if cuts := [cut for cut in re.finditer(separator, text) if cut.start()]:
            yield from ((text[: cut.start()], text[cut.end() :]) for cut in cuts)
            return


def _point(first: str, second: str) -> tuple[float, float] | None:
    if re.search("[EW]", first) and re.search("[NS]", second):
        first, second = second, first
    latitude, longitude = _degrees(first, "NS", 90), _degrees(second, "EW", 180)
    return None if latitude is None or longitude is None else (latitude, longitude)


def _degrees(text: str, hemispheres: str, limit: int) -> float | None:
    """One angle. `hemispheres` has the letters of its positive side and of its negative side."""
    angle = _ANGLE.fullmatch(text[:_LONGEST].translate(_DASHES).strip())
    if angle is None:
        return None
    sides = {angle["before"], angle["after"]} - {None}
    parts = [float(part.replace(",", ".")) for part in angle.group("degrees", "minutes", "seconds") if part]
    is_negative = bool(sides & {"-", hemispheres[1]})
    if not sides <= ({"-", hemispheres[1]} if is_negative else {"+", hemispheres[0]}):
        return None
    if any(part >= 60 for part in parts[1:]) or not all(part.is_integer() for part in parts[:-1]):
        return None
    value: float = sum(part / 60**place for place, part in enumerate(parts))
    if value > limit:
        return None
    return -value if is_negative else value
