"""Where compiled kernels are stored, and when they are out of date.

By default numba recompiles a kernel when its own file changes in any way, and only then. But constants and
helpers from other files are compiled into a kernel, and comments are not. So the cache is keyed by the
syntax trees of the modules that define kernels and of the engine modules that they import, without comments
and docstrings.
"""

import ast
import hashlib
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache

from hyphsite.directories import resolve_cache_directory


def hash_syntax_trees(sources: list[bytes]) -> str:
    """Return a hash of the Python `sources` that ignores their layout, comments and docstrings."""
    digest = hashlib.sha256()
    for source in sources:
        tree = ast.parse(source)
        for node in ast.walk(tree):
            if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                del node.body[0]
        digest.update(ast.dump(tree).encode())
    return digest.hexdigest()[:16]


def select_kernel_sources(source_by_module: dict[str, bytes]) -> list[bytes]:
    """Return the sources in `source_by_module` that define a kernel, and all their imports among them."""
    modules = [name for name, source in source_by_module.items() if re.search(rb"(?m)^@kernel", source)]
    for module in modules:  # The list grows during the loop.
        for node in ast.walk(ast.parse(source_by_module[module])):
            if isinstance(node, ast.ImportFrom):
                names = {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
                modules += source_by_module.keys() & names - set(modules)
    return [source_by_module[module] for module in sorted(modules)]


@cache
def resolve_kernel_directory() -> Path:
    """Return the directory for this version of the engine's kernels. It may not exist yet.

    Parsing the engine would slow every start, so a file named by a hash of its bytes records the result. A
    record that is missing, incomplete or damaged is written again.
    """
    root = resolve_cache_directory()
    engine_directory = Path(__file__).parent
    source_by_module = {
        ".".join([__package__, *path.relative_to(engine_directory).with_suffix("").parts]): path.read_bytes()
        for path in sorted(engine_directory.rglob("*.py"))
    }
    record = root / f"source-{hashlib.sha256(b''.join(source_by_module.values())).hexdigest()[:16]}"
    with suppress(OSError, UnicodeError):
        if re.fullmatch("engine-[0-9a-f]{16}", name := record.read_text()):
            return root / name
    name = f"engine-{hash_syntax_trees(select_kernel_sources(source_by_module))}"
    with suppress(OSError):
        root.mkdir(parents=True, exist_ok=True)
        record.write_text(name)
    return root / name


class KernelLocator:
    """A numba cache locator that uses neither the path, the bytes nor the line numbers of a kernel's file."""

    def __init__(self, function: Callable[..., Any], path: str) -> None:
        self.module_name = function.__module__
        self._py_file = path  # numba names it in warnings

    @classmethod
    def from_function(cls, function: Callable[..., Any], path: str) -> "KernelLocator":
        return cls(function, path)

    def ensure_cache_path(self) -> None:
        resolve_kernel_directory().mkdir(parents=True, exist_ok=True)

    def get_cache_path(self) -> str:
        return str(resolve_kernel_directory())

    def get_source_stamp(self) -> str:
        return resolve_kernel_directory().name

    def get_disambiguator(self) -> str:
        return self.module_name


class KernelCache(FunctionCache):
    """numba's cache of one kernel, except that a file that cannot be read or written is not an error."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        """Return the cached code for the signature `sig`, or None if the kernel must be compiled."""
        try:
            return super().load_overload(sig, target_context)  # type: ignore[no-untyped-call]
        except Exception:  # Unpickling a damaged file can raise anything.
            with suppress(OSError):
                self.flush()  # type: ignore[no-untyped-call]
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        """Store the compiled code `data` for the signature `sig`, or print a warning."""
        try:
            super().save_overload(sig, data)  # type: ignore[no-untyped-call]
        except OSError as error:
            _print_write_warning(error.strerror)


@cache
def _print_write_warning(reason: str) -> None:
    """Print that the cache is not writable, once for each `reason`."""
    print(
        f"Cannot write to {resolve_kernel_directory()} ({reason}), so the engine will be compiled again. "
        "Set NUMBA_CACHE_DIR to a writable directory.",
        file=sys.stderr,
    )


def enable_caching(dispatcher: Any, function: Callable[..., Any]) -> None:
    """Give the `dispatcher` of `function` a KernelCache. Other users of numba keep their own locators."""
    config: Any = numba.config
    previous_locators = config.CACHE_LOCATOR_CLASSES
    config.CACHE_LOCATOR_CLASSES = f"{__name__}.KernelLocator"
    try:
        dispatcher._cache = KernelCache(function)  # type: ignore[no-untyped-call]
    finally:
        config.CACHE_LOCATOR_CLASSES = previous_locators
