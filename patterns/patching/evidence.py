"""What the pattern checker and the word frequencies say about the vocabulary of a patch."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from patterns.engine.corpus import Corpus
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from patterns.engine.opinion.baseline import BaselineModel
from patterns.engine.opinion.letters import infer_letter_classes
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.model import MAX_WORD_COUNT, Priors
from patterns.engine.opinion.pattern_checker import PatternChecker, encode_output
from patterns.engine.opinion.words import WordIndex, build_word_arrays, deduplicate_words
from patterns.engine.recipe import LetterClasses

FREQUENT_WORD_COUNT = 20_000  # These are nearly all the tokens of a text.


class VocabularyEvidence(NamedTuple):
    """One item in each array for each position of a corpus."""

    probabilities: Array  # Of a break; 0 where the checker has not judged the gap.
    frequencies: (
        Array  # Of a word that is among the FREQUENT_WORD_COUNT most frequent and unverified; else 0.
    )


def _hyphenate_lexicon(hyphenator: Hyphenator, lexicon: Lexicon, corrections: Corpus) -> Corpus:
    """Return the words of `lexicon` as `hyphenator` breaks them, with weight 0 for those of `corrections`.

    How the patterns break a corrected word is no evidence that they break its family correctly.
    """
    corrected_words = build_word_arrays(corrections, hyphenator.left, hyphenator.right)
    is_evidence = np.ones(lexicon.words.word_count, bool)
    is_evidence[WordIndex(lexicon.words).find_words(corrected_words)[1]] = False
    return encode_output(hyphenator, lexicon.words).weighted(is_evidence)


def infer_pattern_letters(hyphenator: Hyphenator, lexicon: Lexicon, corrections: Corpus) -> LetterClasses:
    """Infer the letter classes from how `hyphenator` breaks the words of `lexicon`, except `corrections`."""
    output = _hyphenate_lexicon(hyphenator, lexicon, corrections)
    words, _ = deduplicate_words(build_word_arrays(output, hyphenator.left, hyphenator.right), MAX_WORD_COUNT)
    return infer_letter_classes(words, words)


def assess_vocabulary(
    hyphenator: Hyphenator, corpora: Sequence[Corpus], priors: Priors
) -> VocabularyEvidence:
    """Return the evidence for the words of the vocabulary that the lexicon of `priors` has.

    `corpora` are the corrected words, the protected words and the vocabulary. The checker learns from the
    first two where `hyphenator` is wrong.
    """
    corrections, protected, vocabulary = corpora
    evidence = VocabularyEvidence(*np.zeros((2, len(vocabulary.letters)), np.float32))
    if not (lexicon := priors.lexicon) or not len(lexicon.frequencies):
        return evidence
    minimums = hyphenator.left, hyphenator.right
    patterns = BaselineModel.fit(_hyphenate_lexicon(hyphenator, lexicon, corrections), priors, minimums)
    checker = PatternChecker(hyphenator, patterns, BaselineModel.fit(protected, priors, minimums))
    words, index = patterns.listed.words, patterns.index
    positions, judged_positions = index.match_positions(build_word_arrays(vocabulary, *minimums))
    evidence.probabilities[positions] = checker.check_words(corrections).predictions.probabilities[
        judged_positions
    ]
    frequencies = lexicon.frequencies * (np.arange(words.word_count) < FREQUENT_WORD_COUNT)
    for verified_words in patterns.build_words(corrections), checker.verified.listed.words:
        frequencies[index.find_words(verified_words)[1]] = 0
    evidence.frequencies[positions] = frequencies[words.starts.searchsorted(judged_positions, "right") - 1]
    return evidence
