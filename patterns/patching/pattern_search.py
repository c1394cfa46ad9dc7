"""The search for a few patterns that correct given words and their families, with the fewest regressions.

Each error site gets the window (see `context_matches`) with the highest expected gain. A window that would
contradict a verified word is never selected, nor one that changes a frequent word against the model's
opinion. A word with no safe window becomes an exception.
"""

from collections.abc import Callable, Iterator

import numpy as np

from patterns.engine.corpus import Corpus
from patterns.engine.hyphenator import Hyphenator
from patterns.engine.kernels import Array
from patterns.engine.opinion.line_predictions import (
    MIN_ADDED_PROBABILITY,
    MIN_KEPT_PROBABILITY,
    MIN_NEW_BREAK_PROBABILITY,
)
from patterns.engine.opinion.model import NO_PRIORS, Priors
from patterns.formats.edits import Edit
from patterns.formats.overrides import MAX_DIGIT
from patterns.patching.context_matches import (
    DEFAULT_WINDOW,
    MAX_CONTEXT_LENGTH,
    ContextMatches,
    ErrorSite,
    GapTable,
)
from patterns.patching.evidence import assess_vocabulary
from wordlists.core.text.spelling import insert_breaks

# The cost of one regressed word, in fixed words: in the corrected word's family, in a window that several
# corrections support, and in a window that only one supports.
FAMILY_LOSS, SUPPORTED_LOSS, UNSUPPORTED_LOSS = 2, 6, 14
# A single correction may be an outlier, so gains outside its family diminish beyond about this many words.
GAIN_SATURATION_COUNT = 20
REFERENCE_VOCABULARY_SIZE = 40_000  # A larger vocabulary has more words in each window.
# Per letter of difference from the default window. A shorter window may affect words outside the vocabulary.
LONGER_WINDOW_COST, SHORTER_WINDOW_COST = 0.02, 0.3
MAX_MOVE_DISTANCE = 2  # A break that is removed and one that is added within this many letters are one site.
# Another word with a correction's error gets a pattern of its own, up to this many for each error site.
MAX_RELATED_SITE_COUNT = 2


def find_additions(
    hyphenator: Hyphenator,
    corrections: Corpus,
    protected: Corpus,
    vocabulary: Corpus,
    can_add: Callable[[str], bool] = lambda letters: True,
    priors: Priors = NO_PRIORS,
) -> Edit:
    """Return additions that hyphenate `corrections` as listed, and change no correct gap of `protected`.

    `vocabulary` is used to estimate the effect on other words, and the model judges those that the lexicon of
    `priors` has. `can_add(letters)` returns whether the file accepts a pattern with those letters.
    """
    corpora = [hyphenator.split_corpus(corpus) for corpus in (corrections, protected, vocabulary)]
    gap_table, additions = (
        GapTable(hyphenator, corpora, assess_vocabulary(hyphenator, corpora, priors)),
        Edit(),
    )
    sites = []
    for word in select_corrected_words(gap_table, corpora[0]):
        while site := build_site(gap_table, gap_table.find_wrong_gaps(word), word):
            sites.append(site)
            if not _add_pattern(ContextMatches(gap_table, site), additions, can_add):
                _add_exception(gap_table, word, additions)
                break
    remaining_count = MAX_RELATED_SITE_COUNT * len(sites)
    for site in _iter_related_sites(gap_table, sites):
        remaining_count -= _add_pattern(ContextMatches(gap_table, site), additions, can_add)
        if not remaining_count:
            break
    return additions


def _add_exception(gap_table: GapTable, word: slice, additions: Edit) -> None:
    """Add `word` to the exceptions of `additions`, as listed. Its unknown gaps stay as they are."""
    break_mask = np.where(
        gap_table.verified_mask[word], gap_table.listed_mask[word], gap_table.get_break_mask(word)
    )
    spelling = gap_table.get_spelling(word.start, word.stop)
    additions.exceptions[spelling] = insert_breaks(spelling, np.flatnonzero(break_mask).tolist())


def select_corrected_words(gap_table: GapTable, corrections: Corpus) -> list[slice]:
    """Return a slice of `gap_table` for each distinct word of `corrections`.

    Duplicates are marked as unverified. Programs look up each side of a real hyphen separately, so a whole
    word takes precedence over such a side.
    """
    starts, word_counts = corrections.word_starts.tolist(), np.diff(corrections.line_words)
    words: dict[str, slice] = {}
    for word_index in np.argsort(np.repeat(word_counts, word_counts) > 1, kind="stable").tolist():
        word = slice(starts[word_index], starts[word_index + 1] - 1)
        if words.setdefault(gap_table.get_spelling(word.start, word.stop), word) is not word:
            gap_table.verified_mask[word] = False
    # Sorted, so that the result does not depend on the order of `corrections`.
    return [words[spelling] for spelling in sorted(words)]


