"""The named styles of word processors."""

import re
from collections.abc import Hashable
from functools import lru_cache

from wordlists.formats.documents.prose import Style

MAX_STYLE_DEPTH = 50

# A file has the English names of built-in styles, whatever the language of the program.
_HEADING_NAME = re.compile(r"heading( [0-9]+)?|(sub)?title|(toc|contents) ([0-9]+|heading)")
_CODE_NAME = re.compile(
    r"\b(code|verbatim|preformatted|source text|teletype|user entry|macro)\b"
    r"|^html (keyboard|sample|typewriter|variable)"
)
# OpenDocument writes a space in a name as `_20_`. Word omits it from an identifier.
_NAME_SEPARATOR = re.compile("_20_|_|(?<=[a-z])(?=[A-Z0-9])")


@lru_cache(maxsize=1000)
def infer_style(name: str) -> Style:
    """Return a shared style that says whether the one called `name` is for headings or for code."""
    name = _NAME_SEPARATOR.sub(" ", name).lower()
    if _HEADING_NAME.fullmatch(name):
        return Style(is_heading=True)
    return Style(is_code=True) if _CODE_NAME.search(name) else Style()


class StyleSheet:
    """The named styles of a word processor's document."""

    def __init__(self) -> None:
        self._definitions: dict[Hashable, tuple[Hashable, Style]] = {}
        self._resolved: dict[Hashable, Style] = {}

    def define_style(self, key: Hashable, parent_key: Hashable, style: Style) -> None:
        """Define `key` as `style`, which inherits from the style `parent_key`."""
        self._definitions[key] = parent_key, style
        self._resolved.clear()

    def resolve_style(self, key: Hashable) -> Style:
        """Return the style `key` with all that it inherits. It is empty if `key` is not defined."""
        if key not in self._resolved:
            resolved, ancestor_key = Style(), key
            for _ in range(MAX_STYLE_DEPTH):  # inheritance may be cyclic
                if ancestor_key not in self._definitions:
                    break
                ancestor_key, style = self._definitions[ancestor_key]
                resolved = style | resolved
            self._resolved[key] = resolved
        return self._resolved[key]


def list_languages(style: Style) -> list[str]:
    """Return the languages that `style` sets, for any group of scripts."""
    return [str(value) for key, value in style.items() if key.endswith("language")]
