"""The methods by name. Each is imported only when it is asked for."""

from collections.abc import Mapping
from pkgutil import resolve_name
from typing import TYPE_CHECKING

from barcodegui.core.errors import InputError

if TYPE_CHECKING:
    from barcodegui.methods.base import Method

_CLASSES = {
    "knn": "knn:NearestNeighbour",
    "nj": "nj:NeighbourJoining",
    "ml": "ml:MaximumLikelihood",
    "cart": "cart:Cart",
    "forest": "forest:Forest",
    "kernel": "kernel:KernelSvm",
    "coalescent": "coalescent:Coalescent",
    "consensus": "consensus:Consensus",
    "best-close-match": "best_close_match:BestCloseMatch",
    "ensemble": "ensemble:Ensemble",
}
METHOD_NAMES = tuple(_CLASSES)
DEFAULT_METHOD = "knn"
AUSTERLITZ_METHODS = ("nj", "ml", "knn", "cart", "forest", "kernel")


def method_class(name: str) -> type["Method"]:
    if name not in _CLASSES:
        raise InputError(f"There is no method '{name}'. The methods are: {', '.join(METHOD_NAMES)}.")
    found: type[Method] = resolve_name(f"barcodegui.methods.{_CLASSES[name]}")
    return found


def make_method(name: str, values: Mapping[str, object] | None = None) -> "Method":
    return method_class(name).from_values(values or {})
