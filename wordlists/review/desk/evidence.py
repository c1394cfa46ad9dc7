"""The evidence on a card: how reviewers, and separately the sources, break the same letters in other words.

A prediction is never evidence, and a loanword is evidence only for another loanword.
"""

from collections.abc import Collection, Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from wordlists.core.text.breaks import to_plain_text
from wordlists.core.text.characters import is_combining
from wordlists.core.text.contexts import extract_context
from wordlists.core.text.spelling import parse_breaks, strip_breaks, to_lower
from wordlists.models import Project, Vote
from wordlists.models.first_rows import fetch_first_rows
from wordlists.review.desk.examples import ExampleIndex, load_example_index
from wordlists.store.words import WordInLists

CONTEXT_WIDTHS = ((3, 3), (2, 3), (3, 2), (2, 2), (1, 2), (2, 1), (1, 1))  # letters before and after the gap
MIN_MATCH_COUNT, MAX_MATCH_COUNT, MAX_EXAMPLE_COUNT = 6, 500, 4
MIN_DECISION_MATCH_COUNT = 2  # Decisions are few, and two with the same letters say more than many others.
MAX_EXPLAINED_GAP_COUNT = 2
RECENT_DECISION_COUNT = 3000


class ContextUsage(NamedTuple):
    """How often other words break, or do not break, between the letters `before` and `after`."""

    before: str  # with an ellipsis, unless the letters start the word
    after: str
    broken_count: int
    joined_count: int
    broken_examples: list[tuple[str, int]]  # a text, and the gap in it
    joined_examples: list[tuple[str, int]]
    is_truncated: bool  # counting stopped at MAX_MATCH_COUNT


class Precedent(NamedTuple):
    """An earlier decision on a similar word."""

    key: str
    hyphenation: str  # in the format of `Vote.reading`
    author: str
    stems: str  # space-separated
    is_loanword: bool


class WordEvidence(NamedTuple):
    """The evidence about one word. Each list of usages has at most one for each gap in question."""

    reviewed_usages: list[ContextUsage]
    precedents: list[Precedent]  # those that are not examples in `reviewed_usages`
    sourced_usages: list[ContextUsage]
    sample: ExampleIndex  # in which `sourced_usages` were counted


