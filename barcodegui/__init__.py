"""Identify specimens from DNA barcodes. The functions for scripts are imported on first use."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from barcodegui.core.errors import BarcodeError
from barcodegui.core.version import VERSION as __version__

if TYPE_CHECKING:
    from barcodegui.api.functions import assign, audit, compare, load_library, open_project, read, simulate
    from barcodegui.api.trees import compare_trees, read_tree, tree

__all__ = [
    "BarcodeError", "__version__", "assign", "audit", "compare", "compare_trees", "load_library", "open_project",
    "read", "read_tree", "simulate", "tree",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'barcodegui' has no attribute '{name}'")
    return getattr(import_module("barcodegui.api.trees" if "tree" in name else "barcodegui.api.functions"), name)
