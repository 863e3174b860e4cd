"""Where the frozen application starts."""

import multiprocessing
import os
import sys
from pathlib import Path

from barcodegui.cli import main

os.environ["NUMBA_CACHE_LOCATOR_CLASSES"] = "frozen_kernels.Locator"
if sys.platform == "linux":  # a PDF viewer or browser that we open must load the system's libraries, not ours
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG", "")
    os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"  # our own worker processes then set the path again
if sys.stdout is None:  # Windows gives a window no console
    sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
multiprocessing.freeze_support()
sys.exit(main())
