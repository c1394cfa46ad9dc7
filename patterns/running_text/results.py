"""The results of scoring on running text. Their keys are stored, and public in JSON output.

Models import this module, so it must not import numpy.
"""

from collections.abc import Sequence

from msgspec import Struct

MAX_WRONG_WORD_COUNT = 10  # with a bad break, and as many with only missed breaks


class FrequentError(Struct, frozen=True):
    """A word that occurs `count` times and is hyphenated wrongly. The texts differ only at scored gaps."""

    expected: str
    actual: str
    count: int
    has_bad_break: bool


class TextScore(Struct):
    """The errors in those tokens of a text whose words are scored. Short words are not counted anywhere."""

    text_tokens: int  # in the whole text
    words: int = 0  # the distinct scored words that occur in it
    tokens: int = 0  # their occurrences
    bad_tokens: int = 0  # the occurrences with at least one bad break
    missed_tokens: int = 0
    wrong_words: list[FrequentError] = []  # the most frequent, in descending order of count
    # Derived from the counts. The rates are relative to `tokens`, and None if that is 0.
    coverage: float = 0
    bad_per_10000: float | None = None
    missed_per_10000: float | None = None

    def __post_init__(self) -> None:
        if self.tokens:
            self.coverage = self.tokens / self.text_tokens
            self.bad_per_10000 = round(1e4 * self.bad_tokens / self.tokens, 1)
            self.missed_per_10000 = round(1e4 * self.missed_tokens / self.tokens, 1)

    def get_wrong_words(self, *, has_bad_break: bool) -> list[FrequentError]:
        """Return the wrong words with a bad break or, if `has_bad_break` is false, with only missed ones."""
        words = [word for word in self.wrong_words if word.has_bad_break == has_bad_break]
        return words[:MAX_WRONG_WORD_COUNT]


def sum_text_scores(scores: Sequence[TextScore]) -> TextScore:
    """Return the total of `scores`, which are on disjoint words of one text."""
    total = TextScore(
        scores[0].text_tokens,
        sum(score.words for score in scores),
        sum(score.tokens for score in scores),
        sum(score.bad_tokens for score in scores),
        sum(score.missed_tokens for score in scores),
        _sort_errors([word for score in scores for word in score.wrong_words]),
    )
    total.wrong_words = _sort_errors(
        total.get_wrong_words(has_bad_break=True) + total.get_wrong_words(has_bad_break=False)
    )
    return total


def _sort_errors(errors: list[FrequentError]) -> list[FrequentError]:
    return sorted(errors, key=lambda error: (-error.count, error.expected))


class TextEstimate(Struct, frozen=True):
    """An estimate of the tokens of a whole text whose words are unreviewed and wrong in the lists."""

    checks: int  # the number of audit samples that it is based on
    wrong_per_10000: int | None  # None if the samples show too few errors to estimate it


class TextScores(Struct, frozen=True):
    """The scores of a pattern set on a project's running text.

    The fields that end in `before` are for the set that it is compared with, on the same words.
    """

    minimums: tuple[int, int]
    verified: TextScore  # on all verified words, with the exceptions
    verified_before: TextScore | None = None
    held_out: TextScore | None = None  # on the held-out or validation words among them, if the text has any
    held_out_before: TextScore | None = None
    held_out_round: int | None = None  # the number of the round from which `held_out` is copied, if it is
    estimate: TextEstimate | None = None
