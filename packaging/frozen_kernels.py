"""Where the frozen application keeps its compiled kernels."""

import sys
from pathlib import Path

from numba.core.caching import UserWideCacheLocator

from barcodegui.core.folders import user_folder


class Locator(UserWideCacheLocator):
    """Frozen code has relative file names, so numba's own choice would change with the working folder."""

    def get_cache_path(self):
        program = Path(sys.executable).stem  # each executable takes another's kernels to be out of date
        return str(user_folder("cache") / f"kernels-{program}" / ".".join(Path(self._py_file).parent.parts))
