"""Only some packages may know that `-` is a break and `--` a real hyphen."""

import ast

import pytest

from tests.installations import ROOT

ALLOWED_PREFIXES = (
    "wordlists/core/text/",
    "wordlists/formats/",
    "patterns/formats/",
    "patterns/migrations/",
    "wordlists/migrations/",  # they import no live code, so they have frozen copies
)
STRING_METHODS = {"split", "rsplit", "partition", "rpartition", "replace", "count", "find", "index", "strip"}


def is_hyphen_parsing(node):
    if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in STRING_METHODS and node.args:
        operand = node.args[0]
    elif isinstance(node, ast.Compare) and isinstance(node.ops[0], ast.In | ast.NotIn):
        operand = node.left
    else:
        return False
    return isinstance(operand, ast.Constant) and operand.value in ("-", "--")


@pytest.mark.slow
def test_only_the_allowed_packages_parse_hyphen_notation():
    paths = [
        path for package in ("hyphsite", "wordlists", "patterns") for path in (ROOT / package).rglob("*.py")
    ]
    parsing_paths = {
        str(path.relative_to(ROOT))
        for path in paths
        if any(map(is_hyphen_parsing, ast.walk(ast.parse(path.read_bytes()))))
    }
    assert "wordlists/core/text/spelling.py" in parsing_paths
    assert [path for path in parsing_paths if not path.startswith(ALLOWED_PREFIXES)] == []
