"""Hyphenated words that can be searched for letters, and the stored sample of a project's sourced words."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from hyphsite.files import decompress_bytes
from wordlists.core.text.characters import to_code_points
from wordlists.core.text.spelling import strip_breaks
from wordlists.models import ExampleSample, Project


class Concordance:
    """A substring index of a long text: its positions, sorted by the hash of the bigram at each."""

    def __init__(self, text: str) -> None:
        self.codes = to_code_points(text)
        hashes = _hash_bigrams(self.codes)
        self.positions = np.argsort(hashes, kind="stable")
        self.bigram_hashes = hashes[self.positions]

    def find(self, letters: str) -> Iterator[int]:
        """Return the positions of `letters`, which has at least two characters, in ascending order."""
        codes = to_code_points(letters)
        bigram_hash = _hash_bigrams(codes)[0]
        start = self.bigram_hashes.searchsorted(bigram_hash)
        end = self.bigram_hashes.searchsorted(bigram_hash, "right")
        positions = self.positions[start:end]
        positions = positions[positions + len(codes) <= len(self.codes)]
        for offset, code in reversed(list(enumerate(codes))):
            positions = positions[self.codes[positions + offset] == code]
        return map(int, positions)


def _hash_bigrams(codes: NDArray[np.uint32]) -> NDArray[np.uint16]:
    """Return the hash of each bigram of `codes`. It has 16 bits, for which numpy uses a radix sort."""
    return (codes[:-1] * 251 + codes[1:]).astype(np.uint16)


@dataclass
class ExampleIndex:
    """A searchable sample of `total_count` hyphenated words.

    `letters` has the spellings delimited by dots, as `.ab.cd.`. `texts` maps each word's start offset there
    to its hyphenation.
    """

    letters: str
    texts: dict[int, str]
    total_count: int

    @classmethod
    def from_lines(cls, lines: str, total_count: int = 0) -> "ExampleIndex":
        """Index `lines`, which has one hyphenated word in lower case on each line."""
        spellings = strip_breaks(lines).split()
        texts, start = {}, 1
        for text, spelling in zip(lines.split(), spellings, strict=True):
            texts[start] = text
            start += len(spelling) + 1
        return cls(f".{'.'.join(spellings)}.", texts, total_count)

    @property
    def size(self) -> int:
        return len(self.texts)

    @cached_property
    def concordance(self) -> Concordance:
        return Concordance(self.letters)

    def iter_matches(self, letters: str) -> Iterator[tuple[str, int]]:
        """Yield each text that contains `letters`, with their offset in its spelling.

        The offset is -1 if `letters` begins with the dot that marks the start of a word.
        """
        for position in self.concordance.find(letters):
            start = self.letters.rfind(".", 0, position + 1) + 1
            yield self.texts[start], position - start


def load_example_index(project: Project) -> ExampleIndex:
    """Return the index of the project's newest sample, which is empty if there is no sample."""
    newest_sample = project.samples.values_list("pk", "created").last()
    return _load_sample(*newest_sample) if newest_sample else ExampleIndex.from_lines("")


@lru_cache(maxsize=2)
def _load_sample(pk: int, created: datetime) -> ExampleIndex:
    """Load and index the sample `pk`.

    `created` keeps the cache correct if an id is reused, as after a restore.
    """
    if not (sample := ExampleSample.objects.filter(pk=pk, created=created).first()):
        return ExampleIndex.from_lines("")
    return ExampleIndex.from_lines(decompress_bytes(sample.packed).decode(), sample.total_count)
