"""The scores of two hyphenators on the same words, with an interval for each difference."""

from collections.abc import Sequence
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from patterns.engine.corpus import Corpus
from patterns.engine.gaps import MISSED, build_broken_gaps
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.score import Score
from patterns.lab.comparison.bootstrap import Intervals, Metric, compute_intervals
from patterns.running_text.scoring import WordFrequencies
from patterns.training.training_set import TrainingSet, load_merged_words
from wordlists.core.entries import VERIFIED_STATUSES
from wordlists.models import ListUse, Project

HyphenatorPair = Sequence[Hyphenator]  # old, new

# Of the good, bad and missed breaks.
SCORE_METRICS: dict[str, Metric] = {
    "bad": itemgetter(1),
    "missed": itemgetter(2),
    "f_score": lambda counts: Score(*counts).f_score,
}
# Of all tokens, those with a bad break and those with a missed one.
TEXT_METRICS: dict[str, Metric] = {
    "bad": lambda counts: 1e4 * counts[1] / counts[0],
    "missed": lambda counts: 1e4 * counts[2] / counts[0],
}


def count_breaks(hyphenator: Hyphenator, corpus: Corpus) -> NDArray[np.int16]:
    """Return int16[lines, 3]: the good, bad and missed breaks of `hyphenator` in each line of `corpus`."""
    errors = hyphenator.disagreements(corpus)
    bad, missed = (
        np.bincount(errors.lines[mask], minlength=corpus.line_count) for mask in (errors.bad, ~errors.bad)
    )
    # With no break made, every scored break of the list is missed.
    gaps = build_broken_gaps(
        hyphenator.split_corpus(corpus), hyphenator.left, hyphenator.right, np.zeros_like(corpus.marks)
    )
    listed = np.diff(gaps.find_positions(MISSED).searchsorted(corpus.line_starts.astype(np.uint32)))
    return np.stack([listed - missed, bad, missed], axis=1, dtype=np.int16)


def score_pair(words: TrainingSet, pair: HyphenatorPair) -> dict[str, Any]:
    """Return the count of the unweighted `words`, the scores of `pair` on them, and the intervals."""
    old, new = (count_breaks(hyphenator, words.corpus) for hyphenator in pair)
    return {
        "words": len(words),
        "pair": [Score(*counts.sum(axis=0).tolist()).as_dict() for counts in (old, new)],
        "intervals": compute_intervals(old, new, SCORE_METRICS),
    }


def compute_text_intervals(
    words: TrainingSet, frequencies: WordFrequencies, pair: HyphenatorPair
) -> Intervals:
    """Return the intervals of `pair` on the unweighted `words`, per 10,000 tokens of `frequencies`."""
    token_counts = frequencies.count_tokens(words.texts)
    if not (mask := token_counts > 0).any():
        return {}
    corpus, tokens = words.select(mask).corpus, token_counts[mask, np.newaxis]
    old, new = (
        np.hstack([tokens, tokens * (count_breaks(hyphenator, corpus)[:, 1:] > 0)]) for hyphenator in pair
    )
    return compute_intervals(old, new, TEXT_METRICS)


def score_each_list(project: Project, revision: int, pair: HyphenatorPair) -> list[dict[str, Any]]:
    """Return the result of `score_pair` for the verified words of each list, with its name and use.

    A list is scored against its own hyphenations. The only list of a use is omitted: the total is its score.
    """
    scores = []
    validation_lists = list(project.lists.filter(use=ListUse.VALIDATION))
    training_lists = list(project.lists.filter(use=ListUse.TRAINING))
    for lists, excluded_lists in (validation_lists, []), (training_lists, validation_lists):
        for word_list in lists if len(lists) > 1 else ():
            if words := load_merged_words([word_list], revision, VERIFIED_STATUSES, excluded_lists):
                names = {"name": word_list.name, "use": word_list.use}
                scores.append(names | score_pair(words.drop_weights(), pair))
    return scores
