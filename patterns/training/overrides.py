"""Overriding the predicted breaks of a pinned list, which may be far larger than the verified list.

If patterns trained on verified words predict held-out verified words better than patterns trained on the
predictions do, the predictions follow other conventions. They are then used only between letter pairs that no
verified word has, as in loanwords.
"""

import numpy as np

from patterns.engine.corpus import Corpus
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from patterns.engine.recipe import PROFILES
from patterns.engine.train import train
from patterns.training.training_set import TrainingSet
from wordlists.core.text.spelling import insert_breaks, parse_breaks, strip_breaks
from wordlists.core.text.strings import Mask, Strings

MIN_VERIFIED_COUNT = 100  # Fewer verified words cannot show which conventions they follow.
HOLDOUT_INTERVAL = 10
# Held-out errors per break. Verified words that are harder to learn are exceptions, and not conventions.
MAX_ERROR_RATE = 0.3


def override_predictions(
    words: TrainingSet, verified_mask: Mask, predicted_mask: Mask, left: int, right: int
) -> tuple[TrainingSet, Mask]:
    """Return `words` with the lines in `predicted_mask` overridden, and a mask of the redundant ones.

    A predicted word with a weight above the median of the verified words is left unchanged.
    """
    empty_mask = np.zeros(len(words), bool)
    if verified_mask.sum() < MIN_VERIFIED_COUNT:
        return words, empty_mask
    predicted_mask = predicted_mask & (
        words.columns["weight"] <= np.median(words.columns["weight"][verified_mask])
    )
    if not predicted_mask.any():
        return words, empty_mask
    corpus = words.corpus

    def train_hyphenator(mask: Mask) -> Hyphenator:
        patterns = train(corpus.weighted(mask), PROFILES["correctopt"], left, right).patterns
        return Hyphenator(patterns, (), left, right)

    holdout_mask = verified_mask & (verified_mask.cumsum() % HOLDOUT_INTERVAL == 0)
    verified_score, predicted_score = (
        train_hyphenator(mask).score(corpus.weighted(holdout_mask))
        for mask in (verified_mask & ~holdout_mask, predicted_mask)
    )
    max_error_count = min(
        predicted_score.bad + predicted_score.missed,
        MAX_ERROR_RATE * (verified_score.good + verified_score.missed),
    )
    if verified_score.bad + verified_score.missed >= max_error_count:
        return words, empty_mask

    disagreements = train_hyphenator(verified_mask).disagreements(corpus.weighted(predicted_mask))
    verified_gaps = corpus.line_starts[0] + np.flatnonzero(
        np.repeat(verified_mask, np.diff(corpus.line_starts))
    )
    known_pair_mask = np.isin(
        _encode_letter_pairs(corpus, corpus.line_starts[disagreements.lines] + disagreements.offsets),
        _encode_letter_pairs(corpus, verified_gaps),
    )
    flipped_gaps: dict[int, set[int]] = {}
    for line, offset in zip(
        disagreements.lines[known_pair_mask].tolist(),
        disagreements.offsets[known_pair_mask].tolist(),
        strict=True,
    ):
        flipped_gaps.setdefault(line, set()).add(offset)
    texts = [
        insert_breaks(strip_breaks(words.texts[line]), set(parse_breaks(words.texts[line])) ^ offsets)
        for line, offsets in flipped_gaps.items()
    ]
    informative_mask = np.bincount(disagreements.lines[~known_pair_mask], minlength=len(words)) > 0
    overridden_words = words.replace_texts(np.fromiter(flipped_gaps, np.intp), Strings.from_items(texts))
    return overridden_words, predicted_mask & ~informative_mask


def _encode_letter_pairs(corpus: Corpus, gaps: Array) -> Array:
    """Return an integer that identifies the two letters around each of `gaps`."""
    return corpus.letters[gaps - 1].astype(np.int64) * len(corpus.alphabet) + corpus.letters[gaps]  # type: ignore[no-any-return]