class Evidence:
    """Loads the sample of sourced words and the latest decisions once, for any number of cards."""

    def __init__(self, project: Project) -> None:
        self.project, self.sample = project, load_example_index(project)
        votes = Vote.objects.active().filter(written=True).order_by("-pk")
        rows = votes.values_list("key", "reading", "submission__author__username", "stems", "is_loanword")
        self.precedents_by_key: dict[str, Precedent] = {}
        for row in fetch_first_rows(rows, RECENT_DECISION_COUNT, project=project.pk):
            self.precedents_by_key.setdefault(row[0], Precedent._make(row))
        self.loanword_keys = {key for key, vote in self.precedents_by_key.items() if vote.is_loanword}
        hyphenations = (precedent.hyphenation for precedent in self.precedents_by_key.values())
        lines = "\n".join(text for text in hyphenations if " " not in text)
        self.decisions = ExampleIndex.from_lines(to_lower(to_plain_text(lines), project.language))

    def collect_for_word(self, word: WordInLists, gaps: Sequence[int]) -> WordEvidence:
        """Return the evidence about `gaps` of `word`."""
        key = word.entry.key
        ignored_keys = {key} if word.entry.is_loanword else {key, *self.loanword_keys}
        reviewed_usages, sourced_usages = (
            [
                usage
                for gap in gaps[:MAX_EXPLAINED_GAP_COUNT]
                if (usage := self._compute_usage(index, key, gap, excluded_keys, min_count))
            ]
            for index, excluded_keys, min_count in (
                (self.decisions, ignored_keys, MIN_DECISION_MATCH_COUNT),
                (self.sample, {key, *self.precedents_by_key}, MIN_MATCH_COUNT),
            )
        )
        example_keys = {
            strip_breaks(text)
            for usage in reviewed_usages
            for text, _gap in usage.broken_examples + usage.joined_examples
        }
        precedents = self._find_precedents(key, gaps, word.stems, ignored_keys | example_keys)
        return WordEvidence(reviewed_usages, precedents, sourced_usages, self.sample)

    def _compute_usage(
        self, index: ExampleIndex, key: str, gap: int, excluded_keys: Collection[str], min_count: int
    ) -> ContextUsage | None:
        """Return how the words of `index`, except `excluded_keys`, treat the letters around `gap` of `key`.

        It uses the widest context that has `min_count` matches, or else the widest with the most matches.
        Return None if no word has the letters.
        """
        matches: list[tuple[str, int]] = []
        for before, after in CONTEXT_WIDTHS:
            # A combining mark is unreadable without its base letter.
            while before < gap and is_combining(key[gap - before]):
                before += 1
            context = extract_context(key, gap, gap, before, after)
            all_matches = index.iter_matches(context[0])
            other_matches = (match for match in all_matches if strip_breaks(match[0]) not in excluded_keys)
            if len(new_matches := list(islice(other_matches, MAX_MATCH_COUNT + 1))) > len(matches):
                matches, (letters, gap_offset) = new_matches, context
            if len(matches) >= min_count:
                break
        gaps_by_break: dict[bool, dict[str, int]] = {True: {}, False: {}}
        for text, start in matches[:MAX_MATCH_COUNT]:
            other_gap = start + gap_offset
            has_break = other_gap in parse_breaks(text)
            # Outside the hyphen minimums, the absence of a break is no evidence.
            if has_break or self.project.left <= other_gap <= len(strip_breaks(text)) - self.project.right:
                gaps_by_break[has_break][text] = other_gap
        if not gaps_by_break[True] and not gaps_by_break[False]:
            return None
        return ContextUsage(
            f"…{letters[:gap_offset]}".removeprefix("…."),
            f"{letters[gap_offset:]}…".removesuffix(".…"),
            len(gaps_by_break[True]),
            len(gaps_by_break[False]),
            _select_similar_examples(key, gap, gaps_by_break[True]),
            _select_similar_examples(key, gap, gaps_by_break[False]),
            len(matches) > MAX_MATCH_COUNT,
        )

    def _find_precedents(
        self, key: str, gaps: Iterable[int], stems: set[str], excluded_keys: Collection[str]
    ) -> list[Precedent]:
        """Return the latest decisions on words that are similar to `key`, except `excluded_keys`.

        Other forms of `stems` come first, then words with the same letters at one of `gaps`. If `stems` is
        empty, a prefix of `key` is used instead.
        """
        contexts = [extract_context(key, gap, gap, 2, 3)[0] for gap in gaps]
        if not stems:
            contexts.append(f".{key[: max(5, len(key) - 3)]}")
        latest = self.precedents_by_key.values()
        same_stem = [vote for vote in latest if vote.stems and stems.intersection(vote.stems.split())]
        same_letters = [vote for vote in latest for letters in contexts if letters in f".{vote.key}."]
        precedents = dict.fromkeys(same_stem + same_letters)
        return [precedent for precedent in precedents if precedent.key not in excluded_keys][
            :MAX_EXAMPLE_COUNT
        ]


def _select_similar_examples(key: str, gap: int, gap_by_text: dict[str, int]) -> list[tuple[str, int]]:
    wider_contexts = [
        extract_context(key, gap, gap, *width)[0]
        for width in ((3, 1), (1, 3), (4, 1), (1, 4), (5, 1), (1, 5))
    ]
    ranked_texts = sorted(
        gap_by_text, key=lambda text: -sum(map(f".{strip_breaks(text)}.".__contains__, wider_contexts))
    )
    return [(text, gap_by_text[text]) for text in ranked_texts[:MAX_EXAMPLE_COUNT]]
