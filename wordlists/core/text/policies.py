"""A *policy* says how a sequence of letters is always broken, as `i-o` does for `ra-di-o` and `bi-o-log`."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import regex

from wordlists.core.text.contexts import find_first_difference
from wordlists.core.text.expressions import Replacement, Search
from wordlists.core.text.spelling import HYPHEN, compute_key, insert_breaks, parse_breaks

MAX_CONTEXT_LENGTH = 3
VOWEL, CONSONANT, EDGE = r"\V", r"\C", "."
ANY_BREAK, ANY_LETTER = "-?", r"[\w']"


class Policy(NamedTuple):
    """The breaks in `middle`, which apply between the contexts `before` and `after`."""

    before: tuple[str, ...]  # letters; the outermost may be a class of them, or the word's edge
    middle: str  # the gaps that it decides, and the letters between them: `-`, `-st`, or empty
    after: tuple[str, ...]
    minimums: tuple[int, int]

    def __str__(self) -> str:
        """Format the policy.

        `i-V` is a break between `i` and any vowel, and `.do|p` is no break after an initial `do`.
        """
        return "".join([*self.before, self.middle or "|", *self.after]).replace("\\", "")

    @property
    def letters(self) -> str:
        """The literal letters, which every matching word contains."""
        parts = [*self.before, self.middle.replace("-", ""), *self.after]
        return "".join(part for part in parts if part not in (VOWEL, CONSONANT, EDGE))

    @property
    def search(self) -> str:
        """The search expression of a rule whose replacement is `middle`.

        The rule adds no break outside the minimums.
        """
        parts = self.middle.split("-")
        min_lengths = (
            (self.minimums[0] - len(parts[0]), self.minimums[1] - len(parts[-1])) if parts[1:] else (0, 0)
        )
        before, after = (
            _build_context_regex(self.before[::-1], min_lengths[0], "^")[::-1],
            _build_context_regex(self.after, min_lengths[1], "$"),
        )
        inner = ANY_BREAK.join(["", *map(regex.escape, "".join(parts)), ""])
        return f"(?<={ANY_BREAK.join(before)}){inner}(?={ANY_BREAK.join(after)})"

    def is_specialisation_of(self, other: "Policy") -> bool:
        """Return whether this has a letter where `other`, a policy for the same word, has a class."""
        has_same_lengths = (len(self.before), len(self.after)) == (len(other.before), len(other.after))
        return has_same_lengths and len(self.letters) > len(other.letters)

    def apply_to(self, texts: list[str], language: str) -> dict[int, str]:
        """Return the new text of each of `texts` that the policy changes, by its index."""
        return Replacement(self.search, self.middle, language).apply(texts, strict=False)


def _build_context_regex(parts: tuple[str, ...], min_length: int, edge: str) -> list[str]:
    """Return an expression for each of `parts`, from the gap outwards.

    The list is padded to `min_length`, unless `parts` reaches the word's edge.
    """
    expressions = [edge if part == EDGE else part if part[1:] else regex.escape(part) for part in parts]
    return expressions if EDGE in parts else expressions + [ANY_LETTER] * (min_length - len(parts))


def suggest_policies(rejected: str, chosen: str, minimums: tuple[int, int], language: str) -> list[Policy]:
    """Return the policies that explain the first difference of `rejected` and `chosen`, widest first."""
    key, gaps = compute_key(chosen, language), find_first_difference(rejected, chosen)
    if not gaps or HYPHEN in key[gaps[0] : gaps[-1]]:
        return []
    first_gap, last_gap = gaps[0], gaps[-1]
    if first_gap < minimums[0] or last_gap > len(key) - minimums[1]:
        return []
    middle = insert_breaks(
        key[first_gap:last_gap],
        [gap - first_gap for gap in parse_breaks(chosen) if first_gap <= gap <= last_gap],
    )
    contexts = _iter_contexts(key[:first_gap][::-1], language), _iter_contexts(key[last_gap:], language)
    policies = [Policy(before[::-1], middle, after, minimums) for before, after in product(*contexts)]
    return sorted(policies, key=lambda policy: (len(policy.letters), len(policy.before) + len(policy.after)))


def _iter_contexts(letters: str, language: str) -> Iterator[tuple[str, ...]]:
    """Yield the contexts of `letters`, which run from the gap outwards.

    `rom` gives C, r, rV, ro, roC, rom, and rom with the edge.
    """
    part = letters.partition(HYPHEN)[0]
    for length, letter in enumerate(part[:MAX_CONTEXT_LENGTH]):
        for letter_class in VOWEL, CONSONANT:
            if Search(letter_class, language=language).find_matches([letter]):
                yield *part[:length], letter_class
        yield *part[:length], letter
    if len(letters) <= MAX_CONTEXT_LENGTH and part == letters:
        yield *part, EDGE
