"""The words that distillation fits patterns to: the list's own, and new ones that the tagger labels."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from patterns.engine.corpus import LISTED, NEWLINE, PADDING, WEIGHT_SHIFT, Corpus, encode, insert_hyphens
from patterns.engine.gaps import WEIGHT_OVERFLOW, build_unbroken_gaps
from patterns.engine.kernels import Array, to_text
from patterns.engine.opinion.lexicon import Lexicon
from patterns.engine.opinion.model import Tagger, predict_probabilities
from patterns.engine.opinion.words import UNKNOWN, WordArrays, build_word_arrays
from patterns.engine.tuning.splicing import build_bare_corpus, generate_spliced_words

GAP_VALUE = 32  # The value of a gap with probability 1, if bad and missed breaks cost the same.
REAL_WORD_WEIGHT = 2  # Relative to a synthetic word.
SCALING_THRESHOLD = 4_000_000  # In letters. See `compute_scale`.
MAX_RELATIVE_WEIGHT = 8  # Relative to the list's median weight.
TEXT_WEIGHT_BY_METHOD = {1: 1, 2: 1, 3: 4}  # Multiplies the weight of a word that occurs in text.
TEXT_ODDS_DIVISOR = 2  # Divides the odds of a predicted break in a word that occurs in text.


@dataclass(frozen=True, eq=False)
class DistillationSet:
    """The list's words followed by the added words, with a break probability and a weight for each gap.

    The list's last words, at `calibration_gaps`, are known neither to the tagger nor to the added words.
    """

    corpus: Corpus
    probabilities: Array
    weights: Array
    calibration_gaps: slice  # It may be empty, and ends where the added words start.

    def compute_values(self, bad_cost: float, *, includes_calibration: bool = False) -> Array:
        """Return the gain from breaking each gap, if a bad break costs `bad_cost` missed ones."""
        values = self.probabilities * np.float32(1 + bad_cost) - np.float32(bad_cost)
        values *= self.weights * np.float32(GAP_VALUE / np.sqrt(bad_cost))
        values[self.calibration_gaps] *= includes_calibration
        return np.asarray(np.rint(values, out=values))


def build_distillation_set(
    corpus: Corpus,
    vocabulary: Corpus | None,
    tagger: Tagger,
    letter_count: int,
    minimums: tuple[int, int],
    seed: int,
    method: int,
    calibration_mask: Array | None = None,
) -> DistillationSet:
    """Return `corpus` extended by about `letter_count` letters of new words, which `tagger` labels.

    Up to half of the new letters come from `vocabulary`, and the remainder are spliced. `calibration_mask`
    selects the lines of `corpus` that are calibration words. `method` is that of the recipe.
    """
    left, right = minimums
    words = build_word_arrays(corpus, left, right)
    is_labelled, is_calibration = words.any_per_word(words.labels > UNKNOWN), np.zeros(words.word_count, bool)
    if calibration_mask is not None:
        is_calibration = np.repeat(calibration_mask, np.diff(corpus.line_words))
    training_words, calibration_words = (
        np.flatnonzero(is_labelled & mask) for mask in (~is_calibration, is_calibration)
    )
    positions, offsets = words.find_positions(np.append(training_words, calibration_words))
    positions, training_length = positions[1:], int(offsets[len(training_words)])
    codes = words.letters[positions]
    vocabulary_codes = _sample_vocabulary(vocabulary, words, letter_count // 2) if vocabulary else codes[:0]
    spliced_codes = generate_spliced_words(
        np.concatenate([codes[:training_length], vocabulary_codes]),
        letter_count - len(vocabulary_codes),
        np.random.default_rng(seed),
    )
    all_codes = np.concatenate([codes, vocabulary_codes, spliced_codes])
    full_corpus = build_bare_corpus(all_codes)
    tagger_words = tagger.build_words(full_corpus)
    probabilities = predict_probabilities(
        tagger.model, tagger_words, first_word=int(np.count_nonzero(codes == 0))
    )
    weights = (probabilities > 0).astype(np.float32)
    if tagger.priors.rules:
        _apply_rules(tagger.priors.rules, all_codes, probabilities[PADDING:-PADDING])
    listed_slice = slice(PADDING, PADDING + len(positions))
    probabilities[listed_slice] = words.labels[positions]
    weights[listed_slice] = _compute_relative_weights(corpus, left, right, positions) * (
        words.labels[positions] > UNKNOWN
    )
    real_slice = slice(listed_slice.stop + len(vocabulary_codes))
    weights[real_slice] *= REAL_WORD_WEIGHT * compute_scale(full_corpus)
    if (lexicon := tagger.priors.lexicon) and lexicon.frequencies.any():
        _weigh_by_frequency(
            lexicon, tagger_words, real_slice, probabilities, weights, TEXT_WEIGHT_BY_METHOD[method]
        )
    return DistillationSet(
        full_corpus, probabilities, weights, slice(PADDING + training_length, listed_slice.stop)
    )


def _weigh_by_frequency(
    lexicon: Lexicon,
    words: WordArrays,
    real_slice: slice,
    probabilities: Array,
    weights: Array,
    text_weight: int,
) -> None:
    """Update `weights` and `probabilities` in place, for the `words` in `real_slice` that occur in text.

    Each counts `text_weight` times, and a frequent one more. A break in any of them needs more evidence,
    since readers will see it.
    """
    real_words = words._replace(starts=words.starts[words.starts < real_slice.stop])
    frequencies = np.repeat(lexicon.get_frequencies(real_words), np.diff(real_words.starts))
    positions = real_words.starts[0] + np.flatnonzero(frequencies)
    ratios = frequencies[frequencies > 0] / np.median(lexicon.frequencies[lexicon.frequencies > 0])
    weights[positions] *= text_weight * np.sqrt(ratios).clip(1, MAX_RELATIVE_WEIGHT)
    probabilities[positions] /= 1 + (TEXT_ODDS_DIVISOR - 1) * (1 - probabilities[positions])


def _apply_rules(rules: Callable[[list[str]], list[str]], codes: Array, probabilities: Array) -> None:
    """Set `probabilities` to 0 or 1, in place, at the gaps where `rules` change the predicted hyphenation."""
    predicted_mask = probabilities > 0.5
    spellings = to_text(np.where(codes, codes, NEWLINE)).encode()
    break_mask = np.append(predicted_mask, False)
    texts = insert_hyphens(spellings, break_mask.view(np.uint8)).decode().split("\n")[:-1]
    rule_mask = encode("\n".join([*rules(texts), ""])).marks[PADDING:-PADDING] & LISTED > 0
    probabilities[rule_mask != predicted_mask] = rule_mask[rule_mask != predicted_mask]


def compute_scale(examples: Corpus) -> float:
    """Return the factor for REAL_WORD_WEIGHT and the minimum penalty: 1 up to SCALING_THRESHOLD letters.

    Synthetic words are more redundant in a large set, so each carries less information.
    """
    return max(float(np.sqrt(len(examples.letters) / SCALING_THRESHOLD)), 1)


def _sample_vocabulary(vocabulary: Corpus, listed_words: WordArrays, max_letter_count: int) -> Array:
    """Return the code points of `vocabulary` words outside `listed_words`, which includes held-out words."""
    words = build_word_arrays(vocabulary, 1, 1).exclude_words(listed_words)
    return words.letters[1 : words.starts[words.starts <= max_letter_count][-1] + 1]


def _compute_relative_weights(corpus: Corpus, left: int, right: int, positions: Array) -> Array:
    """Return the gap weights at `positions`, divided by their median and capped at MAX_RELATIVE_WEIGHT."""
    gaps = build_unbroken_gaps(corpus, left, right)
    weights = (gaps.states[positions] >> WEIGHT_SHIFT).astype(np.float32)
    overflow_mask = weights == WEIGHT_OVERFLOW
    weights[overflow_mask] = gaps.large_weights[positions[overflow_mask]]
    median_weight = float(np.median(weights[weights > 0])) if weights.any() else 1
    return np.asarray(np.minimum(weights / median_weight, MAX_RELATIVE_WEIGHT))
