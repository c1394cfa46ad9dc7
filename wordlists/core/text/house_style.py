"""A *house style*: the words that a publisher never breaks, whatever the lists and the patterns say.

It applies to each *component* of a word, which is a run of letters between real hyphens and apostrophes. So
`Exampleton` also covers `Exampleton’s` and `anti-Exampleton`.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from wordlists.core.text.characters import APOSTROPHES
from wordlists.core.text.spelling import to_lower

COMPONENT_SEPARATORS = f"{APOSTROPHES}‐‑-"
_COMPONENT = re.compile(f"[^\n{COMPONENT_SEPARATORS}]+")


def split_components(spellings: Iterable[str]) -> list[str]:
    """Return the components of all `spellings`, in order."""
    return _COMPONENT.findall("\n".join(spellings))


class HouseStyle(NamedTuple):
    """`words` has the spellings that never break. With `includes_names`, capitalised names never do."""

    words: tuple[str, ...] = ()
    includes_names: bool = False
    language: str = ""

    @property
    def is_empty(self) -> bool:
        return not (self.words or self.includes_names)

    def find_unbroken_keys(self, spellings: Iterable[str] = ()) -> set[str]:
        """Return the keys of the components of `words`, and of any names among those of `spellings`.

        A name is a component that has a capital letter wherever `spellings` has it.
        """
        keys = {to_lower(component, self.language) for component in split_components(self.words)}
        components = set(split_components(spellings)) if self.includes_names else set()
        return keys | {to_lower(component, self.language) for component in components} - components

    def filter_breaks(
        self, spelling: str, breaks: Iterable[int], unbroken_keys: Collection[str]
    ) -> tuple[int, ...]:
        """Return those of the `breaks` of `spelling` that are in no component with one of `unbroken_keys`."""
        if not unbroken_keys:
            return tuple(breaks)
        forbidden_gaps = set(_iter_inner_gaps(to_lower(spelling, self.language), unbroken_keys))
        return tuple(gap for gap in breaks if gap not in forbidden_gaps)


def _iter_inner_gaps(key: str, component_keys: Collection[str]) -> Iterator[int]:
    """Yield the gaps of `key` that lie inside one of `component_keys`."""
    for match in _COMPONENT.finditer(key):
        if match[0] in component_keys:
            yield from range(match.start() + 1, match.end())
