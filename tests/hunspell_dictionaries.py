"""Helpers that compare our expansion of Debian's Hunspell dictionaries with the program `hunspell`."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.external_resources import require_program
from wordlists.formats.archives import Sidecars
from wordlists.formats.options import ReadOptions
from wordlists.formats.readers import read_words

DICTIONARY_BY_LANGUAGE = {"cs": "cs_CZ", "nl": "nl", "de": "de_DE", "en": "en_US", "fr": "fr", "pt": "pt_PT"}
_COMPOUND_OPTION_PATTERN = re.compile(rb"(?m)^(COMPOUND(FLAG|BEGIN|MIDDLE|END|FIRST|LAST|RULE)|BREAK)\b.*")


def require_dictionary(name):
    path = Path(f"/usr/share/hunspell/{name}.dic")
    if not path.exists():
        pytest.skip(f"needs Debian's Hunspell dictionary {name}")
    return path


def read_forms(path, attested=None):
    """Read the word forms of the dictionary at `path` as an import does, limited to `attested` if given."""
    side_files = Sidecars(path.with_suffix(".aff").read_bytes(), spelling_loaders={"list": lambda: attested})
    options = ReadOptions(forms=True, attested_in="" if attested is None else "list")
    return read_words(path.read_bytes(), path.name, options, side_files)


def read_stems(path):
    """Read the stems of the dictionary at `path` as an import does."""
    sidecars = Sidecars(path.with_suffix(".aff").read_bytes())
    return read_words(path.read_bytes(), path.name, ReadOptions(), sidecars)


def filter_accepted(path, words):
    """Return the `words` that hunspell accepts. It may check the parts of `e-mail` separately."""
    command = [require_program("hunspell"), "-d", path.with_suffix(""), "-i", "utf-8", "-L"]
    text = "".join(f"{word}\n" for word in words).encode()
    result = subprocess.run(command, input=text, capture_output=True, env={"LC_ALL": "C.UTF-8"}, check=True)
    rejected_words = set(result.stdout.decode().splitlines())
    return [word for word in words if word not in rejected_words]


def copy_without_compounding(path, directory):
    """Copy the dictionary at `path` into `directory` with compounding disabled. Return the copy's path."""
    copy_path = directory / path.name
    copy_path.write_bytes(path.read_bytes())
    copy_path.with_suffix(".aff").write_bytes(
        _COMPOUND_OPTION_PATTERN.sub(b"", path.with_suffix(".aff").read_bytes())
    )
    return copy_path


def load_frequent_words(language, count):
    wordfreq = pytest.importorskip("wordfreq")
    return [word for word in wordfreq.top_n_list(language, count) if word.isalpha()]


def find_simple_words(path, language, count, directory):
    """Return the frequent words that hunspell accepts without compounding, in lower case or capitalised."""
    words = load_frequent_words(language, count)
    accepted_words = filter_accepted(
        copy_without_compounding(path, directory), [*words, *map(str.capitalize, words)]
    )
    return set(map(str.lower, accepted_words))
