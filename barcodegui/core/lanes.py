"""A row of small integers that a kernel keeps in the processor's vector registers.

Numba vectorises only long loops whose turns are independent, which the rows of an alignment are not. Lanes take
`+`, `-`, `&` and `|`, and LLVM compiles them for whichever processor this is. Without the compiler they are arrays.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numpy as np
from llvmlite import ir
from numba import config, types
from numba.extending import intrinsic, models, overload, register_model
from numpy.typing import NDArray

F = TypeVar("F", bound=Callable[..., Any])

WIDTH = 32
Lanes = NDArray[np.signedinteger[Any]]
_VECTOR = ir.VectorType(ir.IntType(16), WIDTH)


class _LanesType(types.Type):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__(name="lanes")


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _VECTOR)


_LANES = _LanesType()


def _compiled_as(typing: Callable[..., Any]) -> Callable[[F], F]:
    """Replace a plain function by the instructions that `typing` builds."""

    def replace(function: F) -> F:
        return function if config.DISABLE_JIT else cast(F, intrinsic(prefer_literal=True)(typing))

    return replace


def _indices(values: Any) -> Any:
    return ir.Constant(ir.VectorType(ir.IntType(32), WIDTH), list(values))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    vector = ir.VectorType(ir.IntType(signature.args[0].dtype.bitwidth), WIDTH)
    return builder.bitcast(builder.gep(array.data, [arguments[1]]), vector.as_pointer())


def _filled(_context: Any, value: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        first = builder.insert_element(ir.Constant(_VECTOR, None), arguments[0], ir.IntType(32)(0))
        return builder.shuffle_vector(first, first, _indices([0] * WIDTH))

    return _LANES(types.int16), build


@_compiled_as(_filled)
def filled(value: int) -> Lanes:
    return np.full(WIDTH, value, np.int16)


def _load(_context: Any, array: Any, start: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        lanes = builder.load(_address(context, builder, signature, arguments), align=1)
        return builder.zext(lanes, _VECTOR) if array.dtype == types.uint8 else lanes

    return _LANES((types.uint8 if array.dtype == types.uint8 else types.int16)[::1], types.intp), build


@_compiled_as(_load)
def load(array: Lanes | NDArray[np.uint8], start: int) -> Lanes:
    """The array must have `WIDTH` items from `start` on, which is not checked."""
    return array[start : start + WIDTH].astype(np.int16)


def _store(_context: Any, array: Any, start: Any, lanes: Any) -> Any:
    def build(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=2)

    return types.void(types.int16[::1], types.intp, _LANES), build


@_compiled_as(_store)
def store(array: Lanes, start: int, lanes: Lanes) -> None:
    array[start : start + WIDTH] = lanes


def _if_greater(_context: Any, one: Any, other: Any, then: Any, otherwise: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *arguments[:2]), *arguments[2:])

    return _LANES(_LANES, _LANES, _LANES, _LANES), build


@_compiled_as(_if_greater)
def if_greater(one: Lanes, other: Lanes, then: Lanes, otherwise: Lanes) -> Lanes:
    return np.where(one > other, then, otherwise)


def _larger(_context: Any, one: Any, other: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        return builder.select(builder.icmp_signed(">", *arguments), *arguments)

    return _LANES(_LANES, _LANES), build


@_compiled_as(_larger)
def larger(one: Lanes, other: Lanes) -> Lanes:
    return np.maximum(one, other)


def _moved(_context: Any, lanes: Any, steps: Any, filler: Any) -> Any:
    def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        sources = [lane - steps.literal_value for lane in range(WIDTH)]
        chosen = [source if 0 <= source < WIDTH else WIDTH + source % WIDTH for source in sources]
        return builder.shuffle_vector(arguments[0], arguments[2], _indices(chosen))

    return _LANES(_LANES, steps, _LANES), build


@_compiled_as(_moved)
def moved(lanes: Lanes, steps: int, filler: Lanes) -> Lanes:
    """Move each value to a later lane by a constant number of steps. `filler` has the same value in all lanes."""
    return np.concatenate([filler, lanes, filler])[WIDTH - steps : 2 * WIDTH - steps]


def _counting_equals(instruction: str) -> Callable[..., Any]:
    def typing(_context: Any, one: Any, other: Any) -> Any:
        def build(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            unlike = builder.bitcast(builder.icmp_signed("!=", *arguments), ir.IntType(WIDTH))
            return builder.zext(getattr(builder, instruction)(unlike, ir.IntType(1)(0)), ir.IntType(64))

        return types.int64(_LANES, _LANES), build

    return typing


@_compiled_as(_counting_equals("cttz"))
def equal_at_start(one: Lanes, other: Lanes) -> int:
    """Count the lanes before the first that differs."""
    return int(np.logical_and.accumulate(one == other).sum())


@_compiled_as(_counting_equals("ctlz"))
def equal_at_end(one: Lanes, other: Lanes) -> int:
    """Count the lanes after the last that differs."""
    return int(np.logical_and.accumulate((one == other)[::-1]).sum())


def _define_operator(function: Callable[..., Any], instruction: str) -> None:
    def typing(_context: Any, one: Any, other: Any) -> Any:
        return _LANES(_LANES, _LANES), lambda _context, builder, _signature, both: getattr(builder, instruction)(*both)

    compiled = intrinsic(typing)
    overload(function)(lambda one, other: (lambda one, other: compiled(one, other)) if one == other == _LANES else None)


for _function, _instruction in {
    operator.add: "add",
    operator.sub: "sub",
    operator.and_: "and_",
    operator.or_: "or_",
}.items():
    _define_operator(_function, _instruction)
