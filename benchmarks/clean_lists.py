"""Shared inputs of the accuracy parts. docs/development/accuracy.md describes their methods."""

import gzip
import tempfile
from pathlib import Path

from tests.external_resources import import_reference_tool, require_shared_file

LIST_NAMES = ("cs-ujc", "en-moby", "is-arnastofnun", "la-liturgical", "uk-wiktionary")


def load_clean_words(name):
    """Return the list `name` in lower case, with one hyphenation per word and margins of 2."""
    read_clean = import_reference_tool("plant_errors").read_clean
    if not name.startswith("benchmark/"):
        return read_clean(require_shared_file(f"data/{name}.wlh"))
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "words.wlh")
        path.write_bytes(gzip.decompress(require_shared_file(f"data/{name}.wlh.gz").read_bytes()))
        return read_clean(path)
