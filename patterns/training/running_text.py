"""Scoring patterns on a project's running text: the words that have a frequency in any of its lists."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from patterns.engine.hyphenator import Hyphenator
from patterns.models import PatternSet, Round
from patterns.patching.words import HyphenatedWords
from patterns.running_text.results import TextScore, TextScores, sum_text_scores
from patterns.running_text.scoring import WordFrequencies, score_text
from patterns.training.training_set import TrainingSet
from wordlists import store
from wordlists.core.blocks import Block, Entries, align_streams, has_status
from wordlists.core.entries import Entry, Status
from wordlists.core.text.columns import extract_spellings
from wordlists.models import WordList


def load_frequencies(lists: Iterable[WordList], revision: int) -> WordFrequencies:
    """Return each word's highest frequency in `lists` at `revision`. A word that any excludes is omitted."""

    def select_rows(block: Entries) -> Entries:
        mask = block.has_value("frequency") | has_status(block, [Status.EXCLUDED])
        return block.select_fields("frequency", "status")[mask]

    def merge_blocks(blocks: list[Entries]) -> Entries:
        entries = Block.concat(blocks, Entry)
        return entries[~entries.key.is_in(entries.key[has_status(entries, [Status.EXCLUDED])])]

    streams = (map(select_rows, store.iter_blocks(word_list, revision=revision)) for word_list in lists)
    return WordFrequencies.from_blocks(map(merge_blocks, align_streams(*streams)), np.maximum)


def merge_frequencies(words: TrainingSet, frequencies: WordFrequencies) -> TrainingSet:
    """Return `words`, each with its count in `frequencies`, or 0 if it has none."""
    if not len(frequencies.keys):
        return words
    rows = frequencies.keys.find_rows(extract_spellings(words.texts))
    counts = np.where(rows >= 0, frequencies.counts[rows], 0).astype(np.int64)
    return replace(words, block=words.block.replace(frequency=counts))


def score_verified_words(
    words: TrainingSet, frequencies: WordFrequencies, hyphenators: Sequence[Hyphenator]
) -> list[TextScore]:
    """Return the score of each of `hyphenators` on the verified `words`, in the text of `frequencies`."""
    counts = frequencies.count_tokens(words.texts) * words.verified_mask
    if not (mask := counts > 0).any():
        return [TextScore(frequencies.token_count) for _hyphenator in hyphenators]
    words = words.select(mask).drop_weights()
    scored_words = HyphenatedWords(words.texts, words.corpus)
    return [
        score_text(hyphenator, scored_words, counts[mask], frequencies.token_count)
        for hyphenator in hyphenators
    ]


def compute_text_scores(
    frequencies: WordFrequencies,
    training_words: TrainingSet,
    validation_words: TrainingSet,
    hyphenator: Hyphenator,
    old_hyphenator: Hyphenator | None = None,
) -> TextScores:
    """Return the scores of `hyphenator` and any `old_hyphenator`, in the text of `frequencies`.

    They are on the verified `training_words` with `validation_words`, and on `validation_words` alone.
    """
    hyphenators = [hyphenator, old_hyphenator] if old_hyphenator else [hyphenator]
    training_scores, validation_scores = (
        score_verified_words(words, frequencies, hyphenators) for words in (training_words, validation_words)
    )
    totals = [sum_text_scores(scores) for scores in zip(training_scores, validation_scores, strict=True)]
    has_held_out = bool(validation_scores[0].tokens)
    return TextScores(
        minimums=(hyphenator.left, hyphenator.right),
        verified=totals[0],
        verified_before=totals[1] if old_hyphenator else None,
        held_out=validation_scores[0] if has_held_out else None,
        held_out_before=validation_scores[1] if has_held_out and old_hyphenator else None,
    )


def add_round_estimates(scores: TextScores, pattern_set: PatternSet) -> TextScores:
    """Return `scores` with the estimates of the round that made `pattern_set`, if there is one.

    That round's held-out score is copied only if it is unbiased, and `scores` has none.
    """
    round_: Round | None = getattr(pattern_set, "round", None)
    if not round_ or not (round_scores := round_.running_text):
        return scores
    if round_scores.held_out and round_.has_unbiased_score and not scores.held_out:
        scores = structs.replace(scores, held_out=round_scores.held_out, held_out_round=round_.number)
    return structs.replace(scores, estimate=round_scores.estimate)
