"""Hyphenation patterns. `__all__` is the Python API that docs/reference/python.md describes.

Its names are imported lazily, because Django also imports this package, and its pages do not need numba.
"""

from importlib import import_module
from typing import Any

__all__ = [
    "PROFILES",
    "Hyphenator",
    "InputError",
    "cross_validate",
    "generate",
    "hyphenate",
    "load",
    "read_list",
    "train",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

    return getattr(import_module("patterns.notebook"), name)
