"""Results that are worked out once from an immutable object, and live as long as it does."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

T = TypeVar("T")


class Memo:
    def derived(self, key: Hashable, make: Callable[[], T]) -> T:
        """Two threads that ask at once may both make it; they get the same one."""
        kept: dict[Hashable, T] = self.__dict__.setdefault("_derived", {})
        return kept[key] if key in kept else kept.setdefault(key, make())

    def forget_derived(self) -> None:
        """Free the results. Any that is asked for later is made again."""
        self.__dict__.pop("_derived", None)

    def __getstate__(self) -> dict[str, Any]:
        state = self.__dict__.copy()  # in one step, since another thread may be adding to it
        state.pop("_derived", None)
        return state
