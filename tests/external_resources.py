"""Locate the real lists and reference programs that some tests need, and skip the test if one is missing."""

import importlib
import shutil
import sys
from pathlib import Path

import pytest

SHARED_DIRECTORY = Path(__file__).resolve().parents[2] / "shared"


def require_shared_file(relative_path):
    path = SHARED_DIRECTORY / relative_path
    if not path.exists():
        pytest.skip(f"needs ../shared/{relative_path}")
    return path


def require_program(name):
    return shutil.which(name) or pytest.skip(f"needs {name} on PATH")


def import_reference_tool(name):
    """Import the module `name` from ../shared/tools."""
    directory = str(require_shared_file(f"tools/{name}.py").parent)
    if directory not in sys.path:
        sys.path.append(directory)
    return importlib.import_module(name)


def require_patgen():
    require_program("patgen")
    return import_reference_tool("patgen_oracle")


def write_excerpt(name, directory):
    """Write about a fifth of the real list `name` into `directory`, and return the path.

    The excerpt has the first lines, which may be the frequent words, and evenly spaced runs of the others.
    """
    lines = require_shared_file(f"data/{name}").read_text().splitlines(keepends=True)
    (excerpt_path := directory / name).write_text(
        "".join(line for index, line in enumerate(lines) if index < 3000 or index % 60 < 10)
    )
    return excerpt_path