def build_site(gap_table: GapTable, wrong_gaps: Array, word: slice) -> ErrorSite | None:
    """Return the first error site among the ascending `wrong_gaps` of `word`, or None if there are none."""
    gaps = wrong_gaps[:2].tolist()
    if not gaps:
        return None
    if (
        gaps[-1] > gaps[0] + MAX_MOVE_DISTANCE
        or gap_table.listed_mask[gaps[0]] == gap_table.listed_mask[gaps[-1]]
    ):
        gaps = gaps[:1]
    digits = ((int(gap_table.levels[gap]) + 1) * (gap in gaps) for gap in range(gaps[0], gaps[-1] + 1))
    return ErrorSite(gaps[0], tuple(digits), word)


def _iter_related_sites(gap_table: GapTable, sites: list[ErrorSite]) -> Iterator[ErrorSite]:
    """Yield the sites in other words where the model finds the error of one of `sites`, by frequency.

    It is the same error if it needs the same change between the same letters. A word must be frequent, or
    begin like the corrected word.
    """
    probabilities, is_related = gap_table.probabilities, np.zeros(len(gap_table.letters), bool)
    is_judged = (probabilities > 0) & gap_table.breakable_mask
    break_mask = gap_table.get_break_mask(slice(None))
    min_probabilities = np.where(break_mask, MIN_KEPT_PROBABILITY, MIN_NEW_BREAK_PROBABILITY)
    gap_table.listed_mask[is_judged] = (probabilities > min_probabilities)[is_judged]
    for site in sites:
        is_related[_find_same_errors(ContextMatches(gap_table, site), is_judged)] = True
    gaps = np.flatnonzero(is_related & is_judged & (gap_table.listed_mask != break_mask))
    for gap in gaps[np.argsort(-gap_table.frequencies[gaps], kind="stable")].tolist():
        word = gap_table.find_word(gap)
        is_wrong = is_judged[word] & (gap_table.listed_mask[word] != gap_table.get_break_mask(word))
        if is_wrong[gap - word.start]:  # Otherwise an earlier pattern has changed it.
            wrong_gaps = word.start + np.flatnonzero(is_wrong)
            yield from filter(None, [build_site(gap_table, wrong_gaps[abs(wrong_gaps - gap) <= 1], word)])


def _find_same_errors(matches: ContextMatches, is_judged: Array) -> Array:
    """Return the gaps of those `matches` that the model would change as their site is changed.

    A word that begins like the corrected one keeps a break that the site loses only if that lowers the
    expected cost, so this updates `listed_mask` at the gaps in `is_judged`.
    """
    gap_table, site = matches.gap_table, matches.site
    offsets = np.flatnonzero(site.digits)
    positions, is_break = matches.gaps[:, None] + offsets, gap_table.listed_mask[site.gap + offsets]
    has_same_start = matches.left_lengths == matches.max_left_length
    # A break that moves by one letter is simply removed from a word that is too short for the new one.
    is_omitted = ~gap_table.breakable_mask[positions] & has_same_start[:, None] & (len(site.digits) == 2)
    if not is_break[0]:
        gaps = matches.gaps[has_same_start & is_judged[matches.gaps] & is_omitted[:, 1:].all(1)]
        gap_table.listed_mask[gaps] &= gap_table.probabilities[gaps] > MIN_ADDED_PROBABILITY
    is_same_error = ((gap_table.listed_mask[positions] == is_break) | is_omitted).all(1)
    return np.asarray(positions[is_same_error & (has_same_start | (gap_table.frequencies[matches.gaps] > 0))])


def _add_pattern(matches: ContextMatches, additions: Edit, can_add: Callable[[str], bool]) -> bool:
    """Add the best pattern for `matches.site` to `additions` and to the gap table.

    Return False if none exists.
    """
    gap_table, (gap, digits, _word) = matches.gap_table, matches.site
    if max(digits) > MAX_DIGIT:
        return False
    for left_length, right_length in _iter_safe_windows(matches):
        letters = gap_table.get_spelling(gap - left_length, matches.last_gap + right_length)
        if can_add(letters):
            new_digits = (0,) * left_length + digits + (0,) * right_length
            additions.patterns[letters] = tuple(
                map(max, new_digits, additions.patterns.get(letters, new_digits))
            )
            gaps = matches.gaps[
                (matches.left_lengths >= left_length) & (matches.right_lengths >= right_length)
            ]
            for offset, digit in enumerate(digits):
                gap_table.levels[gaps + offset] = np.maximum(gap_table.levels[gaps + offset], digit)
            return True
    return False


