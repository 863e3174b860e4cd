"""The words that a stored format is written in: codecs that turn values into JSON and arrays, and back.

A schema lists each stored key with its codec, so a file never chooses a class, and renaming an
attribute does not change the format. Data of the wrong shape raises one of `MALFORMED`.
"""

import dataclasses
import io
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from types import NoneType
from typing import Any

import numpy as np
from numpy.typing import NDArray

Arrays = dict[str, NDArray[Any]]
MALFORMED = (ValueError, TypeError, KeyError, IndexError, AttributeError, OverflowError, RecursionError)
LINES = ".jsonl"
BATCH = 500  # items to a line, so that `json` never holds the GIL for long


@dataclass(frozen=True)
class Part:
    """A large value that is stored apart from the JSON that refers to it."""

    value: Any
    pack: Callable[[Any], Arrays]

    def arrays(self) -> Arrays:
        return self.pack(self.value)


@dataclass
class _Writing:
    arrays: Arrays
    parts: dict[str, Part] = field(default_factory=dict)
    tables: dict[str, list[Any]] = field(default_factory=dict)  # the shared values, as JSON
    rows: dict[tuple[str, Any], int] = field(default_factory=dict)  # each one's index in its table


@dataclass
class _Reading:
    arrays: Mapping[str, NDArray[Any]]
    tables: Mapping[str, list[Any]]
    parts: Mapping[str, Arrays]
    made: dict[tuple[str, int], Any] = field(default_factory=dict)  # the shared values that have been read


@dataclass(frozen=True)
class Codec:
    write: Callable[[Any, _Writing], Any]
    read: Callable[[Any, _Reading], Any]
    types: frozenset[type] = frozenset()  # of a value that is its own JSON
    attribute: str = ""  # as a field of a record, where the attribute's name is not the key


UNSTORED: dict[type, set[str]] = {}  # For each class with a record codec, the fields that it does not account for.


def require(holds: object, what: str) -> None:
    if not holds:
        raise ValueError(what)


def _same(value: Any, _state: object) -> Any:
    return value


def _scalar(*types: type) -> Codec:
    def read(value: Any, _state: _Reading) -> Any:
        if type(value) not in types:
            raise ValueError(f"not of type {types[0].__name__}")
        return value

    return Codec(_same, read, frozenset(types))


def _write_array(value: NDArray[Any], state: _Writing) -> str:
    name = f"array{len(state.arrays)}"
    state.arrays[name] = value
    return name


def _read_array(name: str, state: _Reading) -> NDArray[Any]:
    require(state.arrays[name].dtype.kind in "iu", "not whole numbers")
    return state.arrays[name]


TEXT, WHOLE, NUMBER, TRUTH = _scalar(str), _scalar(int), _scalar(float, int), _scalar(bool)
SCALAR = _scalar(str, int, float, bool, NoneType)
INTEGERS = Codec(_write_array, _read_array)  # a numpy array, which only a part can hold


def choice(kind: type[Enum]) -> Codec:
    """A member of a `StrEnum`, by its value."""
    return Codec(_same, lambda value, _: kind(value))


def optional(codec: Codec) -> Codec:
    return Codec(
        lambda value, state: None if value is None else codec.write(value, state),
        lambda value, state: None if value is None else codec.read(value, state),
    )


def listed(codec: Codec) -> Codec:
    """A tuple of any length."""

    def write(values: Any, state: _Writing) -> list[Any]:
        return list(values) if codec.write is _same else [codec.write(value, state) for value in values]

    def read(values: Any, state: _Reading) -> tuple[Any, ...]:
        if type(values) is not list or (codec.types and not codec.types.issuperset(map(type, values))):
            raise ValueError("not a list of the right kind")
        return tuple(values if codec.types else [codec.read(value, state) for value in values])

    return Codec(write, read)


def row(*codecs: Codec) -> Codec:
    """A tuple of fixed length."""
    return Codec(
        lambda values, state: [codec.write(value, state) for codec, value in zip(codecs, values, strict=True)],
        lambda values, state: tuple(codec.read(value, state) for codec, value in zip(codecs, values, strict=True)),
    )


def by_name(codec: Codec) -> Codec:
    """A mapping whose keys are text."""
    items = listed(codec)
    return Codec(
        lambda values, state: dict(zip(values, items.write(values.values(), state), strict=True)),
        lambda values, state: dict(zip(values, items.read(list(values.values()), state), strict=True)),
    )


def converted(codec: Codec, store: Callable[[Any], Any], restore: Callable[[Any], Any]) -> Codec:
    """A value that is stored as another, which `codec` can write."""
    return Codec(
        lambda value, state: codec.write(store(value), state),
        lambda plain, state: restore(codec.read(plain, state)),
    )


def attribute(name: str, codec: Codec) -> Codec:
    """For a field of a record whose attribute has another name than its stored key."""
    return replace(codec, attribute=name)


