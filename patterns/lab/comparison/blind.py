"""Blind review: sending a random sample of the words in which two sets differ, and counting the preferences.

Each sample is an analysis of its own, so that it outlives the comparison. Only it knows which set gave which
hyphenation.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from random import SystemRandom
from typing import NamedTuple

import numpy as np
from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from hyphsite.errors import InputError
from patterns.loop.progress import compute_wilson_interval
from patterns.models import PatternSet
from patterns.training.pattern_sets import compute_shared_minimums
from patterns.training.vocabulary import load_vocabulary
from wordlists import store
from wordlists.core.entries import Entry
from wordlists.core.text.breaks import to_plain_text
from wordlists.core.text.spelling import insert_breaks, parse_breaks, satisfies_minimums, strip_breaks
from wordlists.models import Analysis, AnalysisTopic, Project, ReviewItem, Submission
from wordlists.review.decisions.writer import find_or_build_submission
from wordlists.review.items.blind import build_blind_item, find_blind_candidates
from wordlists.review.items.lifecycle import BATCH_SIZE, update_items
from wordlists.store import analyses
from wordlists.store.words import WordInLists

DEFAULT_SAMPLE_SIZE, MAX_SAMPLE_SIZE = 100, BATCH_SIZE  # A sample is queued in one transaction.

TextsByKey = dict[str, tuple[str, str]]  # the hyphenations by two sets


def send_blind_sample(first_set: PatternSet, second_set: PatternSet, author: User, size: int) -> Analysis:
    """Queue up to `size` random undecided words in which the two sets differ, and return the saved sample.

    Raise InputError if there is no such word.
    """
    project, pattern_sets = first_set.project, sorted([first_set, second_set], key=lambda item: item.pk)
    revision, minimums = store.get_latest_revision(project), compute_shared_minimums(first_set, second_set)
    first, second = (pattern_set.get_hyphenator(minimums) for pattern_set in pattern_sets)
    differences = first.find_differences(second, "\n".join(load_vocabulary(project, project.lists, revision)))
    texts_by_key = _draw_sample(project, differences, size)
    with store.lock_project(project):
        if not (words := find_blind_candidates(project, texts_by_key)):
            raise InputError(
                _("Every word in which these sets differ is already decided or sent for review.")
            )
        submission = find_or_build_submission(project, author)
        submission.save()
        update_items(project, words, _build_items(submission, words, texts_by_key, minimums))
        subject = analyses.format_subject(*(pattern_set.pk for pattern_set in pattern_sets), submission.pk)
        result = {"submission": submission.pk, "texts": [texts_by_key[key] for key in words]}
        return analyses.save_analysis(
            Analysis(
                project=project, topic=AnalysisTopic.BLIND, subject=subject, revision=revision, result=result
            )
        )


def _draw_sample(project: Project, differences: Sequence[tuple[str, str]], size: int) -> TextsByKey:
    """Return up to `size` of `differences` that can be reviewed blind, in uniformly random order."""
    order, sample = np.random.default_rng().permutation(len(differences)), TextsByKey()
    for start in range(0, len(order), BATCH_SIZE):
        batch = {strip_breaks(differences[i][0]): differences[i] for i in order[start : start + BATCH_SIZE]}
        keys = list(find_blind_candidates(project, batch))[: size - len(sample)]
        sample |= {key: batch[key] for key in keys}
        if len(sample) == size:
            break
    return sample


def _build_items(
    submission: Submission, words: dict[str, WordInLists], texts_by_key: TextsByKey, minimums: tuple[int, int]
) -> list[ReviewItem]:
    """Return a blind item for each of `words`. Each set comes first in a random half of them."""
    random, items = SystemRandom(), []
    offset = random.randrange(2)
    is_swapped = random.sample([(index + offset) % 2 for index in range(len(words))], len(words))
    for index, (key, word) in enumerate(words.items()):
        texts = [_add_edge_breaks(text, word.entry, minimums) for text in texts_by_key[key]]
        item = build_blind_item(submission, word, *(texts[::-1] if is_swapped[index] else texts))
        # The random order replaces that by frequency, so that a half-finished sample is still uniform.
        item.priority = -submission.pk - index / (2 * len(words))
        items.append(item)
    return items


def _add_edge_breaks(text: str, entry: Entry, minimums: tuple[int, int]) -> str:
    """Return `text` with the breaks of `entry` outside `minimums`, which choosing `text` must not remove."""
    key = entry.key
    edge_breaks = {gap for gap in entry.breaks if not satisfies_minimums(key[:gap], key[gap:], *minimums)}
    return insert_breaks(key, edge_breaks.union(parse_breaks(text)))


class Preference(StrEnum):
    """Which set's hyphenation a decision agrees with."""

    OLD = "old"
    NEW = "new"
    NEITHER = "neither"  # also both, or not a word


class BlindDecision(NamedTuple):
    """Two sets' hyphenations of a word, and the decision on it in the format of `Vote.reading`."""

    old: str
    new: str
    decided: str

    @property
    def preference(self) -> Preference:
        """The set that the decision agrees with at every gap in which the two differ."""
        old_breaks, new_breaks = set(parse_breaks(self.old)), set(parse_breaks(self.new))
        gaps = old_breaks ^ new_breaks
        choices = [gaps.intersection(parse_breaks(to_plain_text(text))) for text in self.decided.split()]
        is_old, is_new = (gaps & breaks in choices for breaks in (old_breaks, new_breaks))
        return Preference.NEITHER if is_old == is_new else Preference.OLD if is_old else Preference.NEW


@dataclass(frozen=True)
class BlindResult:
    """The `decisions` so far on the `sent_count` words of two sets' samples."""

    sent_count: int
    decisions: list[BlindDecision]

    @property
    def counts(self) -> dict[str, int]:
        """The number of decisions for each Preference."""
        counts = Counter(decision.preference for decision in self.decisions)
        return {preference.value: counts[preference] for preference in Preference}

    @property
    def waiting_count(self) -> int:
        return self.sent_count - len(self.decisions)

    @property
    def new_share(self) -> dict[str, float] | None:
        """The new set's share of the decisions for either set, with its 95% interval; None without any."""
        counts = self.counts
        if not (total := counts["old"] + counts["new"]):
            return None
        low, high = compute_wilson_interval(counts["new"], total)
        return {"value": counts["new"] / total, "low": low, "high": high}


def load_blind_result(old_set: PatternSet, new_set: PatternSet) -> BlindResult:
    """Return the result of all samples of `old_set` and `new_set`, whichever was the old one when sent.

    A word counts by the first decision that was saved after it was sent and is not undone. A later one would
    not be blind.
    """
    project, sent_count, decisions = old_set.project, 0, []
    prefix = analyses.format_subject(*sorted([old_set.pk, new_set.pk]), "")
    for sample in project.analyses.filter(topic=AnalysisTopic.BLIND, subject__startswith=prefix).reverse():
        texts_by_key = {strip_breaks(texts[0]): texts for texts in sample.result["texts"]}
        votes = project.votes.active().filter(
            key__in=texts_by_key, written=True, submission__gt=sample.result["submission"]
        )
        first_votes = dict(votes.order_by("-pk").values_list("key", "reading"))
        sent_count += len(texts_by_key)
        for key, texts in texts_by_key.items():
            if key in first_votes:
                old, new = texts if old_set.pk < new_set.pk else texts[::-1]
                decisions.append(BlindDecision(old, new, first_votes[key]))
    return BlindResult(sent_count, decisions)