def _iter_safe_windows(matches: ContextMatches) -> Iterator[tuple[int, int]]:
    """Yield the windows that contradict no verified gap and spoil no frequent word, best first.

    The whole-word window is omitted, because an exception is used instead.
    """
    site = matches.site
    whole_word_window = site.gap - site.word.start + 1, site.word.stop - matches.last_gap + 1
    # Other forms of the word have other endings, so the default window stops before the final dot.
    default_window = (
        min(DEFAULT_WINDOW[0], whole_word_window[0]),
        min(DEFAULT_WINDOW[1], whole_word_window[1] - 1),
    )
    safe_mask = matches.sum_by_window(matches.conflict_mask) == 0
    rows = np.flatnonzero(matches.changed_mask & safe_mask[matches.left_lengths, matches.right_lengths])
    probabilities = np.where(matches.verified_mask[rows], 1, matches.predict_fix_probabilities(rows))
    # A break that moves replaces a worse one, so it needs less evidence than a new one.
    min_break_probability = MIN_ADDED_PROBABILITY if len(site.digits) > 1 else MIN_NEW_BREAK_PROBABILITY
    min_probabilities = np.where(
        matches.adds_break_mask[rows], min_break_probability, 1 - MIN_KEPT_PROBABILITY
    )
    is_spoiled = (matches.gap_table.frequencies[matches.gaps[rows]] > 0) & (probabilities < min_probabilities)
    safe_mask &= matches.sum_by_window(is_spoiled, rows) == 0
    gains = _compute_gains(matches, default_window[1], rows, probabilities)
    gains -= _compute_window_costs(default_window, matches.gap_table.word_count)
    for window in np.argsort(-gains, axis=None, kind="stable").tolist():
        left_length, right_length = divmod(window, MAX_CONTEXT_LENGTH + 1)
        is_in_range = (
            0 < left_length <= matches.max_left_length and 0 < right_length <= matches.max_right_length
        )
        if (
            is_in_range
            and safe_mask[left_length, right_length]
            and (left_length, right_length) != whole_word_window
        ):
            yield left_length, right_length


def _compute_gains(matches: ContextMatches, stem_length: int, rows: Array, probabilities: Array) -> Array:
    """Return, for each window, the expected count of fixed words minus the weighted count of regressions.

    `probabilities` says how likely the change fixes each match in `rows`. The family is the words that start
    like the corrected word, up to `stem_length` letters after the site.
    """
    family_mask = (matches.left_lengths[rows] == matches.max_left_length) & (
        matches.right_lengths[rows] >= stem_length
    )
    family_gains = matches.sum_by_window(
        (probabilities - FAMILY_LOSS * (1 - probabilities)) * family_mask, rows
    )

    gap_table, support = matches.gap_table, matches.sum_by_window(matches.support_mask).clip(1)
    changed_counts, fixed_counts = (
        matches.sum_by_window(~family_mask, rows),
        matches.sum_by_window(probabilities * ~family_mask, rows),
    )
    # If most of a large group were wrong, it would contain more corrections. The factor 2 allows for noise.
    fixed_counts = np.minimum(
        fixed_counts, support * max(2 * gap_table.errors_per_site, GAIN_SATURATION_COUNT)
    )
    limit = GAIN_SATURATION_COUNT * support**2 * max(1, gap_table.word_count / REFERENCE_VOCABULARY_SIZE)
    losses = np.where(support > 1, SUPPORTED_LOSS, UNSUPPORTED_LOSS) * (changed_counts - fixed_counts)
    return family_gains + limit * np.log1p(fixed_counts / limit) - losses  # type: ignore[no-any-return]


def _compute_window_costs(default_window: tuple[int, int], word_count: int) -> Array:
    """Return each window's cost relative to `default_window`. A low `word_count` penalises short ones."""
    extra_lengths = np.indices((MAX_CONTEXT_LENGTH + 1, MAX_CONTEXT_LENGTH + 1)) - np.reshape(
        default_window, (2, 1, 1)
    )
    shorter_cost = SHORTER_WINDOW_COST * max(1, REFERENCE_VOCABULARY_SIZE / word_count)
    costs = np.where(extra_lengths > 0, LONGER_WINDOW_COST * extra_lengths, -shorter_cost * extra_lengths)
    return costs.sum(0)  # type: ignore[no-any-return]
