"""Inferring a training round's letter classes once, so that it can record them and be repeated."""

from collections.abc import Sequence
from dataclasses import replace

from patterns.engine.corpus import Corpus
from patterns.engine.opinion.letters import infer_letter_classes
from patterns.engine.opinion.model import MAX_WORD_COUNT, TARGET_VOCABULARY_SIZE
from patterns.engine.opinion.words import build_word_arrays, concatenate_words, deduplicate_words
from patterns.models import Round
from patterns.training.config import TrainingConfig, find_loop_predictions
from patterns.training.training_set import load_training_words
from wordlists.core.entries import HYPHENATED_STATUSES, VERIFIED_STATUSES
from wordlists.models import WordList


def resolve_letters(config: TrainingConfig, round_: Round, lists: Sequence[WordList]) -> TrainingConfig:
    """Return `config` with letter classes, and set `round_.has_inferred_letters`.

    If it has none, they are inferred from its lexicon and the words of `lists` at the lexicon's revision.
    """
    assert config.lexicon and config.lexicon_source
    round_.has_inferred_letters = not config.letters
    if config.letters:
        return config
    corpus = _load_labelled_corpus(lists, config.lexicon_source.revision)
    words, _ = deduplicate_words(build_word_arrays(corpus, config.left, config.right), MAX_WORD_COUNT)
    bare_count = max(TARGET_VOCABULARY_SIZE - words.word_count, 0)
    vocabulary = concatenate_words(words, config.lexicon.words.exclude_words(words).sample_words(bare_count))
    return replace(config, letters=infer_letter_classes(vocabulary, words))


def _load_labelled_corpus(lists: Sequence[WordList], revision: int) -> Corpus:
    """Return the verified and pinned words of `lists` at `revision`, except loanwords and held-out words."""
    has_pinned_list = any(word_list.pinned for word_list in lists)
    words = load_training_words(
        lists, revision, HYPHENATED_STATUSES if has_pinned_list else VERIFIED_STATUSES
    )
    is_excluded = find_loop_predictions(words, lists) | words.holdout_mask | words.loanword_mask
    return words.select(~is_excluded).corpus
