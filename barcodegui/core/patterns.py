"""Regular expressions that are compiled when they are first used, since a run needs few of the readers' many."""

import re
from typing import Any, cast


def lazy_pattern(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """Like `re.compile`. Call the result's methods; the functions of `re` do not take it."""
    return cast(re.Pattern[str], _LazyPattern(pattern, flags))


class _LazyPattern:
    def __init__(self, pattern: str, flags: int) -> None:
        self.pattern, self._flags = pattern, flags

    def __getattr__(self, name: str) -> Any:
        """Each method is looked up once, and is then an attribute of this object."""
        if name.startswith("_"):
            raise AttributeError(name)
        vars(self)[name] = method = getattr(re.compile(self.pattern, self._flags), name)
        return method