def record(cls: type, derived: Sequence[str] = (), /, **keys: Codec) -> Codec:
    """A dataclass as a JSON object. `derived` names the attributes that are deliberately not stored.

    A key that is absent takes the attribute's default, so a new field needs no migration.
    """
    defaults = {declared.name: declared.default for declared in dataclasses.fields(cls)}
    names = {key: codec.attribute or key for key, codec in keys.items()}
    UNSTORED[cls] = defaults.keys() - names.values() - set(derived)
    writers = [(key, name, keys[key].write, defaults[name] in ("", (), None)) for key, name in names.items()]
    readers = {key: (name, keys[key].read) for key, name in names.items()}

    def write(value: Any, state: _Writing) -> dict[str, Any]:
        plain = {}
        for key, name, write_field, blank_by_default in writers:
            held = getattr(value, name)
            if not (blank_by_default and type(held) is type(defaults[name]) and held == defaults[name]):
                plain[key] = write_field(held, state)
        return plain

    def read(plain: Any, state: _Reading) -> Any:
        return cls(**{readers[key][0]: readers[key][1](value, state) for key, value in plain.items()})

    return Codec(write, read)


def shared(table: str, codec: Codec) -> Codec:
    """A hashable value that recurs. It is stored once, in a table, and referred to by its index there."""

    def write(value: Any, state: _Writing) -> int:
        if (index := state.rows.get((table, value))) is None:
            rows = state.tables.setdefault(table, [])
            rows.append(codec.write(value, state))
            index = state.rows[table, value] = len(rows) - 1
        return index

    def read(index: Any, state: _Reading) -> Any:
        if (table, index) not in state.made:
            require(index >= 0, "not an index")
            state.made[table, index] = codec.read(state.tables[table][index], state)
        return state.made[table, index]

    return Codec(write, read)


def part(name: str, pack: Callable[[Any], Arrays], unpack: Callable[[Arrays], Any]) -> Codec:
    """A large value with arrays of its own. The JSON holds only its name, which is numbered if it recurs."""

    def write(value: Any, state: _Writing) -> str:
        unique = f"{name}{len(state.parts)}" if name in state.parts else name
        state.parts[unique] = Part(value, pack)
        return unique

    return Codec(write, lambda unique, state: unpack(state.parts[unique]))


def record_part(name: str, codec: Codec) -> Codec:
    """One large value as a part."""

    def pack(value: Any) -> Arrays:
        arrays: Arrays = {}
        put_list(arrays, name, [value], codec)
        return arrays

    return part(name, pack, lambda arrays: get_list(arrays, name, codec)[0])


def list_part(name: str, codec: Codec, key: Callable[[Any], str] | None = None) -> Codec:
    """A long tuple as a part or, given the `key` of each item, a mapping of them. An empty one is null."""

    def pack(items: Any) -> Arrays:
        arrays: Arrays = {}
        put_list(arrays, name, list(items.values()) if key else items, codec)
        return arrays

    def unpack(arrays: Arrays) -> Any:
        items = get_list(arrays, name, codec)
        return {key(item): item for item in items} if key else tuple(items)

    stored = part(name, pack, unpack)
    return Codec(
        lambda items, state: stored.write(items, state) if items else None,
        lambda unique, state: stored.read(unique, state) if unique else {} if key else (),
    )


def to_plain(value: Any, codec: Codec) -> tuple[dict[str, Any], dict[str, Part]]:
    """The value as JSON, under "value" with its tables under "shared", and the parts that it refers to."""
    state = _Writing({})
    return {"value": codec.write(value, state), "shared": state.tables}, state.parts


def from_plain(plain: Any, codec: Codec, parts: Mapping[str, Arrays]) -> Any:
    return codec.read(plain["value"], _Reading({}, plain["shared"], parts))


def put_list(arrays: Arrays, name: str, items: Sequence[Any], codec: Codec) -> None:
    state, write = _Writing(arrays), listed(codec).write
    batches = (items[start : start + BATCH] for start in range(0, len(items), BATCH))
    arrays[name + LINES] = _as_lines(write(batch, state) for batch in batches)
    for table, rows in state.tables.items():
        put_json(arrays, f"{name}.{table}", rows)


def get_list(arrays: Mapping[str, NDArray[Any]], name: str, codec: Codec) -> list[Any]:
    members = (key.removesuffix(LINES).partition(".") for key in arrays if key.endswith(LINES))
    tables = {table: get_json(arrays, f"{name}.{table}") for owner, _, table in members if owner == name and table}
    state, read = _Reading(arrays, tables, {}), listed(codec).read
    return [item for line in io.BytesIO(arrays[name + LINES].data) for item in read(parse_json(line), state)]


def put_json(arrays: Arrays, name: str, items: Sequence[Any]) -> None:
    """Store items that are plain already, as lines of JSON that each list some of them."""
    arrays[name + LINES] = _as_lines(items[start : start + BATCH] for start in range(0, len(items), BATCH))


def get_json(arrays: Mapping[str, NDArray[Any]], name: str) -> list[Any]:
    return [item for line in io.BytesIO(arrays[name + LINES].data) for item in parse_json(line)]


def parse_json(data: bytes) -> Any:
    """Half a surrogate pair, as in a file name of another encoding, becomes "?": nothing could write it out again."""
    value = json.loads(data.decode())
    if b"\\ud" in data.lower():
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value


def _as_lines(batches: Iterable[Sequence[Any]]) -> NDArray[np.uint8]:
    lines = (json.dumps(batch, separators=(",", ":"), default=np.generic.item).encode() + b"\n" for batch in batches)
    return np.frombuffer(b"".join(lines), np.uint8)
