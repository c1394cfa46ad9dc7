"""The words that a round or a release must reproduce, and their exceptions."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from patterns.engine.patch_result import PatchResult
from patterns.patching.exceptions import add_exceptions
from patterns.patching.words import HyphenatedWords
from patterns.training.training_set import TrainingSet, load_merged_words
from wordlists.core.entries import VERIFIED_STATUSES, Status
from wordlists.models import ListUse, Project


def load_required_words(project: Project, revision: int, lossless: bool) -> TrainingSet:
    """Return the reviewed words of every list at `revision`.

    If `lossless`, the sourced words outside lexicons are included.
    """
    lists = sorted(project.lists, key=lambda word_list: word_list.use != ListUse.TRAINING)
    words = load_merged_words(lists, revision, VERIFIED_STATUSES if lossless else [Status.REVIEWED])
    lexicon_ids = [word_list.pk for word_list in lists if word_list.use == ListUse.LEXICON]
    in_lexicon = np.isin(words.columns["word_list"], lexicon_ids)
    return reset_weights(words.select((words.columns["status"] == Status.REVIEWED) | ~in_lexicon))


def reset_weights(words: TrainingSet) -> TrainingSet:
    """Return `words` with weight 1, and with every gap of a reviewed word scored, even if weighted 0."""
    words = words.drop_weights()
    statuses = words.columns["status"]
    unknown_gaps = {
        line: gaps for line, gaps in words.gap_weights.items() if statuses[line] != Status.REVIEWED
    }
    return replace(words, gap_weights=unknown_gaps)


def find_exceptions(
    words: TrainingSet, patterns: Sequence[str], inherited_exceptions: Sequence[str], left: int, right: int
) -> PatchResult:
    """Return the result of `add_exceptions` for the texts and statuses of `words`."""
    hyphenated_words = HyphenatedWords(words.texts, words.corpus)
    return add_exceptions(
        hyphenated_words, words.columns["status"], patterns, inherited_exceptions, (left, right)
    )


def compute_compression_ratio(
    words: TrainingSet, patterns: Sequence[str], exceptions: Sequence[str]
) -> float:
    """Return the size of `words` divided by that of `patterns` and `exceptions`, all as UTF-8 lines."""
    word_bytes, pattern_bytes = (
        "\n".join([*lines, ""]).encode() for lines in (words.texts, [*patterns, *exceptions])
    )
    return len(word_bytes) / max(len(pattern_bytes), 1)
